"""Tells people of what happened while they were not looking: by an unread chat, and by a post."""
