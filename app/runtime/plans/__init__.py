"""Runs checked plans of scenes, and keeps their state in the workspace."""
