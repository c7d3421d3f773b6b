"""Starts runs, keeps their leases alive, and decides what handles each one."""
