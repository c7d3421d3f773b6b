"""Schedules: a message or command that runs at set times, in a chat of its own."""
