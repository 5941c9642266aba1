"""API Gateway's proxy events, and the bridge from one to an ASGI call."""

import asyncio
import base64
import re
from collections.abc import Awaitable, Callable, Iterable
from typing import Any, Protocol, TypeAlias
from urllib.parse import unquote, urlencode

Event: TypeAlias = dict[str, Any]
App: TypeAlias = Callable[[Any, Any, Any], Awaitable[None]]
Headers: TypeAlias = dict[str, list[str]]


def routed(event: Event) -> Event:
    """Return the event with a custom domain's base path removed from the start of `path`."""
    path, parameters = event["path"], event.get("pathParameters") or {}
    route = event["resource"].replace("+}", "}").format_map(parameters).rstrip("/")
    # Look from the end, because a base path can contain the route's own text. Parameters may come decoded or not.
    for start in reversed([found.start() for found in re.finditer("/|$", path)]):
        if route in (path[start:].rstrip("/"), unquote(path[start:].rstrip("/"))):
            return {**event, "path": path[start:] or "/"}
    return event


def _pairs(event: Event, multiple: str) -> list[tuple[str, str]]:
    return [(name, value) for name, values in (event.get(multiple) or {}).items() for value in values]


def scope_of(event: Event) -> dict[str, Any]:
    path, whole_path = routed(event)["path"], event["requestContext"]["path"]
    headers = [(name.lower(), value) for name, value in _pairs(event, "multiValueHeaders")]
    prefix = whole_path.rstrip("/").rsplit("/", path.rstrip("/").count("/"))[0]
    return {
        "type": "http",
        "asgi": {"version": "3.0"},
        "http_version": "1.1",
        "method": event["httpMethod"],
        "scheme": dict(headers).get("x-forwarded-proto", "https"),
        "root_path": prefix,
        "path": unquote(path),
        "raw_path": path.encode(),
        "query_string": urlencode(_pairs(event, "multiValueQueryStringParameters")).encode(),
        "headers": [(name.encode(), value.encode()) for name, value in headers],
    }


def _headers_of(pairs: Iterable[tuple[bytes, bytes]]) -> Headers:
    """Return the reply's headers, without those that frame the body, which is the gateway's job."""
    headers: Headers = {}
    for name, value in pairs:
        if name.lower() not in (b"content-length", b"transfer-encoding", b"connection"):
            headers.setdefault(name.decode("latin-1"), []).append(value.decode("latin-1"))
    return headers


class Reply(Protocol):
    def start(self, status: int, headers: Headers) -> None: ...

    def write(self, data: bytes) -> None: ...


class BufferedReply:
    def __init__(self) -> None:
        self._head: dict[str, Any] = {}
        self._body = bytearray()

    def start(self, status: int, headers: Headers) -> None:
        self._head = {"statusCode": status, "multiValueHeaders": headers}

    def write(self, data: bytes) -> None:
        self._body += data

    def result(self) -> dict[str, Any]:
        return {**self._head, "body": self._body.decode(), "isBase64Encoded": False}


class Bridge:
    """A Lambda handler. Python's own runtime calls it and buffers; `streaming` calls `serve`."""

    def __init__(self, app: App) -> None:
        self._app = app

    def __call__(self, event: Event, context: object) -> dict[str, Any]:
        reply = BufferedReply()
        self.serve(event, reply)
        return reply.result()

    def serve(self, event: Event, reply: Reply) -> None:
        asyncio.run(self._exchange(event, reply))

    async def _exchange(self, event: Event, reply: Reply) -> None:
        text = event.get("body") or ""
        unread = [base64.b64decode(text) if event.get("isBase64Encoded") else text.encode()]
        replied = asyncio.Event()

        async def receive() -> dict[str, Any]:
            if unread:
                return {"type": "http.request", "body": unread.pop(), "more_body": False}
            # Lambda is never told that a client has hung up.
            await replied.wait()
            return {"type": "http.disconnect"}

        async def send(message: dict[str, Any]) -> None:
            if message["type"] == "http.response.start":
                reply.start(message["status"], _headers_of(message.get("headers", ())))
                return
            reply.write(message.get("body", b""))
            if not message.get("more_body"):
                replied.set()

        await self._app(scope_of(event), receive, send)
