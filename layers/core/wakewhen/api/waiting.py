"""The routes that wait. They have an app of their own, since they stream, and load neither a parser nor pydantic."""

import re
from collections.abc import Callable, Coroutine
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import Annotated, Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl, unquote

import msgspec
from msgspec import Meta, Struct

from wakewhen.accounts.callers import Callers
from wakewhen.api import wire
from wakewhen.api.asgi import Exchange, Receive, Scope, Send, encoded_path
from wakewhen.api.lines import event_lines, help_text, stopped_line
from wakewhen.events.owner_waits import Authenticate, InboxFilter, OwnerWaits
from wakewhen.model import limits, replies
from wakewhen.model.errors import Refusal, invalid
from wakewhen.model.settings import Settings
from wakewhen.model.values import Json, encode

Cursor = Annotated[int, Meta(ge=0, le=limits.LAST_SEQ, description="The number of the last event already seen")]
Timeout = Annotated[float, Meta(ge=0, le=limits.WAIT_LONGEST, description="Seconds to wait; 0 returns at once")]
Shape = TypeVar("Shape")

EVENTS_PER_WRITE = 10
"""A stream reads no further ahead than this, so a client that stops reading holds little memory."""


class NoQuery(Struct):
    pass


class StreamQuery(Struct):
    after: Cursor = 0


class EventsQuery(StreamQuery):
    timeout: Timeout = limits.WAIT_DEFAULT


class InboxQuery(Struct):
    after: Cursor | msgspec.UnsetType = msgspec.UNSET
    timeout: Timeout = limits.WAIT_DEFAULT
    run: Annotated[str, Meta(max_length=256, description="Only the events of this parentRunId")] = ""


class PollQuery(EventsQuery):
    format: Annotated[str, Meta(pattern="^(json|text)$")] | msgspec.UnsetType = msgspec.UNSET


class WaitRequest(Struct, forbid_unknown_fields=True):
    after: Annotated[dict[str, Cursor], Meta(min_length=1, max_length=limits.WATCHES_PER_WAIT)]
    timeout: Timeout = limits.WAIT_DEFAULT


def _parse(shape: type[Shape], data: Json, strict: bool) -> Shape:
    try:
        return msgspec.convert(data, shape, strict=strict)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).replace("`", "").partition(" - at $.")
        if "unknown field" in problem:
            # The name might be a secret that was meant to go inside `after`.
            raise Refusal("invalid_request", 'The body must be {"after": {"mon_…": 0}, "timeout": 50}.') from None
        raise invalid(place.removesuffix("[...]") or "after", f"{problem}.") from None


