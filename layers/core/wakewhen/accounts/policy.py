"""The policy chain: whether a key may take an action or use one of the service's tools, and if not, why."""

from fnmatch import fnmatchcase

from wakewhen.accounts.records import Caller
from wakewhen.model.enums import Kind

ACTION: dict[Kind, str] = {"page": "tool.web_poll", "script": "tool.monitor"}
START: dict[Kind, str] = {"page": "web_poll_start", "script": "monitor_start"}
LIST: dict[Kind, str] = {"page": "web_poll_list", "script": "monitor_list"}
STOP: dict[Kind, str] = {"page": "web_poll_cancel", "script": "monitor_stop"}

TOOLS: dict[str, tuple[Kind, ...]] = {
    "web_poll_start": ("page",),
    "web_poll_list": ("page",),
    "web_poll_cancel": ("page",),
    "web_poll_wait": ("page",),
    "monitor_start": ("script",),
    "monitor_wait": ("script",),
    "monitor_list": ("script",),
    "monitor_stop": ("script",),
    "search_tools": ("script",),
    "watch_preview": ("page", "script"),
    "watch_update": ("page", "script"),
}
"""Each tool, and the kinds of watch that it serves."""


def action_denial(caller: Caller, action: str) -> str | None:
    """Every layer that has an allow-list must allow the action."""
    for layer, allow in caller.chain.items():
        if not _lists(allow, action):
            return f"The {layer} policy does not allow {action}. An admin can add it to that layer's allow-list."
    return None


def tool_denial(caller: Caller, tool: str, kind: Kind | None = None) -> str | None:
    """A tool must be allowed for this kind of watch (with none given, for any that it serves), and declared."""
    denials = [action_denial(caller, ACTION[each]) for each in ((kind,) if kind else TOOLS[tool])]
    if all(denials):
        return denials[0]
    if caller.key.tools is not None and not _lists(caller.key.tools, tool):
        return f"The key does not declare the tool {tool}. An admin can issue a key whose tools include it."
    return None


def _lists(patterns: tuple[str, ...], name: str) -> bool:
    """Only `*` is special."""
    return any(fnmatchcase(name, pattern.replace("[", "[[]").replace("?", "[?]")) for pattern in patterns)
