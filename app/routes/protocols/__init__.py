"""The wire protocols of client libraries."""
