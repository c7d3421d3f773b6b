"""The terminal client: chat, diagnose and import, over the public routes."""
