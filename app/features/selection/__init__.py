"""Which channels a chat works on. Only the user widens that selection."""
