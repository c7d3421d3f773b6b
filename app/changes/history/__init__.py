"""What has been changed in a channel through Deskhand, for everyone with a grant for that channel."""
