"""One HTTP request and its reply, over ASGI."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping, MutableMapping
from typing import Any, TypeAlias
from urllib.parse import quote

from wakewhen.api import wire
from wakewhen.model.limits import REQUEST_BYTES
from wakewhen.model.settings import Settings
from wakewhen.model.values import encode

Scope: TypeAlias = MutableMapping[str, Any]
Message: TypeAlias = MutableMapping[str, Any]
Receive: TypeAlias = Callable[[], Awaitable[Message]]
Send: TypeAlias = Callable[[Message], Awaitable[None]]
App: TypeAlias = Callable[[Scope, Receive, Send], Awaitable[None]]


def encoded_path(scope: Scope) -> str:
    """The path as it was sent. Routes match this and then decode each variable, so that it is decoded only once."""
    return quote(scope["raw_path"], safe="/%")


class Exchange:
    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.scope = scope
        self.method: str = scope["method"]
        self.headers = {name.decode("latin-1").lower(): value.decode("latin-1") for name, value in scope["headers"]}
        self.challenge = "Bearer"
        """The WWW-Authenticate header of a 401."""
        self._receive = receive
        self._send = send
        self._begun = False

    def base_url(self, settings: Settings) -> str:
        scheme, prefix = self.scope.get("scheme", "http"), self.scope.get("root_path", "")
        return wire.base_url(settings, scheme, self.headers.get("host", ""), prefix)

    async def body(self) -> bytes:
        stated = self.headers.get("content-length", "")
        if stated.isdecimal() and int(stated[:20]) > REQUEST_BYTES:
            raise wire.too_large()
        body = bytearray()
        while True:
            message = await self._receive()
            body += message.get("body", b"")
            if len(body) > REQUEST_BYTES:
                raise wire.too_large()
            if not message.get("more_body"):
                return bytes(body)

    def receive_again(self, body: bytes) -> Receive:
        """A `receive` that gives the body again, for handing the request on to another app."""
        unread: list[Message] = [{"type": "http.request", "body": body, "more_body": False}]

        async def receive() -> Message:
            return unread.pop() if unread else await self._receive()

        return receive

    async def send(self, message: Message) -> None:
        self._begun = True
        await self._send(message)

    async def begin(self, status: int, headers: Mapping[str, str]) -> None:
        fields = [(name.lower().encode(), value.encode()) for name, value in {**wire.HEADERS, **headers}.items()]
        await self.send({"type": "http.response.start", "status": status, "headers": fields})

    async def write(self, data: bytes, last: bool = False) -> None:
        await self.send({"type": "http.response.body", "body": data, "more_body": not last})
        if not last:
            # Once the client has gone, `send` returns without yielding, and a stream would hold up the event loop.
            await asyncio.sleep(0)

    async def reply(self, status: int, media_type: str, body: bytes, headers: Mapping[str, str] | None = None) -> None:
        about = {"Content-Type": media_type, "Content-Length": str(len(body))} if status != 204 else {}
        await self.begin(status, {**about, **(headers or {})})
        await self.write(body, last=True)

    async def refuse_route(self, allowed: list[str]) -> None:
        status, refusal, headers = wire.no_route(allowed)
        await self.reply(status, wire.JSON, encode(refusal.reply()), headers)

    async def report_errors(self, work: Awaitable[None]) -> None:
        """Run `work`. An exception becomes a refusal, or ends the reply if that has begun."""
        try:
            await work
        except Exception as error:  # noqa: BLE001
            refusal = wire.refusal_for(error)
            if self._begun:
                await self.write(b"", last=True)
            else:
                await self.reply(
                    refusal.status, wire.JSON, encode(refusal.reply()), wire.refusal_headers(refusal, self.challenge)
                )

    async def while_connected(self, work: Coroutine[Any, Any, None]) -> None:
        """Do `work`, but drop it as soon as the caller hangs up."""
        working = asyncio.ensure_future(work)

        async def watch_connection() -> None:
            while (await self._receive())["type"] != "http.disconnect":
                pass
            working.cancel()

        watching = asyncio.ensure_future(watch_connection())
        try:
            await working
        except asyncio.CancelledError:
            if not watching.done():
                raise
        finally:
            watching.cancel()
