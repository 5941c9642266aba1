"""The HTTP API and the console."""

from typing import Any

from wakewhen.platforms.aws.cold_start import cold_start

with cold_start():
    from wakewhen.api.routes import create_api
    from wakewhen.platforms.aws.gateway.proxy import Event, routed
    from wakewhen.platforms.aws.wiring import Wiring

    api = create_api(Wiring().service())


def handler(event: Event, context: Any) -> dict[str, Any]:
    return api.resolve(routed(event), context)
