"""Signing in, and connecting an account at the company's API."""
