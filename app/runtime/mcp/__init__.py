"""What MCP clients can do. Each call of a chat's tool is a run, in a chat that its owner can open."""
