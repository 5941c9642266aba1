"""Stdio servers as apps: their process, their secrets, and what a script's author is shown of their tools."""

import os
import signal
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from tests.served import eventually
from wakewhen.accounts.apps.commands import CommandApps
from wakewhen.model.errors import CheckFailed
from wakewhen.net.addresses import AddressRule
from wakewhen.net.mcp.apps import McpApps
from wakewhen.net.mcp.ports import Command
from wakewhen.platforms.local.vault import FileVault

SERVER = (sys.executable, str(Path(__file__).with_name("stdio_app.py")))
ENVIRONMENT = (("NOTES_MODE", "production"), ("NOTES_TOKEN", "planted-token"))
ABOUT = "emit(tools.notes.about())"


@pytest.fixture
def register(world, tmp_path):
    def put(arguments=SERVER, environment=ENVIRONMENT):
        apps = CommandApps(world.store, FileVault(tmp_path / "vault.key"), world.service.audit, "acme")
        apps.put("notes", Command(arguments, environment, str(tmp_path)), ())

    put()
    with closing(world.service.app_access.apps):
        yield put


def pid_of(monitor):
    assert monitor.do("check")["error"] is None
    return monitor.news()[-1]["data"]["pid"]


def test_the_process_is_reused_and_replaced_when_it_dies_or_its_command_changes(world, register):
    monitor = world.monitor(ABOUT)
    first = pid_of(monitor)
    assert pid_of(world.monitor(ABOUT, key=world.key("dev"))) == first
    os.kill(first, signal.SIGKILL)
    eventually(lambda: not psutil.pid_exists(first))
    second = pid_of(monitor)
    register(environment=())
    assert len({first, second, pid_of(monitor)}) == 3
    eventually(lambda: not psutil.pid_exists(second))


def test_its_environment_is_its_own_and_secret(world, register, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("WAKEWHEN_API_KEY", "the-services-own")
    (event,) = world.monitor(ABOUT).news()
    environment = event["data"]["environment"]
    assert (environment["NOTES_TOKEN"], environment["NOTES_MODE"]) == ("[redacted]", "production")
    assert ("WAKEWHEN_API_KEY" in environment, event["data"]["folder"]) == (False, str(tmp_path))

    report = world.monitor("tools.notes.crash()").first
    assert "command exited" in report["error"]["message"]
    eventually(lambda: "Bad token [redacted]" in caplog.text)
    shown = [world.ok("GET", "/v1/apps"), world.ok("GET", "/v1/audit"), report, caplog.text]
    assert "planted" not in f"{shown} {[file.read_bytes() for file in tmp_path.glob('world.db*')]}"


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [(("/no/such/program",), "could not be started"), ((sys.executable, "-c", "print('hello')"), "command exited")],
)
def test_a_command_that_is_no_server_is_explained(world, register, arguments, problem):
    register(arguments)
    assert problem in world.ok("GET", "/v1/tools")["unavailable"][0]["message"]


def test_an_idle_or_hung_process_is_ended(tmp_path):
    def pid(apps):
        with apps.launch("notes", command, 30) as session:
            return int(session.call("about", {}).split(b":")[1].split(b",")[0])

    command = Command(SERVER, (), str(tmp_path))
    with closing(McpApps(AddressRule(""), idle_seconds=0.2)) as apps:
        idle = pid(apps)
        eventually(lambda: not psutil.pid_exists(idle))
    with closing(McpApps(AddressRule(""))) as apps:
        hung = pid(apps)
        with pytest.raises(CheckFailed, match="No complete reply"), apps.launch("notes", command, 0.2) as session:
            session.call("hang", {})
        last = pid(apps)
    assert hung != last
    assert not psutil.pid_exists(hung)
    assert not psutil.pid_exists(last)


def test_no_key_can_register_a_command(world):
    for body in ({"command": ["true"]}, {"url": world.site.url("/"), "sealedCommand": ""}, {"url": "stdio:true"}):
        world.refused(400, "PUT", "/v1/apps/notes", body)


def test_a_tool_without_the_read_only_mark_is_named_until_an_admin_allows_it(world, register):
    (left_out,) = world.ok("GET", "/v1/tools?q=list")["notReadOnly"]
    assert (left_out["tools"], "wakewhen apps allow notes" in left_out["remedy"]) == (["list_notes"], True)
    assert world.ok("GET", "/v1/tools", key=world.key("dev", allow=["tool.monitor"]))["notReadOnly"] == []
    world.ok("PUT", "/v1/apps/notes/read-only-tools", {"readOnlyTools": ["list_notes"]})
    assert world.ok("GET", "/v1/tools?q=list")["notReadOnly"] == []
    assert world.monitor("emit(tools.notes.list_notes())").news()[0]["data"] == {"result": ["milk"]}


def test_a_real_result_is_shown_in_the_preview_and_then_in_that_persons_search(world, register):
    def found(key=...):
        return next(tool for tool in world.ok("GET", "/v1/tools", key=key)["tools"] if tool["name"] == "text")

    def preview(size):
        return world.ok("POST", "/v1/preview", {"name": "m", "script": f"tools.notes.text({{size: {size}}})"})

    assert "JSON.parse" in found()["resultNote"]
    sample = {"result": '{"open": 3, "padding": ""}'}
    assert preview(0)["toolResults"] == {"notes.text": sample}
    assert (found()["sampleResult"], "sampleResult" in found(world.key("dev"))) == (sample, False)
    assert preview(5000)["toolResults"]["notes.text"]["preview"].startswith('{"result":"{\\"open\\": 3')
    assert "over the limit of 4 MB" in preview(5_000_000)["error"]["message"]
