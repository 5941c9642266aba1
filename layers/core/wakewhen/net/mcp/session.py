"""A session with an app: the MCP SDK's client behind blocking calls."""

import logging
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager
from typing import Any, Protocol, TypeVar

import anyio
import httpx2
import msgspec
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mcp_types import CallToolResult, Implementation, TextContent, TextResourceContents, Tool
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import REDIRECTS
from wakewhen.model.values import Json, encode, whole_characters_in_json
from wakewhen.net.deadline import Deadline
from wakewhen.net.mcp.failures import refused_by_app
from wakewhen.net.mcp.oauth import AppOAuth
from wakewhen.net.mcp.ports import AppTool
from wakewhen.net.mcp.transport import AppTransport

T = TypeVar("T")

_CLIENT = Implementation(name="wakewhen", version="0.1")
_PAGES = 100
_GOODBYE_SECONDS = 1.0

# These quote URLs and replies. Every failure that they would log reaches the caller.
for _logger in ("httpx2", "mcp.client", "client"):
    logging.getLogger(_logger).setLevel(logging.CRITICAL)


class SessionTransport(Protocol):
    """What a session needs to know of the way in which its messages travel."""

    deadline: Deadline

    def begin(self) -> None:
        """Called before each operation."""

    def explain(self, error: Exception) -> CheckFailed:
        """Say why the operation failed."""


class McpSession:
    def __init__(self, portal: BlockingPortal, client: Client, transport: SessionTransport) -> None:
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
            raise refused_by_app(_text(result) or "The tool failed and gave no reason.")
        if result.structured_content is not None:
            return encode(result.structured_content)
        text = _text(result)
        try:
            return bytes(msgspec.json.decode(whole_characters_in_json(text), type=msgspec.Raw))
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


def new_client(streams: AbstractAsyncContextManager[Any], mode: str) -> Client:
    # Validating a result would list the tools again, and run the server's schema outside the sandbox.
    return Client(streams, mode=mode, client_info=_CLIENT, validate_tool_results=False, cache=None)


@contextmanager
def open_session(url: str, transport: AppTransport, mode: str, oauth: AppOAuth | None) -> Iterator[McpSession]:
    with start_blocking_portal() as portal:
        connection = portal.wrap_async_context_manager(_connect(url, transport, mode, oauth))
        with _explaining_failure(transport):
            client = connection.__enter__()
        try:
            yield McpSession(portal, client, transport)
        finally:
            transport.deadline = transport.deadline.within(_GOODBYE_SECONDS)
            # The caller's own exception stays out of the SDK's task groups, which would wrap it in a group.
            connection.__exit__(None, None, None)


@asynccontextmanager
async def _connect(url: str, transport: AppTransport, mode: str, oauth: AppOAuth | None) -> AsyncIterator[Client]:
    http = httpx2.AsyncClient(transport=transport, trust_env=False, max_redirects=REDIRECTS)
    if oauth:
        http.auth = oauth.auth
        http.event_hooks = {"response": [oauth.note_missing_scopes]}
    streams = streamable_http_client(url, http_client=http, max_sse_event_size=None, keep_open_on_network_error=True)
    client = new_client(streams, mode)
    with anyio.fail_after(transport.deadline.left()) as handshake:
        async with http, client:
            handshake.deadline = math.inf
            yield client


@contextmanager
def _explaining_failure(transport: SessionTransport) -> Iterator[None]:
    transport.begin()
    try:
        yield
    except CheckFailed:
        raise
    except Exception as error:  # noqa: BLE001 - whatever a server's reply made the SDK raise on its thread
        raise transport.explain(error) from None


def _text(result: CallToolResult) -> str:
    parts = (getattr(block, "resource", block) for block in result.content)
    return "\n".join(part.text for part in parts if isinstance(part, TextContent | TextResourceContents))


def _app_tool(tool: Tool) -> AppTool:
    read_only = bool(tool.annotations and tool.annotations.read_only_hint)
    return AppTool(tool.name, tool.description or "", tool.input_schema, read_only, tool.output_schema)
