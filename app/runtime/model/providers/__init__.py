"""Calls a model over HTTP, and evens out the ways in which providers differ. Nothing here knows a chat."""
