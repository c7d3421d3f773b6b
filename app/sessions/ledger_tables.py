"""The SQL schema of change sets and their items."""
