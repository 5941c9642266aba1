"""OAuth sign-in for MCP clients, and the callback for signing in to apps."""

from wakewhen.platforms.aws.cold_start import cold_start

with cold_start():
    from wakewhen.api.oauth.server import OAuthServer
    from wakewhen.platforms.aws.gateway.proxy import Bridge
    from wakewhen.platforms.aws.wiring import Wiring

    handler = Bridge(OAuthServer(Wiring().service()))
