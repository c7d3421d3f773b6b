"""Reads an OpenAPI file, and searches and validates against it."""
