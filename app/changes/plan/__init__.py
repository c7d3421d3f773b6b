"""Makes a change set."""
