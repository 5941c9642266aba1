"""The commands that manage watches and access, against a running service."""

import subprocess
import sys
from contextlib import closing

import pytest

from tests.app_server import AppServer
from tests.served import Served
from wakewhen.client import Client
from wakewhen.platforms.local.profile import Profile, load_profile, save_profile
from wakewhen.platforms.local.sqlite import SqliteStore


def test_a_watch_lives_and_ends(client, site, run):
    url = site.serve("/", "<p class=price>$120</p>")
    started = run(
        "start", url, "--selector", ".price", "--below", 100, "--every", "1h", "--name", "007", "--json"
    ).value
    ref = started["ref"]
    assert started["firstCheck"]["conditions"][0]["value"] == 120
    assert run("list", "--limit", 1).stdout.splitlines()[1].split()[:5] == [ref, "007", "active", "1", "0"]
    assert "is paused" in run("pause", ref).stdout
    assert "is active" in run("resume", started["monitor"]).stdout
    assert "expires in 2h30m" in run("renew", ref, "2h30m30s").stdout
    assert run("rotate", ref, "--json").value["monitor"] != started["monitor"]
    site.serve("/", "Oops", 500)
    assert "http_status" in run("check", ref, code=6).stdout
    assert "http_status" in run("show", ref).stdout
    assert run("stop", ref).stdout == f"{ref} is cancelled.\n"
    assert ref not in run("list").stdout
    assert ref in run("list", "--all").stdout


def test_a_preview_shows_logs_emits_and_the_line_of_an_error(client, run):
    assert run("preview", "--script", "-", stdin="console.log('hi')\nemit({n: 1})").stdout.splitlines() == [
        "  log: hi",
        '  emit: {"n":1}',
        "It would fire now.",
    ]
    assert "line 2" in run("preview", "--script", "-", stdin="let a;\na.b", code=6).stdout


def test_a_refusal_names_the_flag_and_comes_as_json_too(client, site, run):
    refused = run("start", site.url(), "--for", "90d", "--json", code=1)
    assert refused.stderr.startswith("Error: --for (in seconds): ")
    assert refused.value["error"]["code"] == "invalid_request"


def test_a_service_that_is_down_is_named_without_the_secret(run, tmp_path):
    url, secret = Served(tmp_path).url, "mon_" + "a" * 40
    said = run("wait", f"{url}/m/{secret}", "--timeout", 0, code=5).output
    assert f"{url} cannot be reached" in said
    assert "wakewhen serve" in said
    assert secret not in said


def test_a_member_is_told_what_it_may_do(client, run, monkeypatch):
    issued = run("keys", "create", "scout", "--json").value
    run("policies", "set", "user/scout", "tool.web_poll")
    assert "tool.web_poll" in run("policies").stdout
    with monkeypatch.context() as member:
        member.setenv("WAKEWHEN_API_KEY", issued["key"])
        (line,) = [line for line in run("whoami").stdout.splitlines() if line.startswith("monitor_start")]
        assert line.split()[1] == "no"
        assert "tool.monitor" in line
        run("keys", code=1)
    run("policies", "set", "user/scout", code=2)
    run("policies", "delete", "user/scout")
    run("keys", "delete", issued["id"])
    assert issued["id"] not in run("keys", "list").stdout
    assert run("audit", "--limit", 1, "--json").value["records"][0]["action"] == "key.delete"


@pytest.mark.parametrize(
    ("flags", "header", "first", "second"),
    [
        ((), "Authorization", "Bearer one", "Bearer two"),
        (("--header", "X-Api-Key"), "X-Api-Key", "one", "two"),
        (("--username", "u"), "Authorization", "Basic dTpvbmU=", "Basic dTp0d28="),
    ],
)
def test_a_credential_is_read_from_standard_input(client, site, run, flags, header, first, second):
    url = site.serve("/", "<p>Private</p>")
    urn = run("credentials", "add", "shop", url, *flags, "--json", stdin="one\r\n").value["urn"]
    run("preview", url, "--credential", urn)
    if flags:
        assert flags[0] in run("credentials", "replace", urn, stdin="two", code=2).stderr
    run("credentials", "replace", urn, *flags, stdin="two")
    run("preview", url, "--credential", urn)
    assert [request.headers[header] for request in site.requests] == [first, second]
    run("credentials", "delete", urn)
    assert urn not in run("credentials", "list").stdout


def test_an_apps_writing_tools_are_offered_once_an_admin_allows_it(client, run):
    with AppServer() as app:
        run("apps", "add", "board", app.url)
        assert "board" in [each["name"] for each in run("apps", "--json").value["apps"]]
        assert "tools.board.write" not in run("tools", "board").stdout
        run("policies", "monitor-writes", "allow")
        assert "tools.board.write (writes)" in run("tools", "board").stdout
        run("policies", "monitor-writes", "deny")
        run("apps", "delete", "board")


def test_login_saves_a_key_that_works_and_follows_its_rotation(served, run, folder):
    key = served.call("POST", "/v1/keys", {"user": "deputy", "role": "admin"}).json()
    run("login", served.url, stdin="wk_wrong", code=1)
    assert load_profile(folder, "remote") == Profile()
    run("login", f"{served.url}/", stdin=f"{key['key']}\n")
    assert (folder / "remote.json").stat().st_mode & 0o077 == 0
    rotated = run("keys", "rotate", key["id"], "--json").value["key"]
    assert load_profile(folder, "remote").key == rotated
    run("logout")
    assert load_profile(folder, "remote") == Profile()


def test_the_console_link_holds_a_code_and_not_the_key(client, served, run):
    place, _, code = run("console").stdout.strip().partition("#code=")
    assert (place, served.key in code) == (f"{served.url}/console", False)
    assert [served.call("POST", "/v1/sessions", {"code": code}, key=None).status_code for _ in "12"] == [201, 401]


def test_the_operator_works_on_a_folder_that_is_being_served(served, run, monkeypatch):
    monkeypatch.setenv("WAKEWHEN_DATA_DIR", str(served.data))
    run("org", "create", "research")
    assert "org key research" in run("org", "create", "research", code=1).stderr
    key = run("org", "key", "research", "--json").value["key"]
    run("org", "set", "research", "--max-watches", 7, "--max-monitors", 2)
    run("org", "set", "research", "--max-monitors", "default")
    with Client(served.url, key) as admin:
        assert admin.whoami()["org"]["quotas"] == {"maxWatches": 7, "maxMonitors": 1000, "maxDailyToolCalls": 2000}


def test_creating_an_organisation_on_a_stack_points_the_command_at_it(run, folder, tmp_path, monkeypatch):
    url = "https://stack.example/prod"
    save_profile(folder, "local", Profile("http://127.0.0.1:8787", "wk_local"))
    with closing(SqliteStore(tmp_path / "stack.db")) as store:
        monkeypatch.setattr("wakewhen.platforms.aws.stack.open_stack", {"team": (store, url)}.get)
        key = run("org", "create", "research", "--stack", "team", "--json").value["key"]
    connection = Client().connection
    assert (connection.url, connection.key) == (url, key)


@pytest.mark.parametrize("word", ["list", "--help"])
def test_listing_and_help_load_nothing_slow(client, word):
    script = f"import sys; from wakewhen.cli import main; main(['{word}'], standalone_mode=False); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1].split()
    assert ("requests" in loaded) == (word == "list")
    assert not {"pydantic", "boto3", "mcp", "yaml", "asyncio", "wakewhen.watches"} & set(loaded)
