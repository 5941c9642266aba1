"""The MCP server, on the official SDK. It is stateless: each request is authenticated and served on its own."""

import asyncio
import inspect
import math
import re
from typing import Any

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError

from wakewhen import __version__
from wakewhen.accounts.policy import tool_denial
from wakewhen.api import wire
from wakewhen.api.asgi import Exchange, Receive, Scope, Send
from wakewhen.api.context import Context, parse_input
from wakewhen.api.mcp.arguments import TimedArguments
from wakewhen.api.mcp.events.errors import refuse_caller
from wakewhen.api.mcp.events.methods import STREAM_METHOD, EventsExtension
from wakewhen.api.mcp.results import error_result, tool_result
from wakewhen.api.mcp.tool import Tool
from wakewhen.api.mcp.tools import INSTRUCTIONS, TOOLS
from wakewhen.api.service import Service
from wakewhen.model import limits
from wakewhen.model.errors import Refusal
from wakewhen.model.requests import Request
from wakewhen.model.values import Json
from wakewhen.rules.masking import origin

PROGRESS_SECONDS = 10.0

RpcContext = ServerRequestContext[Any, Any]


class McpApp:
    def __init__(
        self, service: Service, longest_wait: float = limits.TOOL_WAIT_LONGEST, longest_stream: float = math.inf
    ) -> None:
        self._service = service
        self._longest_wait = longest_wait
        self._server: Server[Any] = Server(
            "wakewhen",
            version=__version__,
            instructions=INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            get_tool_input_schema=lambda name: TOOLS[name].listing.input_schema if name in TOOLS else None,
        )
        EventsExtension(_context, longest_stream).add_to(self._server)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = Exchange(scope, receive, send)
        await exchange.report_errors(self._serve(exchange))

    async def _serve(self, exchange: Exchange) -> None:
        if exchange.method != "POST":
            return await exchange.refuse_route(["POST"])
        self._check_origin(exchange.headers.get("origin"))
        base_url = exchange.base_url(self._service.settings)
        exchange.challenge = f'Bearer resource_metadata="{base_url}/.well-known/oauth-protected-resource/mcp"'
        try:
            context = Context.of(self._service, exchange.headers.get("authorization"), base_url)
        except Refusal as refusal:
            return await refuse_caller(exchange, refusal)
        body = await exchange.body()
        # A stream is only needed to carry progress or events, and a plain reply is cheaper for both sides.
        streams = b"progressToken" in body and "text/event-stream" in exchange.headers.get("accept", "")
        streams |= exchange.headers.get("mcp-method") == STREAM_METHOD
        manager = StreamableHTTPSessionManager(
            self._server, stateless=True, json_response=not streams, json_cancel_on_disconnect=True
        )
        scope = {**exchange.scope, "context": context}
        async with manager.run():
            return await manager.handle_request(scope, exchange.receive_again(body), exchange.send)

    def _check_origin(self, given: str | None) -> None:
        """The specification's guard against a web page that has pointed its own name at this service."""
        if given is None or given == origin(self._service.settings.public_url):
            return
        if not re.fullmatch(r"[\w+.-]+://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", given, re.IGNORECASE):
            raise Refusal("ACTIVATION_DENIED", "Web pages on other sites may not call this server.")

    async def _list_tools(self, rpc: RpcContext, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        caller = _context(rpc).caller
        return types.ListToolsResult(
            tools=[tool.listing for name, tool in TOOLS.items() if not tool_denial(caller, name)]
        )

    async def _call_tool(self, rpc: RpcContext, params: types.CallToolRequestParams) -> types.CallToolResult:
        tool, context = TOOLS.get(params.name), _context(rpc)
        if tool is None:
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. The tools are {', '.join(TOOLS)}.")
        try:
            self._service.audit.require_tool(context.caller, tool.name)
            arguments = parse_input(tool.takes, wire.well_formed(params.arguments or {}))
            if inspect.iscoroutinefunction(tool.serve):
                return tool_result(await self._wait(rpc, tool, arguments))
            return tool_result(await asyncio.to_thread(tool.serve, context, arguments))
        except Exception as error:  # noqa: BLE001
            return error_result(wire.refusal_for(error))

    async def _wait(self, rpc: RpcContext, tool: Tool, arguments: Request) -> Json:
        """Run a tool that waits, for no longer than the platform allows, and report progress meanwhile."""
        assert isinstance(arguments, TimedArguments)
        seconds = min(arguments.timeout, self._longest_wait)

        async def report_progress() -> None:
            for step in range(1, int(seconds / PROGRESS_SECONDS) + 1):
                await asyncio.sleep(PROGRESS_SECONDS)
                await rpc.session.report_progress(step * PROGRESS_SECONDS, seconds, "Nothing yet")

        progress = asyncio.ensure_future(report_progress())
        try:
            return await tool.serve(_context(rpc), arguments.model_copy(update={"timeout": seconds}))
        finally:
            progress.cancel()


def _context(rpc: RpcContext) -> Context:
    assert rpc.request is not None
    context: Context = rpc.request.scope["context"]
    return context
