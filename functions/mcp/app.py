"""The MCP server."""

from wakewhen.platforms.aws.cold_start import cold_start

with cold_start():
    from wakewhen.api.mcp import McpApp
    from wakewhen.platforms.aws.gateway.proxy import Bridge
    from wakewhen.platforms.aws.wiring import Wiring

    wiring = Wiring()
    # A buffered reply cannot carry a stream of events.
    longest_stream = wiring.longest_wait if wiring.streams else 0
    handler = Bridge(McpApp(wiring.service(), wiring.longest_wait, longest_stream))
