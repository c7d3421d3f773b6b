"""Imports a spreadsheet as a change set."""