@dataclass(frozen=True)
class WaitingApp:
    """If `longest_stream` is no longer than `longest_wait`, the gateway is assumed to buffer replies."""

    waits: OwnerWaits
    callers: Callers
    settings: Settings
    longest_wait: float = limits.WAIT_LONGEST
    longest_stream: float = limits.STREAM_SECONDS

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = Exchange(scope, receive, send)
        await exchange.report_errors(self._route(exchange))

    async def _route(self, exchange: Exchange) -> None:
        route, variables = _find(exchange.scope)
        if route is None or route.method != exchange.method:
            return await exchange.refuse_route([route.method] if route else [])
        if route.needs_key:
            self._authenticator(exchange)()
        if route.method == "GET":
            given = _parse(route.takes, dict(parse_qsl(exchange.scope["query_string"].decode("latin-1"))), strict=False)
        else:
            given = _parse(route.takes, wire.decode_json(await exchange.body()), strict=True)
        return await exchange.while_connected(route.serve(self, exchange, *variables, given))

    def _authenticator(self, exchange: Exchange) -> Authenticate:
        return partial(self.callers.authenticate, exchange.headers.get("authorization"))

    async def help(self, exchange: Exchange, secret: str, _: NoQuery) -> None:
        self.waits.waiting.read({secret: limits.LAST_SEQ})
        await exchange.reply(200, wire.TEXT, help_text(f"{exchange.base_url(self.settings)}/m/{secret}").encode())

    async def poll_many(self, exchange: Exchange, request: WaitRequest) -> None:
        seconds = min(request.timeout, self.longest_wait)
        if "authorization" in exchange.headers:
            waited = await self.waits.wait_many(self._authenticator(exchange), request.after, seconds)
        else:
            waited = await self.waits.waiting.wait_many(request.after, seconds)
        await exchange.reply(200, wire.JSON, encode(waited))

    async def events(self, exchange: Exchange, name: str, query: EventsQuery) -> None:
        authenticate = self._authenticator(exchange)
        waited = await self.waits.wait(authenticate, name, query.after, min(query.timeout, self.longest_wait))
        await exchange.reply(200, wire.JSON, encode(waited))

    async def inbox(self, exchange: Exchange, query: InboxQuery) -> None:
        after = None if query.after is msgspec.UNSET else query.after
        seconds, only = min(query.timeout, self.longest_wait), InboxFilter(run=query.run or None)
        reply = await self.waits.inbox(self._authenticator(exchange), after, seconds, only)
        await exchange.reply(200, wire.JSON, encode(reply))

    async def poll(self, exchange: Exchange, secret: str, query: PollQuery) -> None:
        waited = await self.waits.waiting.wait(secret, query.after, min(query.timeout, self.longest_wait))
        accept = exchange.headers.get("accept", "").lower()
        if query.format == "json" or (query.format != "text" and "json" in accept and "text/plain" not in accept):
            await exchange.reply(200, wire.JSON, encode(waited))
        elif lines := event_lines(waited["events"], waited.get("missed", 0)):
            await exchange.reply(200, wire.TEXT, f"{lines}next {waited['cursor']}\n".encode())
        elif waited["reason"] is not None:
            await exchange.reply(410, wire.TEXT, stopped_line(waited["reason"]).encode())
        else:
            await exchange.reply(204, wire.TEXT, b"")

    async def stream(self, exchange: Exchange, secret: str, query: StreamQuery) -> None:
        buffered = self.longest_stream <= self.longest_wait
        reread = limits.HEARTBEAT_SECONDS / 2
        last_write_at = None
        most = limits.EVENTS_PER_REPLY if buffered else EVENTS_PER_WRITE
        following = self.waits.waiting.follow({secret: query.after}, self.longest_stream, reread, most=most)
        async with aclosing(following) as reads:
            async for batches in reads:
                batch = batches[secret]
                if last_write_at is None:
                    await exchange.begin(200, {"Content-Type": wire.TEXT, "X-Accel-Buffering": "no"})
                    last_write_at = monotonic()
                lines = event_lines(batch.events, batch.missed)
                if batch.ended:
                    return await exchange.write((lines + stopped_line(batch.reason)).encode(), last=True)
                if lines or monotonic() - last_write_at > limits.HEARTBEAT_SECONDS - 1:
                    await exchange.write((lines or ":\n").encode())
                    last_write_at = monotonic()
                if lines and buffered:
                    break
        return await exchange.write(f"next {batch.cursor}\n".encode(), last=True)


class WaitRoute(NamedTuple):
    method: str
    path: str
    summary: str
    serve: Callable[..., Coroutine[Any, Any, None]]
    takes: type[Struct]
    """The query of a GET, or the body of a POST."""
    reply: type | None = None
    text: bool = False
    """Whether it can answer in lines of text."""
    needs_key: bool = False


WAIT_ROUTES = (
    WaitRoute("GET", "/m/{secret}", "Wait for events", WaitingApp.poll, PollQuery, replies.Waited, text=True),
    WaitRoute("GET", "/m/{secret}/stream", "Stream events", WaitingApp.stream, StreamQuery, text=True),
    WaitRoute("GET", "/m/{secret}/help", "Explain how to wait", WaitingApp.help, NoQuery, text=True),
    WaitRoute("POST", "/v1/wait", "Wait on up to 50 watches", WaitingApp.poll_many, WaitRequest, replies.WaitedMany),
    WaitRoute(
        "GET",
        "/v1/watches/{ref}/events",
        "Wait for a watch's events (its owner)",
        WaitingApp.events,
        EventsQuery,
        replies.Waited,
        needs_key=True,
    ),
    WaitRoute(
        "GET",
        "/v1/inbox",
        "Wait for the events of all your watches",
        WaitingApp.inbox,
        InboxQuery,
        replies.InboxReply,
        needs_key=True,
    ),
)
_PATTERNS = [(re.compile(re.sub(r"\{\w+\}", "([^/]+)", route.path) + "/?"), route) for route in WAIT_ROUTES]


def serves(scope: Scope) -> bool:
    return _find(scope)[0] is not None


def _find(scope: Scope) -> tuple[WaitRoute | None, list[str]]:
    """The route of a request's path, and the path's variables."""
    path = encoded_path(scope)
    for pattern, route in _PATTERNS:
        if match := pattern.fullmatch(path):
            return route, [unquote(variable) for variable in match.groups()]
    return None, []
