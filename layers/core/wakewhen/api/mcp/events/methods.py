"""The extension's five methods, and its place in the server's capabilities."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, TypeVar

import mcp_types as types
from mcp import Method
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.server.lowlevel.server import Server
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import RootModel

from wakewhen.api import wire
from wakewhen.api.context import Context
from wakewhen.api.mcp.events import params
from wakewhen.api.mcp.events.errors import NOT_FOUND, protocol_error, unsupported_mode
from wakewhen.events.inbox import InboxPage
from wakewhen.events.owner_waits import readable_kinds
from wakewhen.events.subscriptions.payload import EVENT_TYPE, FORBIDDEN, PAYLOAD_SCHEMA, occurrence
from wakewhen.model.errors import Refusal
from wakewhen.model.requests import parse
from wakewhen.model.times import iso, iso_or_none
from wakewhen.model.values import Json

EXTENSION = "io.modelcontextprotocol/events"
STREAM_METHOD = "events/stream"
STREAM_ID = "io.modelcontextprotocol/subscriptionId"
NEXT_POLL_MS = 5000
DESCRIPTION = (
    "One of your watches or monitors fired (poll.triggered), has a problem (poll.failed) or expired (poll.expired). "
    "Subscribe first, then start a watch with web_poll_start or monitor_start, since one can fire at once."
)

RpcContext: TypeAlias = ServerRequestContext[Any, Any]
Handler: TypeAlias = Callable[[RpcContext, Context], Awaitable[Json]]
JsonObject = RootModel[dict[str, Any]]
Params = TypeVar("Params", bound=params.EventParams)


@dataclass(frozen=True)
class EventsExtension:
    context_of: Callable[[RpcContext], Context]
    longest_stream: float
    """Seconds. 0 is for a platform that cannot stream a reply."""

    def add_to(self, server: Server[Any]) -> None:
        server.middleware.append(_advertise)
        server.add_method(Method("events/list", types.RequestParams, types.Result), partial(self._serve, self._list))
        for name, handler in (
            ("events/poll", self._poll),
            (STREAM_METHOD, self._stream),
            ("events/subscribe", self._subscribe),
            ("events/unsubscribe", self._unsubscribe),
        ):
            method = Method(name, types.RequestParams, types.Result, name_param="name")
            server.add_method(method, partial(self._serve, handler))

    async def _serve(self, handler: Handler, rpc: RpcContext, _: types.RequestParams) -> Json:
        if rpc.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            raise MCPError(types.METHOD_NOT_FOUND, "Events need protocol revision 2026-07-28 or later.")
        try:
            return await handler(rpc, self.context_of(rpc))
        except Exception as error:  # noqa: BLE001
            raise protocol_error(error) from None

    async def _list(self, _: RpcContext, context: Context) -> Json:
        event_type = {
            "name": EVENT_TYPE,
            "description": DESCRIPTION,
            "delivery": ["webhook", "push", "poll"] if self.longest_stream else ["webhook", "poll"],
            "inputSchema": params.INPUT_SCHEMA,
            "payloadSchema": PAYLOAD_SCHEMA,
        }
        return {"events": [event_type] if readable_kinds(context.caller) else []}

    async def _poll(self, rpc: RpcContext, context: Context) -> Json:
        given, reader = _parse(params.PollParams, rpc), context.service.subscription_reader
        page = await asyncio.to_thread(reader.poll, context.caller, given.interest, given.most)
        return {
            "events": [occurrence(event) for _, event in page.events],
            "cursor": str(page.cursor),
            "truncated": page.missed > 0,
            "hasMore": page.more,
            "nextPollMs": NEXT_POLL_MS,
        }

    async def _stream(self, rpc: RpcContext, context: Context) -> Json:
        given, reader = _parse(params.StreamParams, rpc), context.service.subscription_reader
        if not self.longest_stream:
            raise unsupported_mode("push", "Use events/poll or events/subscribe.")
        stream = _Stream(rpc, given.heartbeat)
        pages = reader.stream(context.authenticate, given.interest, self.longest_stream, given.heartbeat)
        async with aclosing(pages):
            start = await anext(pages)
            await stream.confirm(start.cursor, start.missed > 0)
            try:
                async for page in pages:
                    await stream.send_page(page)
            except Refusal as refusal:
                error = protocol_error(refusal).error
                if error.code not in (FORBIDDEN, NOT_FOUND):
                    raise
                await stream.send("terminated", {"error": error.model_dump(exclude_none=True)})
        return {"_meta": {STREAM_ID: rpc.request_id}}

    async def _subscribe(self, rpc: RpcContext, context: Context) -> Json:
        given, subscribe = _parse(params.SubscribeParams, rpc), context.service.webhook_subscriptions.subscribe
        to = given.delivery
        if to.mode != "webhook":
            raise unsupported_mode(to.mode, "events/subscribe is only for webhooks.")
        subscribed = await asyncio.to_thread(subscribe, context.caller, given.interest, to.url, to.secret, given.ttl)
        result: Json = {
            "id": subscribed.id,
            "refreshBefore": iso(subscribed.expires_at),
            "cursor": str(subscribed.cursor),
            "truncated": subscribed.truncated,
        }
        if status := subscribed.status:
            result["deliveryStatus"] = {
                "active": True,
                "lastDeliveryAt": iso_or_none(status.last_delivery_at),
                "lastError": status.last_error,
                **({"failedSince": iso(status.failed_since)} if status.failed_since else {}),
            }
        return result

    async def _unsubscribe(self, rpc: RpcContext, context: Context) -> Json:
        given, unsubscribe = _parse(params.UnsubscribeParams, rpc), context.service.webhook_subscriptions.unsubscribe
        await asyncio.to_thread(unsubscribe, context.caller, given.only, given.delivery.url)
        return {}


@dataclass(frozen=True)
class _Stream:
    """Writes the notifications of one `events/stream` request."""

    rpc: RpcContext
    heartbeat: float

    async def send(self, name: str, fields: Json) -> None:
        notification = Method(f"notifications/events/{name}", JsonObject)
        await self.rpc.session.notify(notification, JsonObject({**fields, "_meta": {STREAM_ID: self.rpc.request_id}}))

    async def confirm(self, cursor: int, truncated: bool) -> None:
        granted = round(self.heartbeat * 1000)
        await self.send("active", {"cursor": str(cursor), "truncated": truncated, "heartbeatMs": granted})

    async def send_page(self, page: InboxPage) -> None:
        if page.missed:
            await self.confirm(page.events[0][0] - 1 if page.events else page.cursor, truncated=True)
        elif not page.events:
            await self.send("heartbeat", {"cursor": str(page.cursor)})
        for number, event in page.events:
            await self.send("event", {**occurrence(event), "cursor": str(number)})


def _parse(model: type[Params], rpc: RpcContext) -> Params:
    """The name is checked first, because it decides which arguments are valid."""
    fields = dict(rpc.params or {})
    if isinstance(fields.get("name"), str) and fields["name"] != EVENT_TYPE:
        raise Refusal("not_found", f"There is no such event type. The only one is {EVENT_TYPE}.", "event")
    return parse(model, wire.well_formed(fields))


async def _advertise(ctx: RpcContext, call_next: CallNext) -> HandlerResult:
    """Add the capability to `server/discover`, also as the top-level `events` that ChatGPT looks for."""
    result = await call_next(ctx)
    if ctx.method == "server/discover" and isinstance(result, dict):
        capabilities = result["capabilities"]
        capabilities.setdefault("extensions", {})[EXTENSION] = {}
        capabilities["events"] = {}
    return result
