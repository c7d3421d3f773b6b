"""The credentials of upstream calls, and the identity provider."""
