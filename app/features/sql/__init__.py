"""SQL over records: `/query`, `/change` and `/replace`, and the tools that do the same."""
