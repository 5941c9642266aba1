"""The routes that wait. They have an app of their own, since they stream, and load neither a parser nor pydantic."""

import re
from contextlib import aclosing
from time import monotonic
from typing import Annotated, TypeVar
from urllib.parse import parse_qsl

import msgspec
from msgspec import Meta, Struct

from wakewhen.api import wire
from wakewhen.api.asgi import Exchange, Receive, Scope, Send
from wakewhen.api.lines import event_lines, help_text, stopped_line
from wakewhen.events.wait import Waiting
from wakewhen.model import limits
from wakewhen.model.errors import Refusal, invalid
from wakewhen.model.settings import Settings
from wakewhen.model.values import Json, encode

Cursor = Annotated[int, Meta(ge=0, le=limits.LAST_SEQ, description="The number of the last event already seen")]
Timeout = Annotated[float, Meta(ge=0, le=limits.WAIT_LONGEST, description="Seconds to wait; 0 only looks")]
Shape = TypeVar("Shape")

_PATH = re.compile(r"/m/([^/]+)(?:/(stream|help))?/?")


class StreamQuery(Struct):
    after: Cursor = 0


class PollQuery(StreamQuery):
    timeout: Timeout = limits.WAIT_DEFAULT
    format: Annotated[str, Meta(pattern="^(json|text)$")] | msgspec.UnsetType = msgspec.UNSET


class WaitRequest(Struct, forbid_unknown_fields=True):
    after: Annotated[dict[str, Cursor], Meta(min_length=1, max_length=limits.WATCHES_PER_WAIT)]
    timeout: Timeout = limits.WAIT_DEFAULT


def serves(path: str) -> bool:
    return path.startswith("/m/") or path == "/v1/wait"


def _parse(shape: type[Shape], data: Json, strict: bool) -> Shape:
    try:
        return msgspec.convert(data, shape, strict=strict)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).replace("`", "").partition(" - at $.")
        if "unknown field" in problem:
            # The name might be a secret that was meant to go inside `after`.
            raise Refusal("invalid_request", 'The body must be {"after": {"mon_…": 0}, "timeout": 50}.') from None
        raise invalid(place.removesuffix("[...]") or "after", f"{problem}.") from None


class WaitApp:
    """With a `longest_stream` no longer than `longest_wait`, replies are taken to be buffered on their way."""

    def __init__(
        self,
        waiting: Waiting,
        settings: Settings,
        longest_wait: float = limits.WAIT_LONGEST,
        longest_stream: float = limits.STREAM_SECONDS,
    ) -> None:
        self._waiting = waiting
        self._settings = settings
        self._longest_wait = longest_wait
        self._longest_stream = longest_stream

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = Exchange(scope, receive, send)
        await exchange.answer(self._route(exchange))

    async def _route(self, exchange: Exchange) -> None:
        match = _PATH.fullmatch(exchange.path)
        allowed = ["GET"] if match else ["POST"] if exchange.path == "/v1/wait" else []
        if exchange.method not in allowed:
            return await exchange.refuse_route(allowed)
        if match is None:
            request = _parse(WaitRequest, wire.decode_json(await exchange.body()), strict=True)
            return await exchange.while_connected(self._poll_many(exchange, request))
        secret, route = match.groups()
        if route == "help":
            self._waiting.read({secret: limits.LAST_SEQ})
            text = help_text(f"{exchange.base_url(self._settings)}/m/{secret}")
            return await exchange.reply(200, wire.TEXT, text.encode())
        query = dict(parse_qsl(exchange.scope["query_string"].decode("latin-1")))
        if route == "stream":
            work = self._stream(exchange, secret, _parse(StreamQuery, query, strict=False).after)
        else:
            work = self._poll(exchange, secret, _parse(PollQuery, query, strict=False))
        return await exchange.while_connected(work)

    async def _poll_many(self, exchange: Exchange, request: WaitRequest) -> None:
        waited = await self._waiting.wait_many(request.after, min(request.timeout, self._longest_wait))
        await exchange.reply(200, wire.JSON, encode(waited))

    async def _poll(self, exchange: Exchange, secret: str, query: PollQuery) -> None:
        waited = await self._waiting.wait(secret, query.after, min(query.timeout, self._longest_wait))
        accept = exchange.headers.get("accept", "").lower()
        if query.format == "json" or (query.format != "text" and "json" in accept and "text/plain" not in accept):
            await exchange.reply(200, wire.JSON, encode(waited))
        elif lines := event_lines(waited["events"], waited.get("missed", 0)):
            await exchange.reply(200, wire.TEXT, f"{lines}next {waited['cursor']}\n".encode())
        elif waited["reason"] is not None:
            await exchange.reply(410, wire.TEXT, stopped_line(waited["reason"]).encode())
        else:
            await exchange.reply(204, wire.TEXT, b"")

    async def _stream(self, exchange: Exchange, secret: str, after: int) -> None:
        buffered = self._longest_stream <= self._longest_wait
        reread = limits.HEARTBEAT_SECONDS / 2
        spoke_at = None
        async with aclosing(self._waiting.follow({secret: after}, self._longest_stream, reread)) as reads:
            async for batches in reads:
                batch = batches[secret]
                if spoke_at is None:
                    await exchange.begin(200, {"Content-Type": wire.TEXT, "X-Accel-Buffering": "no"})
                    spoke_at = monotonic()
                lines = event_lines(batch.events, batch.missed)
                if batch.ended:
                    return await exchange.write((lines + stopped_line(batch.reason)).encode(), last=True)
                if lines or monotonic() - spoke_at > limits.HEARTBEAT_SECONDS - 1:
                    await exchange.write((lines or ":\n").encode())
                    spoke_at = monotonic()
                if lines and buffered:
                    break
        return await exchange.write(f"next {batch.cursor}\n".encode(), last=True)
