"""The MCP server."""

from wakewhen.api.mcp import McpApp
from wakewhen.platforms.aws.gateway.proxy import Bridge
from wakewhen.platforms.aws.wiring import Wiring

wiring = Wiring()
handler = Bridge(McpApp(wiring.service(), wiring.longest_wait))
