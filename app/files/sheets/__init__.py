"""Finds the header of a sheet, and types its cells."""
