"""Runs scenes on a language model. Importing the SDK is slow, so a server with no model never loads this."""
