"""A stdio MCP server, built on the SDK."""

import json
import os
import sys

import anyio
from mcp.server.mcpserver import MCPServer
from mcp_types import ToolAnnotations

server = MCPServer("notes")
reads = server.tool(annotations=ToolAnnotations(read_only_hint=True))


@reads
def about() -> dict[str, object]:
    return {"pid": os.getpid(), "folder": os.getcwd(), "environment": dict(os.environ)}


@reads
def text(size: int = 0) -> str:
    return json.dumps({"open": 3, "padding": "x" * size})


@reads
async def hang() -> None:
    await anyio.sleep_forever()


@reads
def crash() -> None:
    print(f"Bad token {os.environ.get('NOTES_TOKEN')}", file=sys.stderr, flush=True)
    os._exit(1)


@server.tool()
def list_notes() -> list[str]:
    return ["milk"]


if __name__ == "__main__":
    server.run()
