"""Copies a deployment's data: into an archive, out of one, or from one set of stores to another.

Nothing here names a table's columns, so a new table is copied without a change.
"""
