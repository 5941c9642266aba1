"""The routes that need no key: health, the OpenAPI document and the console's files."""

from functools import cache
from typing import Any

from aws_lambda_powertools.event_handler import Response

from wakewhen import __version__
from wakewhen.api import console, wire
from wakewhen.api.routes.resolver import ApiResolver, json_response
from wakewhen.model.replies import Health

HTML: Any = {200: {"description": "The page", "content": {"text/html": {"schema": {"type": "string"}}}}}


def add_public_routes(api: ApiResolver) -> None:
    @cache
    def document() -> dict[str, Any]:
        from wakewhen.api.routes.openapi import openapi

        return openapi(api)

    @api.plain_get("/healthz", summary="Whether the service is up")
    def health() -> Response[Health]:
        return json_response(200, Health(status="ok", version=__version__))

    @api.plain_get("/openapi.json", summary="This document")
    def describe() -> Response[dict[str, Any]]:
        return json_response(200, {**document(), "servers": [{"url": api.base_url()}]})

    @api.plain_get("/console", summary="The console", responses=HTML)
    def console_page() -> object:
        return console_file(console.PAGE)

    @api.plain_get("/console/<name>", include_in_schema=False)
    def console_file(name: str) -> Response[str]:
        media_type, text = console.asset(name)
        return Response(200, media_type, text, {**wire.HEADERS, **console.headers(name)})

    @api.plain_get("/console/", include_in_schema=False)
    @api.plain_get("/", include_in_schema=False)
    def to_console() -> Response[str]:
        return Response(302, wire.TEXT, "", {**wire.HEADERS, "Location": f"{api.base_url()}/console"})
