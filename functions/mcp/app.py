"""The MCP server."""

from wakewhen.api.mcp import McpApp
from wakewhen.aws.proxy import Bridge
from wakewhen.aws.wiring import Wiring

wiring = Wiring()
handler = Bridge(McpApp(wiring.service(), wiring.longest_wait))
