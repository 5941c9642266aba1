"""Credentials in use, and where no secret of any kind may turn up."""

import base64
import json
import logging

import pytest

from tests.app_server import AppServer


def store(world, key=..., **fields):
    secret = {} if "type" in fields else {"type": "bearer", "token": "first-token"}
    body = {"name": "shop", "urlPrefix": world.site.url("/"), **secret, **fields}
    return world.ok("POST", "/v1/credentials", body, key=key)["urn"]


@pytest.mark.parametrize(
    ("fields", "header", "value"),
    [
        ({"type": "bearer", "token": "t0ken\n"}, "Authorization", "Bearer t0ken"),
        ({"type": "basic", "username": "me", "password": "pä ss"}, "Authorization", "Basic bWU6cMOkIHNz"),
        ({"type": "header", "header": "X-Api-Key", "value": "v4lue"}, "X-Api-Key", "v4lue"),
    ],
)
def test_each_type_is_sent_as_its_header(world, fields, header, value):
    world.watch(credentialsNodeUrn=store(world, **fields))
    assert world.site.requests[-1].headers[header] == value


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"type": "bearer"}, "token"),
        ({"type": "bearer", "token": " "}, "token"),
        ({"type": "bearer", "token": "a\r\nb: c"}, "token"),
        ({"type": "bearer", "token": "t", "password": "p"}, "password"),
        ({"type": "header", "header": "Host", "value": "v"}, "header"),
        ({"type": "bearer", "token": "t", "urlPrefix": "http://a.example/"}, "urlPrefix"),
        ({"type": "bearer", "token": "t", "urlPrefix": "https://a.example/?x=1"}, "urlPrefix"),
    ],
)
def test_a_credential_that_could_not_work_is_refused(world, fields, field):
    body = {"name": "n", "urlPrefix": "https://a.example/", **fields}
    assert world.refused(400, "POST", "/v1/credentials", body)["field"] == field


def test_replacing_takes_effect_and_deleting_fails_the_watch(world):
    urn = store(world)
    watch = world.watch(credentialsNodeUrn=urn)
    world.ok("PUT", f"/v1/credentials/{urn}", {"type": "bearer", "token": "second-token"})
    world.advance(60)
    assert world.site.requests[-1].headers["Authorization"] == "Bearer second-token"
    world.ok("DELETE", f"/v1/credentials/{urn}")
    sent = len(world.site.requests)
    assert (watch.do("check")["error"]["code"], len(world.site.requests)) == ("credential_unavailable", sent)


def test_a_credential_is_its_makers_unless_shared_and_only_for_its_prefix(world):
    dev = world.key("dev")
    private, shared, narrow = store(world), store(world, shared=True), store(world, urlPrefix=world.site.url("/pa"))
    world.refused(400, "POST", "/v1/watches", world.page_body(credentialsNodeUrn=private), key=dev)
    world.refused(400, "POST", "/v1/watches", world.page_body(credentialsNodeUrn=narrow))
    assert [each["urn"] for each in world.ok("GET", "/v1/credentials", key=dev)["credentials"]] == [shared]
    watch = world.watch(credentialsNodeUrn=shared, key=dev)
    world.ok("PUT", f"/v1/credentials/{shared}", {"type": "bearer", "token": "first-token", "shared": False})
    assert watch.do("check")["error"]["code"] == "credential_unavailable"


