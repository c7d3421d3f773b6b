"""What a record is, and how a resource is read."""
