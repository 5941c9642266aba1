"""The policy chain: whether a key may take an action or use one of the service's tools, and if not, why."""

from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase

from wakewhen.accounts.records import Caller
from wakewhen.model.enums import Kind

WEB = "web"
"""The built-in app."""
KEY_DELETED = "The key that started this watch has been deleted."

ACTION: dict[Kind, str] = {"page": "tool.web_poll", "script": "tool.monitor"}
START: dict[Kind, str] = {"page": "web_poll_start", "script": "monitor_start"}
LIST: dict[Kind, str] = {"page": "web_poll_list", "script": "monitor_list"}
STOP: dict[Kind, str] = {"page": "web_poll_cancel", "script": "monitor_stop"}

OWNER_TOOL = "watch_update"
"""The tool that an owner needs to read events by key. It can rotate a watch's secret, which opens them anyway."""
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
    "watch_inbox": ("page", "script"),
    "channel_start": ("script",),
}
"""Each tool, and the kinds of watch that it serves."""


def action_denial(caller: Caller, action: str) -> str | None:
    """Why the action is denied, or None if every layer that has an allow-list allows it."""
    for layer, allow in caller.chain.items():
        if not matches(allow, action):
            return f"The {layer} policy does not allow {action}. An admin can add it to that layer's allow-list."
    return None


def tool_denial(caller: Caller, tool: str, kind: Kind | None = None) -> str | None:
    """Why a tool is denied, or None if the policies allow it and the key declares it.

    With no `kind`, it is enough that the policies allow one of the kinds of watch that the tool serves.
    """
    denials = [action_denial(caller, ACTION[each]) for each in ((kind,) if kind else TOOLS[tool])]
    if all(denials):
        return denials[0]
    if caller.key.tools is not None and not matches(caller.key.tools, tool):
        return f"The key does not declare the tool {tool}. An admin can issue a key whose tools include it."
    return None


def lost_access(
    caller: Caller | None, kind: Kind, tools_used: Iterable[str], is_registered: Callable[[str], bool]
) -> str | None:
    """Why a running watch may not go on, or None if it may. `caller` is None if its key has been deleted."""
    if caller is None:
        return KEY_DELETED
    if denial := action_denial(caller, ACTION[kind]):
        return denial
    for name in tools_used:
        app = name.partition(".")[0]
        if denial := action_denial(caller, f"tool.{name}"):
            return denial
        if app != WEB and not is_registered(app):
            return f"The app {app} has been removed."
    return None


def matches(patterns: Iterable[str], name: str) -> bool:
    """Whether any of the patterns matches the name. Only `*` is special in them."""
    return any(fnmatchcase(name, pattern.replace("[", "[[]").replace("?", "[?]")) for pattern in patterns)
