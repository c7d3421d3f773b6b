"""Sends an approved change set."""
