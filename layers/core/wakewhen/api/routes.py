"""The HTTP API on Powertools. Every route in the table is authenticated here, before its input is even read."""

import base64
import re
from collections.abc import Callable
from urllib.parse import unquote

from aws_lambda_powertools.event_handler import HttpResolverLocal, Response
from aws_lambda_powertools.utilities.data_classes.common import BaseProxyEvent

from wakewhen import __version__
from wakewhen.api import console, wire
from wakewhen.api.service import Service
from wakewhen.api.table import ROUTES, Call, Route
from wakewhen.model.errors import Refusal
from wakewhen.model.settings import Settings
from wakewhen.model.values import Json, encode

VARIABLE = re.compile(r"\{\w+\}")
NAME_CHARS = 200

Handler = Callable[..., Response[str]]


def create_api(
    service: Service, wrap: Callable[[Handler], Callable[..., object]] = lambda same: same
) -> HttpResolverLocal:
    """Handlers block, and over ASGI the resolver calls them on the event loop: `wrap` is for moving them off it."""
    # This resolver keeps the current request in a ContextVar. The REST one keeps it on a class, across threads.
    api = HttpResolverLocal()
    for route in ROUTES:
        api.route(VARIABLE.sub("<name>", route.path), route.method)(wrap(_handler(api, service, route)))

    def document() -> Response[str]:
        from wakewhen.api.openapi import openapi

        return _json(200, {**openapi(), "servers": [{"url": _base_url(api.current_event, service.settings)}]})

    def asset(name: str = console.PAGE) -> Response[str]:
        media_type, text = console.asset(name)
        return Response(200, media_type, text, {**wire.HEADERS, **console.HEADERS})

    def no_route(_: Exception) -> Response[str]:
        path = api.current_event.path
        status, refusal, headers = wire.no_route([m for pattern, m in paths if re.fullmatch(pattern, path)])
        return _json(status, refusal.reply(), headers)

    def refuse(error: Exception) -> Response[str]:
        refusal = wire.refusal_for(error)
        return _json(refusal.status, refusal.reply(), wire.refusal_headers(refusal))

    public: dict[str, Handler] = {
        "/healthz": lambda: _json(200, {"status": "ok", "version": __version__}),
        "/openapi.json": document,
        "/console": asset,
        "/console/<name>": asset,
        "/console/": lambda: _redirect("../console"),
        "/": lambda: _redirect(f"{_base_url(api.current_event, service.settings)}/console"),
    }
    for path, handler in public.items():
        api.get(path)(handler)
    paths = [(VARIABLE.sub("[^/]+", route.path), route.method) for route in ROUTES] + [(path, "GET") for path in public]
    api.not_found(no_route)
    api.exception_handler(Exception)(refuse)
    return api


def _handler(api: HttpResolverLocal, service: Service, route: Route) -> Handler:
    def handle(name: str = "") -> Response[str]:
        event = api.current_event
        caller = service.callers.authenticate(event.headers.get("authorization"))
        if len(name) > NAME_CHARS:
            raise Refusal("not_found", f"Nothing has a name of more than {NAME_CHARS} characters.")
        data = None
        if route.takes:
            given = _query(event) if route.method == "GET" else wire.decode_json(_body(event))
            data = route.parse(given, event.headers.get("idempotency-key"))
        call = Call(caller, unquote(name), data, _base_url(event, service.settings))
        return _json(route.status, route.serve(service, call))

    return handle


def _query(event: BaseProxyEvent) -> dict[str, Json]:
    query: dict[str, Json] = {name: text for name, text in event.query_string_parameters.items() if text}
    if re.fullmatch(r"-?[0-9]{1,18}", query.get("limit", "")):
        query["limit"] = int(query["limit"])
    return query


def _body(event: BaseProxyEvent) -> bytes:
    body = event.body or ""
    return base64.b64decode(body) if event.is_base64_encoded else body.encode(errors="surrogatepass")


def _base_url(event: BaseProxyEvent, settings: Settings) -> str:
    """API Gateway leaves the stage, or a custom domain's base path, out of `path`."""
    whole = (event.get("requestContext") or {}).get("path") or ""
    depth = whole.rstrip("/").count("/") - event.path.rstrip("/").count("/")
    prefix = "/".join(whole.split("/")[: depth + 1]) if depth > 0 else ""
    return wire.base_url(
        settings, event.headers.get("x-forwarded-proto", "http"), event.headers.get("host", ""), prefix
    )


def _json(status: int, value: object, headers: dict[str, str] | None = None) -> Response[str]:
    return Response(status, wire.JSON, encode(value).decode(), {**wire.HEADERS, **(headers or {})})


def _redirect(location: str) -> Response[str]:
    return Response(302, wire.TEXT, "", {**wire.HEADERS, "Location": location})
