"""Search over a chat's files and its channel's knowledge. `service.Search` is the way in."""
