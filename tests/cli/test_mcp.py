"""`wakewhen mcp`: the service's tools over stdio, and the local service that it starts."""

import json
import os
import signal

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.served import COMMAND, Served, eventually
from wakewhen.api.mcp.tools import TOOLS
from wakewhen.cli import background
from wakewhen.platforms.local.profile import Profile, save_profile


def send(process, method, number=None, **params):
    message = {"jsonrpc": "2.0", "method": method, "params": params, **({} if number is None else {"id": number})}
    print(json.dumps(message), file=process.stdin, flush=True)


def receive(process):
    return json.loads(process.stdout.readline())


@pytest.mark.parametrize("mode", ["legacy", "2026-07-28"])
def test_the_official_client_starts_waits_and_cancels(client, site, mode):
    page = {
        "url": site.serve("/", "<p>In stock</p>"),
        "conditions": [{"id": "back", "type": "text_contains", "value": "In stock"}],
        "firePolicy": "crossing",
        "intervalSeconds": 3600,
        "ttlSeconds": 3600,
    }
    kinds = [
        ("web_poll", page, "web_poll_cancel", "jobId"),
        ("monitor", {"name": "m", "script": "emit(1)", "interval": 3600}, "monitor_stop", "monitor"),
    ]

    async def session():
        stdio = StdioServerParameters(command=COMMAND[0], args=["mcp"], env=dict(os.environ))
        async with Client(stdio, mode=mode) as agent:
            assert [tool.name for tool in (await agent.list_tools()).tools] == list(TOOLS)
            for kind, request, stop, field in kinds:
                started = (await agent.call_tool(f"{kind}_start", request)).structured_content
                waited = await agent.call_tool(f"{kind}_wait", {"monitor": started["monitor"]})
                assert waited.structured_content["events"][0]["kind"] == "poll.triggered"
                assert (await agent.call_tool(stop, {field: started[field]})).structured_content[
                    "status"
                ] == "cancelled"
            assert (await agent.call_tool("monitor_start", {})).is_error

    anyio.run(session)


def test_progress_is_passed_on_and_a_cancel_hangs_up(site, spawn, monkeypatch):
    progress = {"jsonrpc": "2.0", "method": "notifications/progress", "params": {"progressToken": 1, "progress": 10}}
    hung_up = []

    def wait(exchange):
        exchange.write(
            f"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\ndata: {json.dumps(progress)}\n\n".encode()
        )
        hung_up.append(exchange.rfile.read(1) == b"")

    site.handle("/mcp", wait)
    monkeypatch.setenv("WAKEWHEN_API_KEY", "wk_any")
    relay = spawn("mcp", "--service", site.url(""))
    send(relay, "tools/call", 1, name="monitor_wait", _meta={"progressToken": 1})
    assert receive(relay) == progress
    send(relay, "notifications/cancelled", requestId=1)
    assert eventually(lambda: hung_up) == [True]

    site.serve("/mcp", '{"error": {"code": "unauthenticated", "message": "This key is unknown."}}', 401)
    send(relay, "tools/list", 2)
    assert json.loads(relay.communicate()[0]) == {
        "jsonrpc": "2.0",
        "id": 2,
        "error": {"code": -32603, "message": "This key is unknown."},
    }


def test_with_no_set_up_one_service_starts_outlives_it_and_is_revived(spawn, folder, tmp_path):
    def service_id():
        return int((folder / background.PID).read_text())

    save_profile(folder, "local", Profile(Served(tmp_path).url))
    first, second = spawn("mcp"), spawn("mcp")
    try:
        for relay in (first, second):
            send(relay, "tools/call", 1, name="monitor_start", arguments={"name": "m", "script": "state.n = 1"})
        assert all(receive(relay)["result"]["structuredContent"]["status"] == "active" for relay in (first, second))
        assert "already serving" not in (folder / background.LOG).read_text()

        killed = service_id()
        os.kill(killed, signal.SIGKILL)
        eventually(lambda: not background.is_served(folder))
        send(second, "tools/call", 2, name="monitor_list")
        assert len(receive(second)["result"]["structuredContent"]["watches"]) == 2
        for relay in (first, second):
            assert relay.communicate() == ("", "")
        assert background.is_served(folder)
        assert service_id() != killed
    finally:
        background.stop(folder)


def test_malformed_messages_get_an_error_and_the_relay_goes_on(client, spawn):
    lines = [
        "{not json",
        "[]",
        '{"id": 1, "method": "ping"}',
        '{"jsonrpc": "2.0", "id": "two", "method": "ping", "params": 3}',
        '{"jsonrpc": "2.0", "id": 1.5, "method": "ping"}',
        "",
        '{"jsonrpc": "2.0", "method": "notifications/initialized"}',
        '{"jsonrpc": "2.0", "id": 3, "method": "ping"}',
    ]
    replies = [json.loads(line) for line in spawn("mcp").communicate("\n".join(lines))[0].splitlines()]
    assert [(reply["id"], reply.get("error", {}).get("code")) for reply in replies] == [
        *((None, -32700), (None, -32600), (1, -32600), ("two", -32600), (None, -32600), (3, None))
    ]
