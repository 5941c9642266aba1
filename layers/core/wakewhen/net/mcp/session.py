"""A session with an app: the MCP SDK's client behind blocking calls."""

import logging
import math
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from typing import TypeVar

import anyio
import httpx2
import msgspec
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import ConnectionClosedError
from mcp_types import PARSE_ERROR, CallToolResult, Implementation, TextContent, TextResourceContents, Tool
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import KB, REDIRECTS
from wakewhen.model.values import Json, encode, shorten
from wakewhen.net.mcp.transport import AppTransport, mend_surrogates
from wakewhen.net.ports import AppTool

T = TypeVar("T")

_CLIENT = Implementation(name="wakewhen", version="0.1")
_PAGES = 100
_GOODBYE_SECONDS = 1.0
_RATE_LIMIT = re.compile(r"\brate[ -]?limit|\brate_limit(?:ed|_exceeded|_error)|too ?many ?requests|\bthrottled", re.I)
_ADVICE = {401: " Check its credential.", 403: " Check its credential.", 404: " Check its URL.", 405: " Check its URL."}

# These quote URLs and replies. Every failure that they would log reaches the caller.
for _logger in ("httpx2", "mcp.client", "client"):
    logging.getLogger(_logger).setLevel(logging.CRITICAL)


class McpSession:
    def __init__(self, portal: BlockingPortal, client: Client, transport: AppTransport) -> None:
        self._portal = portal
        self._client = client
        self._transport = transport
        self.mode = client.protocol_version if client.protocol_version in MODERN_PROTOCOL_VERSIONS else "legacy"
        """How to connect next time without asking the server for its protocol era; "auto" once that is in doubt."""

    def tools(self) -> list[AppTool]:
        return [_app_tool(tool) for tool in self._run(self._list)]

    def call(self, tool: str, arguments: Mapping[str, Json]) -> bytes:
        result = self._run(lambda: self._client.call_tool(tool, dict(arguments)))
        if result.is_error:
            raise _refusal(_text(result) or "The tool failed and gave no reason.")
        if result.structured_content is not None:
            return encode(result.structured_content)
        text = _text(result)
        try:
            return bytes(msgspec.json.decode(mend_surrogates(text.encode()), type=msgspec.Raw))
        except (msgspec.DecodeError, RecursionError):
            return encode(text)

    async def _list(self) -> list[Tool]:
        tools: list[Tool] = []
        cursor = None
        for _ in range(_PAGES):
            page = await self._client.list_tools(cursor=cursor)
            tools += page.tools
            if not (cursor := page.next_cursor):
                return tools
        raise CheckFailed("too_large", f"The app's list of tools goes on for more than {_PAGES} pages.")

    def _run(self, operation: Callable[[], Awaitable[T]]) -> T:
        async def in_time() -> T:
            with anyio.fail_after(self._transport.deadline.left()):
                return await operation()

        try:
            with _explaining_failure(self._transport):
                return self._portal.call(in_time)
        except CheckFailed:
            self.mode = "auto"
            raise


@contextmanager
def open_session(url: str, transport: AppTransport, mode: str) -> Iterator[McpSession]:
    with start_blocking_portal() as portal:
        connection = portal.wrap_async_context_manager(_connect(url, transport, mode))
        with _explaining_failure(transport):
            client = connection.__enter__()
        try:
            yield McpSession(portal, client, transport)
        finally:
            transport.deadline = transport.deadline.within(_GOODBYE_SECONDS)
            # The caller's own exception stays out of the SDK's task groups, which would wrap it in a group.
            connection.__exit__(None, None, None)


@asynccontextmanager
async def _connect(url: str, transport: AppTransport, mode: str) -> AsyncIterator[Client]:
    http = httpx2.AsyncClient(transport=transport, trust_env=False, max_redirects=REDIRECTS)
    streams = streamable_http_client(url, http_client=http, max_sse_event_size=None, keep_open_on_network_error=True)
    # Validating a result would list the tools again, and run the server's schema outside the sandbox.
    client = Client(streams, mode=mode, client_info=_CLIENT, validate_tool_results=False, cache=None)
    with anyio.fail_after(transport.deadline.left()) as handshake:
        async with http, client:
            handshake.deadline = math.inf
            yield client


@contextmanager
def _explaining_failure(transport: AppTransport) -> Iterator[None]:
    transport.begin()
    try:
        yield
    except CheckFailed:
        raise
    except Exception as error:  # noqa: BLE001 - whatever a server's reply made the SDK raise on its thread
        raise _explain(error, transport) from None


def _explain(error: Exception, transport: AppTransport) -> CheckFailed:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    if transport.failure:
        return transport.failure
    if isinstance(error, TimeoutError):
        return transport.deadline.missed()
    if isinstance(error, ConnectionClosedError):
        return CheckFailed("incomplete", "The app closed its stream without a reply.")
    if not isinstance(error, MCPError) or error.code == PARSE_ERROR or "Unexpected content type" in error.message:
        return CheckFailed("unreadable", "The app's reply is not valid MCP. Check that its URL is an MCP endpoint.")
    refusal = _refusal(error.message)
    if transport.status < 300 or refusal.failure.code == "rate_limited":
        return refusal
    reason = f"{refusal.failure.message.rstrip('.')}.{_ADVICE.get(transport.status, '')}"
    return CheckFailed("http_status", f"The app answered HTTP {transport.status}: {reason}")


def _refusal(reason: str) -> CheckFailed:
    """MCP has no signal for a rate limit, so the words have to say it."""
    reason = shorten(reason, KB)
    return CheckFailed("rate_limited" if _RATE_LIMIT.search(reason) else "script_error", reason)


def _text(result: CallToolResult) -> str:
    parts = (getattr(block, "resource", block) for block in result.content)
    return "\n".join(part.text for part in parts if isinstance(part, TextContent | TextResourceContents))


def _app_tool(tool: Tool) -> AppTool:
    read_only = bool(tool.annotations and tool.annotations.read_only_hint)
    return AppTool(tool.name, tool.description or "", tool.input_schema, read_only, tool.output_schema)
