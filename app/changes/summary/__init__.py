"""Makes a big change set readable: groups the items that get the same change, and searches them."""
