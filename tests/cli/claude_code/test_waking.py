"""The plugin's processes together, with the test in Claude Code's place. tests/interop/agents has the real program."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
import requests

from tests.served import Served, eventually
from wakewhen import __version__
from wakewhen.api.mcp.tools import TOOLS
from wakewhen.cli import background
from wakewhen.cli.claude_code.calls import STARTS, WAITS
from wakewhen.cli.claude_code.records import Window
from wakewhen.platforms.local.profile import Profile, save_profile

PLUGIN = Path(__file__).parents[3] / "plugin"
PAGE = {"conditions": [{"id": "back", "type": "text_contains", "value": "In stock"}], "intervalSeconds": 3600}


class Plugin:
    def __init__(self, spawn):
        self._spawn = spawn
        self.relay = spawn("mcp")

    def follow(self):
        self.follower = self._spawn("claude-code", "follow")
        eventually(Window(os.getpid()).followed_conversation)

    def call(self, tool, /, **arguments):
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        print(json.dumps(request), file=self.relay.stdin, flush=True)
        return json.loads(self.relay.stdout.readline())["result"]["structuredContent"]

    def emit(self, name, **fields):
        return self.call("monitor_start", name=name, script="emit('news'); stop('done')", **fields)

    def next_watch(self):
        """The name of the watch whose event is printed next."""
        return next(found[1] for line in self.follower.stdout if (found := re.search('from the watch "(.*)"', line)))


@pytest.fixture(autouse=True)
def conversation(monkeypatch, request):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", request.node.name)
    monkeypatch.setenv("CLAUDE_PID", str(os.getpid()))
    return request.node.name


@pytest.fixture
def plugin(client, spawn):
    return Plugin(spawn)


def test_a_start_promises_waking_only_if_a_follower_will_bring_its_events(plugin, client, conversation):
    assert "next" not in plugin.emit("early")
    plugin.follow()
    assert plugin.next_watch() == "early"
    foreign, own = plugin.emit("foreign", parentRunId="other"), plugin.emit("own")
    assert ("next" in foreign, own["next"].startswith("Do not wait")) == (False, True)
    assert plugin.next_watch() == "own"
    runs = [client.wait(started)["events"][0]["run"]["parentRunId"] for started in (foreign, own)]
    assert runs == ["other", conversation]
    assert plugin.call("monitor_start")["error"]["code"] == "invalid_request"


def test_a_start_reply_stays_under_1300_bytes(plugin, site):
    plugin.follow()
    started = plugin.call("web_poll_start", url=site.serve("/", "Sold out"), ttlSeconds=3600, **PAGE)
    assert "next" in started
    assert len(json.dumps(started, separators=(",", ":"))) < 1300


def test_an_event_that_a_tool_result_gave_wakes_nobody(plugin, client, site):
    plugin.follow()
    fired = plugin.call("web_poll_start", url=site.serve("/", "In stock"), ttlSeconds=3600, **PAGE)
    assert fired["next"] == "It fired at once: act on firstCheck now."
    timed = plugin.call("monitor_start", name="timed", script="if (state.ran) emit(1); state.ran = true", interval=2)
    assert plugin.call("monitor_wait", monitor=timed["monitor"])["events"]
    client.stop(timed["monitor"])
    plugin.emit("last")
    assert plugin.next_watch() == "last"


def test_each_conversation_gets_its_own_events_once_across_switches_and_restarts(plugin, client, run, conversation):
    def switch(session_id):
        run("claude-code", "switch", stdin=json.dumps({"session_id": session_id}))

    plugin.follow()
    plugin.emit("before")
    assert plugin.next_watch() == "before"
    switch("cleared")
    client.start({"name": "away", "script": "emit(1); stop('done')", "parentRunId": conversation})
    plugin.emit("after")
    assert plugin.next_watch() == "after"
    switch(conversation)
    assert plugin.next_watch() == "away"
    plugin.emit("unread", parentRunId="cleared")
    plugin.follower.terminate(), plugin.follower.wait()
    plugin.emit("closed")
    plugin.follow()
    assert plugin.next_watch() == "closed"


def test_the_local_service_is_started_once_and_again_if_it_dies(spawn, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("WAKEWHEN_MIN_INTERVAL_SECONDS", "0")
    save_profile(folder, "local", Profile(Served(tmp_path).url))
    plugin = Plugin(spawn)
    try:
        plugin.follow()
        channel = plugin.call("channel_start", name="builds")
        killed = int((folder / background.PID).read_text())
        os.kill(killed, signal.SIGKILL)
        eventually(lambda: background.is_served(folder) and (folder / background.PID).read_text() != f"{killed}\n", 60)
        requests.post(channel["postUrl"], "green", timeout=30).raise_for_status()
        assert plugin.follower.stdout.readline().startswith('wakewhen: poll.triggered from the watch "builds"')
        assert "already serving" not in (folder / background.LOG).read_text()
    finally:
        plugin.follower.terminate(), plugin.follower.wait()
        background.stop(folder)


def test_an_outage_is_silent_and_a_refused_key_is_reported_once(plugin, site, monkeypatch):
    def answer(status, code):
        site.serve("/v1/inbox", json.dumps({"error": {"code": code, "message": f"Failed: {code}."}}), status)
        asked = len(site.requests)
        eventually(lambda: len(site.requests) > asked + 1, 60)

    plugin.emit("any")
    monkeypatch.setenv("WAKEWHEN_URL", site.url(""))
    site.serve("/v1/inbox", "", 502)
    plugin.follow()
    answer(503, "unavailable")
    answer(401, "unauthenticated")
    plugin.follower.terminate()
    assert re.findall(r"Failed: (\w+)", plugin.follower.communicate()[0]) == ["unauthenticated"]


def test_a_conversation_without_watches_holds_no_wait_on_a_remote_service(plugin, site, monkeypatch):
    monkeypatch.setenv("WAKEWHEN_URL", site.serve("/v1/inbox", '{"events": [], "cursor": 7}').removesuffix("/v1/inbox"))
    plugin.follow()
    eventually(lambda: site.requests)
    plugin.emit("first")
    eventually(lambda: len(site.requests) > 2)
    assert [re.search(r"after=7&timeout=(\d+)|$", each.path)[1] for each in site.requests[:3]] == [None, "0", "50"]


def test_the_follower_ends_when_claude_code_is_killed(client, spawn, monkeypatch):
    with subprocess.Popen(["sleep", "100"]) as claude:
        monkeypatch.setenv("CLAUDE_PID", str(claude.pid))
        follower = spawn("claude-code", "follow")
        eventually(Window(claude.pid).followed_conversation)
        claude.kill()
    assert follower.wait(30) == 0


def test_outside_claude_code_the_commands_say_what_they_need(run, monkeypatch):
    monkeypatch.delenv("CLAUDE_CODE_SESSION_ID")
    assert "wakewhen inbox --follow" in run("claude-code", "follow", code=2).stderr
    assert "SessionStart" in run("claude-code", "switch", stdin="{}", code=1).stderr


def test_the_plugin_has_this_version_and_names_only_tools_that_exist():
    assert json.loads((PLUGIN / ".claude-plugin/plugin.json").read_text())["version"] == __version__
    named = re.findall(r"`([a-z]+_[a-z_]+)`", (PLUGIN / "skills/watch/SKILL.md").read_text())
    assert {*named, *STARTS, *WAITS} <= set(TOOLS)
    assert set(STARTS) == {name for name, tool in TOOLS.items() if tool.effect == "starts"}
