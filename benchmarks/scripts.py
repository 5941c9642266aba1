"""CPU for one whole run of a monitor, beside a check that parses a page."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from benchmarks.processes import forked
from benchmarks.run import Run, against, ms, show
from benchmarks.served import page_watch, served
from benchmarks.site import NEW, issues
from benchmarks.workloads import PARSED
from wakewhen.model.limits import KB, MB

COUNT_OPEN = """
const { issues } = %s;
const open = issues.filter(issue => issue.state === "open").length;
if (!open) throw new Error("The result did not arrive.");
if (state.open && state.open !== open) emit({ open });
state.open = open;
"""


def measure(run: Run) -> None:
    seconds = run.size(4, 1)
    with _app() as app_url, served(run) as service:

        def cost(script: str, monitors: int) -> float:
            request = {"name": "bench", "script": script, "interval": 1}
            return service.scheduled_cost([request] * run.size(monitors, 1), seconds)

        service.call("PUT", "/v1/apps/tracker", {"url": app_url})
        urls = run.site.urls(run.site.rounds(run.size(100, 2)), PARSED.behaviour, NEW)
        page = service.scheduled_cost([page_watch(url, 1) for url in urls], seconds)
        idle = cost("if (state.never) emit(state.never);", 100)
        rows = [["A check that parses a page", ms(page), "", ""], ["No call", ms(idle), against(idle / page, 1), "1"]]
        for label, size, monitors in (("1 KB", KB, 30), ("1 MB", MB, 8)):
            calls = {
                "tools.web.get": f'tools.web.get({{ url: "{run.site.json_url(size)}" }})',
                "an MCP tool": f"tools.tracker.issues({{ size: {size} }})",
            }
            for name, call in calls.items():
                each = cost(COUNT_OPEN % call, monitors)
                rows.append([f"One call of {name}, {label} of JSON", ms(each), f"{each / page:.2f}", ""])
    show("Scheduled runs of a script.", ["Run", "CPU ms", "Times the page check", "Goal"], rows)


@contextmanager
def _app() -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as listener, forked(lambda: _serve_app(listener)):
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"


def _serve_app(listener: socket.socket) -> None:
    import mcp_types as types
    import uvicorn
    from mcp.server import Server

    async def list_tools(*_: Any) -> types.ListToolsResult:
        reads = types.ToolAnnotations(read_only_hint=True)
        return types.ListToolsResult(
            tools=[types.Tool(name="issues", input_schema={"type": "object"}, annotations=reads)]
        )

    async def call_tool(_: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        text = issues((params.arguments or {})["size"]).decode()
        return types.CallToolResult(content=[types.TextContent(text=text)])

    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    server: Server[Any] = Server("tracker", on_list_tools=list_tools, on_call_tool=call_tool)
    app = server.streamable_http_app(stateless_http=True, json_response=True)
    uvicorn.Server(uvicorn.Config(app, log_level="error", ws="none")).run([listener])
