"""Reads each format of document into paragraphs and tables."""
