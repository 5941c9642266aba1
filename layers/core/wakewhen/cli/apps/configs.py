"""Reads the MCP servers that the user has set up for Claude Code and Cursor."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from wakewhen.model.values import Json

_VARIABLE = re.compile(r"\$\{(?:env:)?([^}]+?)(?::-([^}]*))?\}")


class Server(msgspec.Struct, frozen=True, rename="camel"):
    type: str | None = None
    command: str | None = None
    args: list[str] = []
    env: dict[str, str | int | float] = {}
    env_file: str | None = None
    cwd: str | None = None
    url: str | None = None
    headers: dict[str, str] = {}
    disabled: bool = False


class Configured(NamedTuple):
    name: str
    file: Path
    entry: Json

    def server(self) -> Server:
        """The entry with its variables filled in. Raises ValueError with why it cannot be imported."""
        server = msgspec.convert(_expand(self.entry), Server)
        if server.disabled:
            raise ValueError("it is disabled")
        if server.type in ("sse", "ws"):
            raise ValueError(f"it uses the {server.type} transport, and only stdio and Streamable HTTP are supported")
        if not (server.command or server.url):
            raise ValueError("it has neither a command nor a URL")
        if server.env_file:
            raise ValueError("it has an envFile. Add it with `wakewhen apps add` and --env")
        if len(server.headers) > 1:
            raise ValueError("it has several headers, and a credential holds one")
        if "wakewhen" in self.name.lower() or any(
            Path(each or "").name == "wakewhen" for each in (server.command, *server.args[:2])
        ):
            raise ValueError("it is wakewhen itself")
        return server


def configured_servers(problems: list[str]) -> list[Configured]:
    """Each server once, from the most specific file that has its name. Unreadable files are added to `problems`."""
    found: dict[str, Configured] = {}
    for file, keys in _places():
        try:
            section = json.loads(file.read_text(encoding="utf-8-sig"))
            for key in keys:
                section = section.get(key) or {}
            for name, entry in section.items():
                found.setdefault(name, Configured(name, file, entry))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except (OSError, ValueError, AttributeError, RecursionError):
            problems.append(f"{file} is skipped: it is not readable JSON with an object of mcpServers.")
    return list(found.values())


def _places() -> Iterator[tuple[Path, tuple[str, ...]]]:
    here, home = Path.cwd(), Path.home()
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or home) / ".claude.json"
    yield claude, ("projects", str(here), "mcpServers")
    for file in (here / ".mcp.json", here / ".cursor/mcp.json", claude, home / ".mcp.json", home / ".cursor/mcp.json"):
        yield file, ("mcpServers",)


def _expand(value: Json) -> Json:
    if isinstance(value, dict):
        return {key: _expand(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [_expand(item) for item in value]
    return _VARIABLE.sub(_value_of, value) if isinstance(value, str) else value


def _value_of(variable: re.Match[str]) -> str:
    name, default = variable.groups()
    here = Path.cwd()
    built_in = {"workspaceFolder": str(here), "workspaceFolderBasename": here.name, "userHome": str(Path.home())}
    value = built_in.get(name) or os.environ.get(name) or default
    if value is None:
        raise ValueError(f"it needs the variable {name}, which is not set")
    return value
