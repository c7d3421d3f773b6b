"""Writes a first pack from a spec."""
