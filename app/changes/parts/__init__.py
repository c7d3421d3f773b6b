"""A change set over several channels, which is stored and applied as one part for each channel."""
