"""Streams follow their reader's pace, and MCP's short wait commands work."""

import asyncio
import shutil
import subprocess

import pytest

from tests.platforms.local.test_serve import Dropping
from wakewhen.api.mcp.wait_commands import with_short_commands


def lines_sent(world, secret, client_has_gone):
    """How many lines a stream sends to a client that takes nothing. Like uvicorn's, `send` then blocks or discards."""
    lines, wrote = [], asyncio.Event()

    async def send(message):
        if body := message.get("body"):
            lines.extend(body.splitlines())
            wrote.set()
            if not client_has_gone:
                await asyncio.Future()

    async def receive():
        await wrote.wait()
        return {"type": "http.disconnect"}

    path = f"/m/{secret}/stream"
    scope = {"method": "GET", "path": path, "raw_path": path.encode(), "query_string": b"", "headers": []}
    asyncio.run(world.app(scope, receive, send))
    return len(lines)


@pytest.mark.parametrize(("client_has_gone", "most"), [(False, 10), (True, 30)])
def test_a_stream_reads_little_of_a_backlog_that_nobody_takes(world, client_has_gone, most):
    monitor = world.monitor("for (let i = 0; i < 60; i++) emit(i)", interval=3700)
    world.advance(3 * 3700)
    world.ok("DELETE", monitor.path)
    assert lines_sent(world, monitor.secret, client_has_gone) <= most


@pytest.mark.parametrize(("tool", "shell", "drops"), [("curl", "sh", 2), ("curl", "bash", 2), ("wget", "sh", 0)])
def test_a_short_command_prints_each_event_once_and_exits(served, tool, shell, drops):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    script = r"emit({n: '$(exit) \\n %s * next 9'}); emit({n: 2}); stop('next 5')"
    started = served.call("POST", "/v1/monitors", {"name": "a", "script": script}).json()
    proxy = Dropping(served.port)
    proxy.drops = drops
    command = with_short_commands(started)["wait"][tool].replace(f":{served.port}/", f":{proxy.port}/")
    with proxy.listener:
        run = subprocess.run([shell, "-c", command], capture_output=True, text=True, timeout=60)
    expected = [r'1 a: {"n":"$(exit) \\n %s * next 9"}', '2 a: {"n":2}', "stopped: next 5"]
    assert (run.stdout.splitlines(), run.returncode, proxy.drops) == (expected, 0, 0)
