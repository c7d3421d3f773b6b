"""Compares two channels, and copies records between them."""
