"""A real MCP server on loopback, built on the SDK, for monitors to call."""

import json
import socket
import threading
import time
from dataclasses import dataclass

import anyio
import mcp_types as types
import uvicorn
from mcp import MCPError
from mcp.server import Server
from mcp.shared.message import ServerMessageMetadata
from starlette.responses import JSONResponse, Response

TOOLS = {
    "read": "Returns the current value.",
    "write": "Stores `value`.",
    "slow": "Answers after `seconds`.",
    "fail": "Gives an error result that says `message`.",
    "limited": "Gives an error result that reports a rate limit.",
    "whoami": "Returns the Authorization header that it was sent.",
    "echo": "Returns its arguments.",
    "ping": "Pings the client before it answers; needs a session.",
}


@dataclass
class Call:
    tool: str
    arguments: dict
    authorization: str | None


class AppServer:
    """`with AppServer() as app:` serves TOOLS at `app.url`. All but `write` are marked read-only.

    By default it is stateless and answers in JSON; with `sessions` it speaks only the handshake era, with sessions
    and SSE. `modern` and `sse` change either choice. A test may set:

    - `value`: what `read` returns. A dict is structured content, a str is text, a CallToolResult is sent as it is,
      and anything else is JSON text.
    - `refuse_with`: a status and headers for every HTTP request, such as `(429, {"Retry-After": "7"})`.

    `calls` records the tool calls, and `requests` the JSON-RPC method (or else the HTTP method) of every request.
    """

    def __init__(self, sessions=False, modern=None, sse=None, page_size=100):
        self.value = {}
        self.refuse_with = None
        self.calls = []
        self.requests = []
        self.modern = not sessions if modern is None else modern
        self._page_size = page_size
        self._closing = False
        server = Server("test app", on_list_tools=self._list, on_call_tool=self._call)
        self._app = server.streamable_http_app(
            stateless_http=not sessions, json_response=not (sessions if sse is None else sse)
        )
        self._socket = socket.socket(proto=socket.IPPROTO_TCP)
        self._socket.bind(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._socket.getsockname()[1]}/mcp"

    def __enter__(self):
        config = uvicorn.Config(self._serve, interface="asgi3", log_config=None, access_log=False, ws="none")
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([self._socket],), daemon=True)
        self._thread.start()
        while not self._server.started:
            assert self._thread.is_alive()
            time.sleep(0.005)
        return self

    def __exit__(self, *_):
        self._closing = self._server.should_exit = True
        self._thread.join(5)

    async def _serve(self, scope, receive, send):
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        events = [await receive()]
        while events[-1].get("more_body"):
            events.append(await receive())
        message = json.loads(b"".join(event.get("body", b"") for event in events) or "{}")
        self.requests.append(message.get("method", scope["method"]))

        async def replay():
            return events.pop(0) if events else await receive()

        app = self._app
        if self.refuse_with:
            app = Response("Refused", *self.refuse_with)
        elif not self.modern and dict(scope["headers"]).get(b"mcp-protocol-version", b"") >= b"2026":
            error = {"code": -32000, "message": "Bad Request: Server not initialized"}
            app = JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, 400)
        return await app(scope, replay, send)

    async def _list(self, context, params):
        start = int(params.cursor) if params and params.cursor else 0
        end = start + self._page_size
        tools = [
            types.Tool(
                name=name,
                description=description,
                input_schema={"type": "object"},
                annotations=None if name == "write" else types.ToolAnnotations(read_only_hint=True),
            )
            for name, description in TOOLS.items()
        ]
        return types.ListToolsResult(tools=tools[start:end], next_cursor=str(end) if end < len(tools) else None)

    async def _call(self, context, params):
        arguments = params.arguments or {}
        authorization = context.request.headers.get("authorization")
        self.calls.append(Call(params.name, arguments, authorization))
        match params.name:
            case "read":
                return result_of(self.value)
            case "write":
                self.value = arguments.get("value")
            case "slow":
                end = time.monotonic() + arguments.get("seconds", 3600)
                while time.monotonic() < end and not self._closing:  # noqa: ASYNC110
                    await anyio.sleep(0.01)
            case "fail":
                return result_of(arguments.get("message", "It broke."), is_error=True)
            case "limited":
                return result_of("API rate limit exceeded. Try again later.", is_error=True)
            case "whoami":
                return result_of({"authorization": authorization})
            case "echo":
                return result_of(arguments)
            case "ping":
                related = ServerMessageMetadata(related_request_id=context.request_id)
                await context.session.send_request(types.PingRequest(), types.EmptyResult, metadata=related)
            case _:
                raise MCPError(types.INVALID_PARAMS, f"Unknown tool: {params.name}")
        return result_of({"ok": True})


def result_of(value, is_error=False):
    if isinstance(value, types.CallToolResult):
        return value
    text = types.TextContent(text=value if isinstance(value, str) else json.dumps(value))
    structured = {"structured_content": value} if isinstance(value, dict) else {}
    return types.CallToolResult(content=[text], is_error=is_error, **structured)
