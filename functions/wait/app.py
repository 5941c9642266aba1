"""Long polls and streams."""

from wakewhen.platforms.aws.cold_start import cold_start

with cold_start():
    from wakewhen.platforms.aws.gateway.proxy import Bridge
    from wakewhen.platforms.aws.wiring import Wiring

    handler = Bridge(Wiring().waiting_app())
