"""Tasks are step graphs. This package checks them and walks them; it calls nothing."""
