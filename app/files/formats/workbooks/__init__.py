"""Reads each format of spreadsheet into grids of cells."""
