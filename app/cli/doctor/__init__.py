"""Tries each thing that the settings name, the way a server would use it, and says what to fix."""
