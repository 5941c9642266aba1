"""The MCP server and its tools."""

from wakewhen.api.mcp.server import McpApp

__all__ = ["McpApp"]
