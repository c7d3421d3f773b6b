"""Tasks are step graphs. This package checks, walks, shows and proposes them."""
