"""SQL over a chat's sheets and its channels' records. `service.Tables` is the way in."""
