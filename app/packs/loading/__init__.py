"""Reads and checks a pack's files."""
