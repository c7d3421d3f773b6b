"""What is worked out from a file once, and kept beside it in the blob store."""
