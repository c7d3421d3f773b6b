"""`deskhand eval`: plays a pack's cases against the configured model, and checks what happened."""
