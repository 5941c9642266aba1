"""The MCP Events extension, `io.modelcontextprotocol/events`, with one event type over the caller's inbox."""