def test_no_secret_turns_up_but_in_the_reply_that_issues_it(world, tmp_path, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG, "wakewhen")
    replies, request = [], world.request

    async def recording(*arguments, **options):
        replies.append(await request(*arguments, **options))
        return replies[-1]

    def echo(status):
        return lambda exchange: exchange.reply(f"<p>{len(replies)} {exchange.headers}</p>", status)

    monkeypatch.setattr(world, "request", recording)
    key = world.key("dev")
    kinds = [
        {"type": "bearer", "token": "MARKERtoken123"},
        {"type": "basic", "username": "me", "password": "MARKERpassword123"},
        {"type": "header", "header": "X-Key", "value": "MARKERvalue123"},
    ]
    issued = [key, world.admin]
    world.site.handle("/hook", echo(500))
    for kind in kinds:
        world.refused(400, "POST", "/v1/credentials", kind, key=key)
        urn = store(world, key, **kind)
        world.site.handle("/page", echo(200))
        hook = {"url": world.site.url("/hook")}
        watch = world.watch(credentialsNodeUrn=urn, webhook=hook, idempotencyKey=kind["type"], key=key)
        get = f'tools.web.get({{url: "$PAGE", credentialsNodeUrn: "{urn}"}})'
        script = f"state.t = {get}; console.log(state.t); emit(state.t)"
        monitor = world.monitor(script, key=key)
        for status in (200, 500, 500, 500, 200):
            world.site.handle("/page", echo(status))
            watch.do("check"), monitor.do("check")
        assert "poll.failed" in watch.kinds()
        assert monitor.news()
        world.deliverer.deliver(watch.ref, 1, 1)
        issued += [watch.secret, watch.started["webhookSecret"], monitor.secret, watch.do("rotate")["monitor"]]
    with AppServer() as app:
        urn = store(world, urlPrefix=app.url, **kinds[0])
        world.ok("PUT", "/v1/apps/tracker", {"url": app.url, "sharedCredential": urn})
        assert world.monitor("emit(tools.tracker.whoami())", key=key).news()
        assert app.calls[0].authorization == "Bearer MARKERtoken123"
    for path in ("watches?status=all", "audit", "credentials", "keys", "apps", "whoami"):
        world.ok("GET", f"/v1/{path}")

    stored = b"".join(file.read_bytes() for file in tmp_path.iterdir()).decode("latin-1")
    elsewhere = stored + caplog.text + json.dumps(world.published)
    for marker in ("MARKER", base64.b64encode(b"me:MARKERpassword123").decode()):
        assert marker not in elsewhere + "".join(reply.text for reply in replies)
    for secret in issued:
        assert secret[-24:] not in elsewhere
        assert sum(secret[-24:] in reply.text for reply in replies) == (secret != world.admin)


def store_named(world, name, token, key=..., **fields):
    body = {"name": name, "urlPrefix": world.site.url("/"), "type": "bearer", "token": token, **fields}
    return world.ok("POST", "/v1/credentials", body, key=key)["urn"]


def test_a_name_works_wherever_a_urn_does(world):
    urn = store_named(world, "git hub", "first")
    store_named(world, "git hub", "elsewhere", urlPrefix="https://other.example/", key=world.key("dev"), shared=True)
    world.ok("PUT", "/v1/apps/tracker", {"url": world.site.url("/mcp")})
    assert world.ok("PUT", "/v1/apps/tracker/credential", {"urn": "git hub"})["credential"] == urn
    world.monitor("tools.web.get({url: '$PAGE', credentialsNodeUrn: 'git hub'})")
    watch = world.watch(credentialsNodeUrn="git hub")
    world.ok("PUT", "/v1/credentials/git%20hub", {"type": "bearer", "token": "second", "name": "renamed"})
    store_named(world, "git hub", "namesake")
    watch.do("check")
    sent = [request.headers["Authorization"] for request in world.site.requests]
    assert (set(sent[:-1]), sent[-1]) == ({"Bearer first"}, "Bearer second")
    assert world.ok("DELETE", "/v1/credentials/renamed") == {"deleted": urn}


def test_an_ambiguous_name_is_refused_with_the_urns_that_the_caller_may_use(world):
    dev = world.key("dev")
    own, shared = store_named(world, "github", "one", key=dev), store_named(world, "github", "two", shared=True)
    private = store_named(world, "github", "three")
    error = world.refused(400, "POST", "/v1/watches", world.page_body(credentialsNodeUrn="github"), key=dev)
    assert [each in error["message"] for each in ("ambiguous", own, shared, private)] == [True, True, True, False]
    assert "ambiguous" in world.refused(409, "DELETE", "/v1/credentials/github")["message"]
    usable = world.service.credentials.usable(world.service.callers.authenticate(f"Bearer {dev}"))
    assert {each["urn"] for each in usable} == {own, shared}
