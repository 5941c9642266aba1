"""Finding the tools that a caller's scripts may use."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from wakewhen.accounts.apps.samples import Samples
from wakewhen.accounts.apps.tools import AppTools, is_read_only, with_remedy
from wakewhen.accounts.audit import Audit
from wakewhen.accounts.policy import WEB, action_denial
from wakewhen.accounts.records import App, Caller
from wakewhen.accounts.requests import SearchRequest, WebGetRequest
from wakewhen.model.errors import CheckFailed
from wakewhen.model.replies import AppProblem, ToolList, ToolSummary, UnmarkedTools
from wakewhen.model.values import Json, shorten
from wakewhen.net.mcp.ports import AppTool
from wakewhen.rules.invisible import cleaned

SEARCH_SECONDS = 10
DESCRIPTION_BYTES = 1000
MAX_UNMARKED_NAMES = 50
WRAPPED_RESULT_NOTE = 'It gives {"result": "<text>"}. If that text is JSON, read it with JSON.parse(reply.result).'


@dataclass(frozen=True)
class ToolSearch:
    app_tools: AppTools
    samples: Samples
    audit: Audit

    def search(self, caller: Caller, request: SearchRequest) -> ToolList:
        self.audit.require_tool(caller, "search_tools")
        apps = self.app_tools.all(caller.owner.org)
        with ThreadPoolExecutor(16) as pool:
            answers = list(pool.map(lambda app: self._describe_app(caller, app), apps))
        unavailable: list[AppProblem] = []
        found = [_describe(App(WEB, ""), _web_get(), {})]
        for app, answer in zip(apps, answers, strict=True):
            if isinstance(answer, str):
                unavailable.append({"app": app.name, "message": answer})
            else:
                found += answer

        words = _words(request.q)
        allowed = [tool for tool in found if not action_denial(caller, f"tool.{tool['app']}.{tool['name']}")]
        matches = sorted(
            (tool for tool in allowed if _score(tool, words) or not words), key=lambda t: -_score(t, words)
        )
        may_write = caller.organisation.allow_monitor_writes
        tools = [tool for tool in matches if tool["readOnly"] or may_write]
        reply: ToolList = {
            "tools": tools[: request.limit],
            "more": max(len(tools) - request.limit, 0),
            "notReadOnly": [] if may_write else _unmarked([tool for tool in matches if not tool["readOnly"]]),
            "unavailable": unavailable,
        }
        return cleaned(reply)

    def _describe_app(self, caller: Caller, app: App) -> list[ToolSummary] | str:
        """An app's tools, or why it did not give them."""
        try:
            endpoint = self.app_tools.endpoint(caller.owner, app)
            if not (tools := self.app_tools.recent_tools(endpoint)):
                with self.app_tools.connect(endpoint, SEARCH_SECONDS) as session:
                    tools = self.app_tools.tools(endpoint, session)
        except CheckFailed as failed:
            return with_remedy(app.name, failed.failure)
        samples = self.samples.of(caller.owner, app.name)
        return [_describe(app, tool, samples) for tool in tools.values()]


def _web_get() -> AppTool:
    description = "Fetch a web page or URL. Gives parsed JSON, else the visible text, or with selector a list of texts."
    return AppTool("get", description, WebGetRequest.model_json_schema(), read_only=True)


def _describe(app: App, tool: AppTool, samples: dict[str, Json]) -> ToolSummary:
    names = (app.name, tool.name)
    call = "".join(
        f".{name}" if re.fullmatch(r"[A-Za-z_]\w*", name, re.A) else f"[{json.dumps(name)}]" for name in names
    )
    summary: ToolSummary = {
        "app": app.name,
        "name": tool.name,
        "call": f"tools{call}",
        "description": shorten(tool.description, DESCRIPTION_BYTES),
        "readOnly": is_read_only(app, tool),
        "inputSchema": tool.input_schema,
    }
    if tool.output_schema:
        summary["outputSchema"] = tool.output_schema
    if tool.name in samples:
        summary["sampleResult"] = samples[tool.name]
    match tool.output_schema:
        case {"properties": {"result": {"type": "string"}, **others}} if not others:
            summary["resultNote"] = WRAPPED_RESULT_NOTE
    return summary


def _unmarked(tools: list[ToolSummary]) -> list[UnmarkedTools]:
    names: dict[str, list[str]] = {}
    for tool in tools:
        names.setdefault(tool["app"], []).append(tool["name"])
    return [
        {
            "app": app,
            "tools": found[:MAX_UNMARKED_NAMES],
            "remedy": "The app does not mark these read-only, so scripts may not call them. If one only reads, an "
            f"admin can add it to the app's readOnlyTools: wakewhen apps allow {app} TOOL",
        }
        for app, found in names.items()
    ]


def _words(text: str) -> list[str]:
    """Split a query into words, without a plural's s, so that "issues" finds get_issue."""
    return [word.removesuffix("s") or word for word in re.findall(r"[^\W_]+", text.casefold())]


def _score(tool: ToolSummary, words: list[str]) -> int:
    name, description = f"{tool['app']} {tool['name']}".casefold(), tool["description"].casefold()
    return sum(3 * (word in name) + (word in description) for word in words)
