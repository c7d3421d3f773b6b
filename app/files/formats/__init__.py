"""Reads the bytes of each file format."""
