"""Apps: the MCP servers whose tools monitors call."""
