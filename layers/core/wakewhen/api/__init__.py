"""The HTTP routes, the MCP server and the console."""
