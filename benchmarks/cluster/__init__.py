"""A whole deployment on loopback, with stores of its own that may be broken at will."""
