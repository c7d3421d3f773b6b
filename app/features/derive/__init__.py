"""Jobs that need the meaning of each row: a model answers in batches, and code accounts for every row."""
