"""Calls to the company's API, all through one gateway."""
