"""The commands for apps, and the commands that ask before they do harm."""

import json
import sys
from pathlib import Path

import httpx2
import pytest

from tests.accounts.apps import stdio_app
from tests.accounts.apps.oauth_app import OAuthApp
from tests.app_server import AppServer

SERVER = [sys.executable, stdio_app.__file__]


@pytest.fixture
def operator(client, served, monkeypatch):
    """A client whose commands also have the service's data folder."""
    monkeypatch.setenv("WAKEWHEN_DATA_DIR", str(served.data))
    yield client
    for app in client.apps()["apps"]:
        client.delete_app(app["name"])


def gives(client, call):
    report = client.preview({"name": "m", "script": f"emit({call})"})
    assert report["error"] is None
    return report["events"][0]


def test_the_operator_registers_a_command_that_runs_as_in_their_shell(operator, run, monkeypatch):
    monkeypatch.setenv("NOTES_TOKEN", "planted-token")
    added = run("apps", "add", "notes", "--env", "NOTES_TOKEN", "--env", "MODE=a=b", "--", *SERVER, "--flag")
    assert f"runs {Path(sys.executable).name}" in added.stdout
    about = gives(operator, "tools.notes.about()")
    assert [about["environment"][name] for name in ("NOTES_TOKEN", "MODE")] == ["[redacted]", "a=b"]
    assert about["folder"] == str(Path.cwd())

    assert "Left out of notes: list_notes" in run("tools", "notes").stdout
    run("apps", "allow", "notes", "list_notes")
    gives(operator, "tools.notes.list_notes()")
    assert 'gave:  {"result":["milk"]}' in run("tools", "list").stdout
    assert "environment are dropped" in run("apps", "add", "notes", "--", *SERVER, code=1).stderr


def test_a_command_is_refused_without_the_services_own_folder(client, run):
    assert "data folder" in run("apps", "add", "notes", "--", *SERVER, code=1).stderr
    remote = run("apps", "add", "notes", "--service", "https://stack.example/prod", "--", *SERVER, code=1)
    assert "On AWS" in remote.stderr


def test_a_missing_program_or_variable_is_named(operator, run):
    assert "no program tracker.example/mcp" in run("apps", "add", "a", "tracker.example/mcp", code=1).stderr
    assert "NOT_SET" in run("apps", "add", "a", "--env", "NOT_SET", "--", *SERVER, code=2).stderr


def test_import_offers_each_configured_server_and_says_why_it_skips_one(operator, run, tmp_path, monkeypatch):
    def write(path, content):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(json.dumps(content))

    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    monkeypatch.setenv("TOKEN", "planted-token")
    stdio = {"command": SERVER[0], "args": SERVER[1:]}
    with AppServer() as app:
        project = {
            "my notes": {**stdio, "env": {"KEY": "${TOKEN}", "MODE": "${NOT_SET:-slow}", "PORT": 1}},
            "needy": {**stdio, "env": {"KEY": "${NOT_SET}"}},
            "old": {"type": "sse", "url": app.url},
            "wakewhen": {"command": "wakewhen", "args": ["mcp"]},
            "odd": [],
        }
        write(".mcp.json", {"mcpServers": project})
        write(".cursor/mcp.json", [])
        write("home/.claude.json", {"projects": {str(tmp_path): {"mcpServers": {"declined": stdio}}}})
        remote = {"url": app.url, "headers": {"Authorization": "Bearer ${env:TOKEN}"}}
        write("home/.cursor/mcp.json", {"mcpServers": {"tracker": remote, "my notes": {"command": "shadowed"}}})

        result = run("apps", "import", "--json", stdin="n\ny\ny\n")
        assert [each["name"] for each in result.value["apps"]] == ["my_notes", "tracker"]
        for said in ("variable NOT_SET", "sse transport", "wakewhen itself", "odd is skipped", "mcp.json is skipped"):
            assert said in result.stderr
        assert "planted" not in result.output
        assert gives(operator, "tools.my_notes.about()")["environment"]["MODE"] == "slow"
        gives(operator, "tools.tracker.read()")
        assert app.calls[0].authorization == "Bearer planted-token"
    assert "has this name already" in run("apps", "import", "tracker", "--yes").stderr


def test_login_waits_for_the_browser_and_logout_undoes_it(operator, run, spawn):
    with OAuthApp() as app:
        run("apps", "add", "crm", app.url)
        login = spawn("apps", "login", "crm")
        url = next(line.strip() for line in login.stderr if "http" in line)
        assert "close this tab" in httpx2.get(url, follow_redirects=True, trust_env=False).text
        assert (login.communicate()[0], login.returncode) == ("You are signed in to crm.\n", 0)
        assert gives(operator, "tools.crm.me()")["person"] == "ada"
        run("apps", "logout", "crm")
        assert "signed in" not in run("apps").stdout


def test_a_policy_that_would_end_a_watch_is_set_only_after_a_yes(client, served, run):
    key = client.create_key("asked")["key"]
    ref = served.call("POST", "/v1/monitors", {"name": "m", "script": "1"}, key=key).json()["ref"]
    setting = ("policies", "set", "user/asked", "tool.web_poll")
    assert ref in run(*setting, "--dry-run").stdout
    for answer in ("n\n", ""):
        refused = run(*setting, stdin=answer, code=1).stderr
        assert (ref in refused, "--yes" in refused) == (True, True)
    assert client.get(ref)["status"] == "active"
    run(*setting, stdin="y\n")
    assert client.get(ref)["reason"] == "access revoked"
    run("policies", "set", "user/asked", "--nothing", "--yes")
    (record,) = run("audit", "--action", "policy", "--target", "asked", "--limit", 1, "--json").value["records"]
    assert record["detail"] == "allow: none"
