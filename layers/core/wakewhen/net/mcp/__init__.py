"""The MCP client that calls apps' tools."""
