"""Relays MCP between stdio and the service's /mcp. Messages pass unchanged, so the tools are defined once."""

import json
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from typing import NamedTuple

import anyio
import httpx2
import mcp_types as types
from mcp.shared import inbound
from pydantic import ValidationError

from wakewhen.api.wire import well_formed
from wakewhen.cli.claude_code.calls import ConversationCalls
from wakewhen.client.connection import CONNECT_SECONDS, Connection, is_loopback
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import TOOL_WAIT_LONGEST

ATTEMPTS = 3
EVENT_STREAM = "events/stream"
TIMEOUT = httpx2.Timeout(TOOL_WAIT_LONGEST + 30, connect=CONNECT_SECONDS)


class Malformed(NamedTuple):
    request_id: types.RequestId | None
    code: int
    message: str


class Relay:
    """`find` gives the connection. It is called for each request, so it can restart the service or notice a new key."""

    def __init__(self, find: Callable[[], Connection]) -> None:
        self._find = find
        self._calls = ConversationCalls()
        self._running: dict[types.RequestId, tuple[types.JSONRPCRequest, anyio.CancelScope]] = {}
        self._handshake_version: str | None = None
        self._clients: dict[str, httpx2.AsyncClient] = {}

    async def run(self) -> None:
        async with anyio.create_task_group() as tasks:
            async for line in anyio.wrap_file(sys.stdin.buffer):
                match _parse(line) if line.strip() else None:
                    case Malformed(request_id, code, message):
                        _send_error(request_id, code, message)
                    case types.JSONRPCRequest() as request:
                        self._running[request.id] = request, anyio.CancelScope()
                        tasks.start_soon(self._serve, *self._running[request.id])
                    # Closing the HTTP request cancels it. The service is stateless, so it needs no other notification.
                    case types.JSONRPCNotification(
                        method="notifications/cancelled", params={"requestId": str(named) | int(named)}
                    ) if named in self._running:
                        self._running[named][1].cancel()
            # Standard input has closed. Cancel the waits, and let other requests finish.
            for request, scope in self._running.values():
                if _waits(request):
                    scope.cancel()

    async def _serve(self, request: types.JSONRPCRequest, scope: anyio.CancelScope) -> None:
        with scope:
            try:
                with self._calls.running(request):
                    await self._forward(request)
            except (Refusal, ValueError, OSError) as error:
                _send_error(request.id, types.INTERNAL_ERROR, str(error))
        self._running.pop(request.id, None)

    async def _forward(self, request: types.JSONRPCRequest) -> None:
        # Only the client knows the cursor from which a broken stream of events must go on.
        repeatable = request.method != EVENT_STREAM and (request.method != "tools/call" or _waits(request))
        for attempt in range(1, ATTEMPTS + 1):
            with closing(await anyio.to_thread.run_sync(self._find, abandon_on_cancel=True)) as connection:
                try:
                    await self._post(connection, request)
                    return
                except httpx2.RequestError as error:
                    if attempt == ATTEMPTS or not (repeatable or isinstance(error, httpx2.ConnectError)):
                        raise connection.unreachable(error) from None
            await anyio.sleep(0.3 * attempt)

    async def _post(self, connection: Connection, request: types.JSONRPCRequest) -> None:
        url, body = connection.url, request.model_dump(by_alias=True, mode="json", exclude_unset=True)
        if url not in self._clients:
            self._clients[url] = httpx2.AsyncClient(timeout=TIMEOUT, trust_env=not is_loopback(url))
        headers = {**connection.authorization(), **self._headers(request)}
        async with self._clients[url].stream("POST", f"{url}/mcp", json=body, headers=headers) as response:
            if not response.headers.get("content-type", "").startswith("text/event-stream"):
                content = await response.aread()
                if not self._pass_on(request, content):
                    raise connection.error_in(response.status_code, content)
                return
            async for event in httpx2.EventSource(response, max_event_size=None):
                if self._pass_on(request, event.data):
                    return
        raise httpx2.ReadError("The stream ended before the answer.")

    def _headers(self, request: types.JSONRPCRequest) -> dict[str, str]:
        """Build the headers that MCP needs over HTTP, from the message or from the earlier handshake."""
        headers = {"accept": "application/json, text/event-stream"}
        match request.params:
            case {"_meta": {types.PROTOCOL_VERSION_META_KEY: str(version)}}:
                usual = "name" if request.method.startswith("events/") else ""
                name = (request.params or {}).get(inbound.NAME_BEARING_METHODS.get(request.method, usual))
                routing = {
                    inbound.MCP_PROTOCOL_VERSION_HEADER: version,
                    inbound.MCP_METHOD_HEADER: request.method,
                    inbound.MCP_NAME_HEADER: name,
                }
                headers |= {h: inbound.encode_header_value(v) for h, v in routing.items() if isinstance(v, str)}
            case _ if self._handshake_version and request.method != "initialize":
                headers[inbound.MCP_PROTOCOL_VERSION_HEADER] = self._handshake_version
        return headers

    def _pass_on(self, request: types.JSONRPCRequest, text: str | bytes) -> bool:
        """Write a message from the service to standard output. Return whether it was the request's answer."""
        with suppress(ValidationError):
            message = types.jsonrpc_message_adapter.validate_json(text, by_name=False)
            if isinstance(message, types.JSONRPCResponse) and request.method == "initialize":
                self._handshake_version = message.result.get("protocolVersion")
            if isinstance(message, types.JSONRPCError):
                message.id = request.id
            self._calls.on_message(request, message)
            _send(message)
            return isinstance(message, types.JSONRPCResponse | types.JSONRPCError)
        return False


def _parse(line: bytes) -> types.JSONRPCMessage | Malformed:
    try:
        data = json.loads(line)
    except (ValueError, RecursionError):
        return Malformed(None, types.PARSE_ERROR, "The line is not JSON.")
    fields = data if isinstance(data, dict) else {}
    request_id = fields["id"] if type(fields.get("id")) in (str, int) else None
    with suppress(ValidationError):
        message = types.jsonrpc_message_adapter.validate_json(line, by_name=False)
        # A request with an id of the wrong type would be taken for a notification, and never be answered.
        if not (isinstance(message, types.JSONRPCNotification) and "id" in fields):
            return message
    shape = 'one object with "jsonrpc": "2.0", a method, a string or integer id, and params as an object'
    return Malformed(well_formed(request_id), types.INVALID_REQUEST, f"A request must be {shape}.")


def _send(message: types.JSONRPCMessage) -> None:
    sys.stdout.buffer.write(message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")
    sys.stdout.buffer.flush()


def _send_error(request_id: types.RequestId | None, code: int, message: str) -> None:
    _send(types.JSONRPCError(jsonrpc="2.0", id=request_id, error=types.ErrorData(code=code, message=message)))


def _waits(request: types.JSONRPCRequest) -> bool:
    return request.method in ("subscriptions/listen", EVENT_STREAM) or str((request.params or {}).get("name")).endswith(
        ("_wait", "_inbox")
    )
