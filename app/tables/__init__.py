"""Read-only SQL over a chat's sheets. `service.Tables` is the way in."""
