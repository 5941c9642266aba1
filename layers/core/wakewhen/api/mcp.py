"""The MCP server, on the official SDK. It is stateless: each request is authenticated and served on its own."""

import asyncio
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel.server import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError

from wakewhen import __version__
from wakewhen.accounts.policy import tool_denial
from wakewhen.accounts.records import Caller
from wakewhen.api import wire
from wakewhen.api.asgi import Exchange, Receive, Scope, Send
from wakewhen.api.service import Service
from wakewhen.api.table import Call, parse_input
from wakewhen.api.tools import INSTRUCTIONS, TOOLS, WaitArguments, input_schema
from wakewhen.model import limits
from wakewhen.model.errors import Refusal
from wakewhen.model.values import Json
from wakewhen.rules.fence import NOTICE, fence, one_line, plain
from wakewhen.rules.masking import origin

PROGRESS_SECONDS = 10.0
OUTSIDE = ("firstCheck", "events", "reason", "ended", "conditions", "logs", "warnings", "error", "tools", "unavailable")
"""The fields of a reply that can hold outside content."""

Context = ServerRequestContext[Any, Any]


class Asker(NamedTuple):
    caller: Caller
    base_url: str


class McpApp:
    def __init__(self, service: Service, longest_wait: float = limits.TOOL_WAIT_LONGEST) -> None:
        self._service = service
        self._longest_wait = longest_wait
        self._server: Server[Any] = Server(
            "wakewhen",
            version=__version__,
            instructions=INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            get_tool_input_schema=lambda name: _described(name).input_schema if name in TOOLS else None,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        exchange = Exchange(scope, receive, send)
        await exchange.answer(self._serve(exchange))

    async def _serve(self, exchange: Exchange) -> None:
        if exchange.method != "POST":
            return await exchange.refuse_route(["POST"])
        self._check_origin(exchange.headers.get("origin"))
        caller = self._service.callers.authenticate(exchange.headers.get("authorization"))
        body = await exchange.body()
        # A stream is only needed to carry progress, and a plain reply is cheaper for both sides.
        streams = b"progressToken" in body and "text/event-stream" in exchange.headers.get("accept", "")
        manager = StreamableHTTPSessionManager(
            self._server, stateless=True, json_response=not streams, json_cancel_on_disconnect=True
        )
        scope = {**exchange.scope, "asker": Asker(caller, exchange.base_url(self._service.settings))}
        async with manager.run():
            return await manager.handle_request(scope, exchange.replaying(body), exchange.send)

    def _check_origin(self, given: str | None) -> None:
        """The specification's guard against a web page that has pointed its own name at this service."""
        if given is None or given == origin(self._service.settings.public_url):
            return
        if "[" in given.replace("[::1]", "") or urlsplit(given).hostname not in ("localhost", "127.0.0.1", "::1"):
            raise Refusal("ACTIVATION_DENIED", "Web pages on other sites may not call this server.")

    async def _list_tools(self, context: Context, _: types.PaginatedRequestParams | None) -> types.ListToolsResult:
        caller = _asker(context).caller
        return types.ListToolsResult(tools=[_described(name) for name in TOOLS if not tool_denial(caller, name)])

    async def _call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        tool = TOOLS.get(params.name)
        if tool is None:
            raise MCPError(types.INVALID_PARAMS, f"There is no such tool. The tools are {', '.join(TOOLS)}.")
        caller, base_url = _asker(context)
        try:
            self._service.audit.require_tool(caller, params.name)
            arguments = parse_input(tool.takes, wire.well_formed(params.arguments or {}))
            if tool.serve:
                reply = await asyncio.to_thread(tool.serve, self._service, Call(caller, "", arguments, base_url))
            else:
                assert isinstance(arguments, WaitArguments)
                reply = await self._wait(context, arguments)
        except Exception as error:  # noqa: BLE001
            refusal = wire.refusal_for(error)
            text = types.TextContent(text=plain(f"{refusal.code}: {refusal.message}"))
            return types.CallToolResult(content=[text], structured_content=refusal.reply(), is_error=True)
        return _result(reply)

    async def _wait(self, context: Context, arguments: WaitArguments) -> object:
        waiting, seconds = self._service.waiting, min(arguments.timeout, self._longest_wait)

        async def report_progress() -> None:
            for step in range(1, int(seconds / PROGRESS_SECONDS) + 1):
                await asyncio.sleep(PROGRESS_SECONDS)
                await context.session.report_progress(step * PROGRESS_SECONDS, seconds, "Nothing yet")

        progress = asyncio.ensure_future(report_progress())
        try:
            if arguments.monitors:
                return await waiting.wait_many(arguments.monitors, seconds)
            return await waiting.wait(arguments.monitor or "", arguments.after, seconds)
        finally:
            progress.cancel()


def _asker(context: Context) -> Asker:
    assert context.request is not None
    asker: Asker = context.request.scope["asker"]
    return asker


@cache
def _described(name: str) -> types.Tool:
    tool = TOOLS[name]
    reads = tool.effect in ("reads", "looks")
    annotations = types.ToolAnnotations(
        read_only_hint=reads,
        destructive_hint=None if reads else tool.effect in ("changes", "ends"),
        idempotent_hint=True if tool.effect == "ends" else None,
        open_world_hint=tool.effect in ("looks", "starts", "changes") or tool.serve is None,
    )
    return types.Tool(
        name=name,
        title=tool.title,
        description=tool.description,
        input_schema=input_schema(tool),
        annotations=annotations,
    )


def _result(reply: Json) -> types.CallToolResult:
    """As text, the service's own words come first, and all that came from outside is fenced after them."""
    outside = {name: reply[name] for name in OUTSIDE if reply.get(name)}
    own = {name: value for name, value in reply.items() if name not in outside}
    if "cursor" in reply or "after" in reply:
        if notes := {event["jobId"]: event["note"] for event in reply["events"] if event["note"]}:
            own["yourNotes"] = notes
        if reply["events"]:
            told = ("seq", "kind", "time", "jobId", "name", "data")
            outside["events"] = [{name: event[name] for name in told} for event in reply["events"]]
    text = f"{one_line(own)}\n{fence(outside)}" if outside else one_line(own)
    structured = {**reply, "notice": NOTICE} if outside else reply
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=structured)
