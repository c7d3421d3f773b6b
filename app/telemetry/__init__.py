"""Logs, metrics and traces. They hold IDs, names and counts, and nothing that a person or a model wrote."""
