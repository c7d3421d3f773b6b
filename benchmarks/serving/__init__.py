"""CPU, latency and memory of serving chats, beside the peers."""
