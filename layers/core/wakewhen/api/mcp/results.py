"""A reply as a tool's result, with outside content marked as such."""

import mcp_types as types

from wakewhen.model.errors import Refusal
from wakewhen.model.values import Json
from wakewhen.rules.fence import NOTICE, fence, one_line, plain

OUTSIDE = (
    "firstCheck",
    "events",
    "reason",
    "ended",
    "conditions",
    "logs",
    "warnings",
    "error",
    "tools",
    "unavailable",
    "toolResults",
    "notReadOnly",
)
"""The fields of a reply that can hold outside content."""


def tool_result(reply: Json) -> types.CallToolResult:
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


def error_result(refusal: Refusal) -> types.CallToolResult:
    text = types.TextContent(text=plain(f"{refusal.code}: {refusal.message}"))
    return types.CallToolResult(content=[text], structured_content=refusal.reply(), is_error=True)
