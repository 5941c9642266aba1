"""The Python client: its routes, where its key may go, and how it rides out a service that fails."""

import json
import os
import re
import traceback
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from tests.served import eventually
from wakewhen.client import Client, Refusal, Unreachable
from wakewhen.platforms.local.profile import Profile, save_profile

SECRET = "mon_" + "a" * 40
REF = "m-aaaaaaaa"
COUNTING = {"name": "m", "script": "emit(state.n = (state.n ?? 0) + 1)", "interval": 3600}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("WAKEWHEN_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("WAKEWHEN_DATA_DIR", str(tmp_path))
    monkeypatch.setattr("wakewhen.client.following.FIRST_PAUSE", 0.01)
    monkeypatch.setattr("wakewhen.client.START_PAUSES", (0, 0))
    return tmp_path


@pytest.fixture
def client(served):
    with Client(served.url, served.key) as connected:
        yield connected


def in_turn(*handlers):
    queue = iter(handlers)
    return lambda exchange: next(queue)(exchange)


def waited(*numbers, ended=False):
    reply = {
        "events": [{"jobId": REF, "seq": n} for n in numbers],
        "after": {SECRET: numbers[-1]},
        "ended": {SECRET: {"status": "done", "reason": "fired"}} if ended else {},
    }
    return lambda exchange: exchange.reply(json.dumps(reply))


def test_every_route_has_a_method(client, site):
    asked = []
    client.connection._session.hooks["response"].append(lambda reply, **_: asked.append(reply.request))
    url = site.serve("/", "<p>Hello</p>")
    page = {"url": url, "conditions": [{"id": "c", "type": "content_changed"}], "intervalSeconds": 60, "ttlSeconds": 60}
    assert client.preview(page)["ok"]
    assert client.stop(client.start(page))["status"] == "cancelled"
    watch = client.rotate(client.start(COUNTING))
    assert client.check(watch)["fired"]
    assert [client.pause(watch)["status"], client.resume(watch["url"])["status"]] == ["paused", "active"]
    assert client.renew(watch["ref"], 7200)["expiresAt"] == client.get(watch)["expiresAt"]
    assert client.edit("m", {"note": "Look"})["ok"]
    assert client.history(watch) == {"readings": []}
    assert client.wait("m")["events"][0] in eventually(lambda: client.inbox()["events"])
    assert client.conditions()
    assert "postUrl" in client.start({"name": "channel"})
    assert [client.put_destination("team", url, "slack")] == client.destinations()["destinations"]
    assert client.delete_destination("team") == {"deleted": "team"}
    assert len(list(client.watches("all", page=1))) >= 2
    assert client.wait(watch, after=1)["cursor"] == client.wait_many({watch["monitor"]: 0})["after"][watch["monitor"]]
    assert next(client.stream(watch)) == "1 m: 1"
    assert "curl" in client.help(watch)

    key = client.rotate_key(client.create_key("a+b@example.com")["id"])
    assert key["id"] in [each["id"] for each in client.keys()["keys"]]
    assert client.delete_key(key["id"]) == {"deleted": key["id"]}
    for layer, name in (("org", None), ("user", "a+b@example.com"), ("app", "editor")):
        assert client.set_policy(layer, name, ["*"])["allow"] == ["*"]
        assert {"layer": layer, "name": name, "allow": ["*"]} in client.policies()["policies"]
        assert client.delete_policy(layer, name) == {"layer": layer, "name": name, "allow": None}
    assert client.allow_monitor_writes(False) == client.whoami()["org"]
    assert len(list(client.audit(page=5))) > 5

    urn = client.create_credential({"name": "c", "urlPrefix": url, "type": "bearer", "token": "one"})["urn"]
    assert [client.replace_credential(urn, {"type": "bearer", "token": "two"})] == client.credentials()["credentials"]
    assert [client.put_app("tracker", url)] == client.apps()["apps"]
    assert [client.set_app_credential("tracker", each)["credential"] for each in (urn, None)] == [urn, None]
    assert [client.delete_app("tracker"), client.delete_credential(urn)] == [{"deleted": "tracker"}, {"deleted": urn}]
    assert client.tools("web")["tools"][0]["call"] == "tools.web.get"
    assert client.sign_in_link()
    assert client.grants() == {"grants": []}
    for unknown in (
        partial(client.delete_grant, "k-none"),
        partial(client.authorization, "wkq_none"),
        partial(client.answer_authorization, "wkq_none", True),
        partial(client.answer_authorization, "wkq_none", False),
        partial(client.set_read_only_tools, "gone", []),
        partial(client.begin_app_login, "gone"),
        partial(client.finish_app_login, "gone", "http://127.0.0.1/callback"),
    ):
        with pytest.raises(Refusal) as refused:
            unknown()
        assert (refused.value.code, "route" in refused.value.message) == ("not_found", False)
    assert client.health()["status"] == "ok"

    paths = client.openapi()["paths"]
    unused = [
        (method, path)
        for path in paths.keys() - {"/mcp", "/console", "/v1/sessions", "/c/{secret}"}
        for method in paths[path]
        if not any(
            each.method == method.upper()
            and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", path), each.path_url.split("?")[0])
            for each in asked
        )
    ]
    assert unused == []


def test_a_refusal_has_its_code_and_field(client):
    with pytest.raises(Refusal) as refused:
        client.start({**COUNTING, "ttl": 0})
    assert (refused.value.status, refused.value.code, refused.value.field) == (400, "invalid_request", "ttl")


def test_events_go_on_across_a_restart(client, served):
    watch = client.start(COUNTING)
    events = client.events(watch, timeout=60)
    assert next(events)["data"] == 1
    with ThreadPoolExecutor() as pool:
        rest = pool.submit(lambda: [event["data"] for event in events])
        served.kill()
        served.start()
        client.check(watch)
        client.stop(watch)
        assert rest.result() == [2]
    assert events.ended == {watch["ref"]: {"status": "cancelled", "reason": "cancelled"}}


def test_events_ride_out_every_passing_fault(site):
    faults = [
        lambda exchange: exchange.write(b""),
        lambda exchange: exchange.reply('{"events": [', headers={"Content-Length": "99"}),
        lambda exchange: exchange.reply("<h1>Bad gateway</h1>", 502),
        lambda exchange: exchange.reply('{"error": {"code": "unavailable", "message": "Busy."}}', 503),
        lambda exchange: exchange.reply('{"error": {"code": "limit_reached", "message": "Crowded."}}', 429),
    ]
    site.handle("/v1/wait", in_turn(waited(1, 2), *faults, waited(3, 4, ended=True)))
    events = Client(site.url()).events(SECRET)
    assert [(event["seq"], events.after[REF], bool(events.ended)) for event in events] == [
        (n, n, n == 4) for n in (1, 2, 3, 4)
    ]
    assert [json.loads(request.body)["after"][SECRET] for request in site.requests] == [0] + [2] * 6


def test_a_look_reads_all_that_is_logged(site):
    site.handle("/v1/wait", in_turn(waited(*range(1, 101)), waited(101)))
    assert len(list(Client(site.url()).events(SECRET, timeout=0))) == 101


def test_events_do_not_wait_for_a_watch_that_is_unknown(client):
    with pytest.raises(Refusal, match="No watch"):
        next(client.events(SECRET))


def test_a_start_whose_reply_was_lost_makes_one_watch(client, served, site):
    def forward(exchange):
        return served.call("POST", "/v1/monitors", json.loads(exchange.body)).content

    site.handle("/v1/monitors", in_turn(lambda e: e.write(forward(e)[:0]), lambda e: e.reply(forward(e), 201)))
    started = Client(site.url(), served.key).start({**COUNTING, "name": "once"})
    assert len(site.requests) == 2
    assert [watch["ref"] for watch in client.watches() if watch["name"] == "once"] == [started["ref"]]


@pytest.mark.parametrize(
    ("url", "environment", "found"),
    [
        (None, {}, ("https://remote.example/prod", "remote")),
        ("http://127.0.0.1:9/", {}, ("http://127.0.0.1:9", "local")),
        ("https://remote.example", {}, ("https://remote.example", None)),
        (None, {"WAKEWHEN_URL": "https://other.example"}, ("https://other.example", None)),
        (None, {"WAKEWHEN_URL": "", "WAKEWHEN_API_KEY": "given\n"}, ("https://remote.example/prod", "given")),
    ],
)
def test_a_saved_key_goes_only_to_its_own_address(url, environment, found, folder, monkeypatch):
    save_profile(folder, "remote", Profile("https://remote.example/prod", "remote"))
    save_profile(folder, "local", Profile("http://127.0.0.1:9", "local"))
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    connection = Client(url).connection
    assert (connection.url, connection.key) == found


def test_a_wait_address_is_asked_itself_and_gets_no_key(client, site):
    site.handle("/prod/v1/wait", waited(1, ended=True))
    assert len(list(client.events(site.url(f"/prod/m/{SECRET}")))) == 1
    assert site.requests[0].headers["Authorization"] is None


@pytest.mark.parametrize(
    "answer",
    [
        lambda exchange: exchange.write(b""),
        lambda exchange: exchange.write(f"not HTTP {exchange.path}\r\n".encode()),
        lambda exchange: exchange.reply(f"No {exchange.path} here", 404),
        lambda exchange: exchange.reply("<h1>Sign in</h1>"),
        lambda exchange: exchange.reply("", 302, headers={"Location": "/elsewhere"}),
    ],
)
def test_what_is_not_the_service_is_named_without_the_secret(site, answer):
    site.handle(f"/m/{SECRET}", answer)
    with pytest.raises(Unreachable, match=site.url("")) as raised:
        Client(site.url()).wait(SECRET)
    assert SECRET not in "".join(traceback.format_exception(raised.value))
    assert len(site.requests) == 1
