"""Reads a chatbot's conversations, to tell how well the bot does, why it fails, and what would mend that."""
