"""Signing in to a remote app by OAuth, and monitors that then call it."""

import json
import logging
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs

import httpx2
import pytest
from mcp.shared.auth import OAuthClientInformationFull

from tests.accounts.apps.oauth_app import OAuthApp
from tests.served import eventually
from wakewhen.model.errors import CheckFailed

ME = "emit(tools.crm.me())"


@pytest.fixture
def app():
    with OAuthApp() as running:
        yield running


@pytest.fixture
def world(make_world, app, request):
    world = make_world(getattr(request, "param", "sqlite"), public_url="https://wakewhen.test")
    world.ok("PUT", "/v1/apps/crm", {"url": app.url})
    return world


def approve(world, key=..., **body):
    """Play the browser, and return the address to which the app sends it back."""
    url = world.ok("POST", "/v1/apps/crm/login", body, key=key)["url"]
    return httpx2.get(url, trust_env=False).headers["Location"]


def log_in(world, key=...):
    return world.ok("POST", "/v1/apps/crm/login/finish", {"callbackUrl": approve(world, key)}, key=key)


def people(monitor):
    return [event["data"]["person"] for event in monitor.news()]


@pytest.mark.parametrize("world", ["sqlite", "dynamo"], indirect=True)
def test_a_monitor_reads_through_an_expiry_and_a_refresh(world, app):
    app.lifetime = 2
    assert log_in(world)["signedIn"]
    monitor = world.monitor(ME)
    app.lifetime = 3600
    time.sleep(2)
    world.advance(120)
    assert (set(people(monitor)), app.refreshes, monitor.summary()["lastError"]) == ({"ada"}, 1, None)


def test_a_token_that_the_app_drops_early_is_refreshed_within_the_run(world, app):
    log_in(world)
    app.access.clear()
    assert (people(world.monitor(ME)), app.refreshes) == (["ada"], 1)


def test_runs_at_once_refresh_once_and_keep_the_rotated_token(world, app):
    log_in(world)
    monitors = [world.monitor(ME) for _ in range(4)]
    app.access.clear()
    app.refresh_seconds = 0.3
    with ThreadPoolExecutor(4) as pool:
        reports = list(pool.map(world.checker.check_now, [monitor.ref for monitor in monitors]))
    assert ([report["error"] for report in reports], app.refreshes) == ([None] * 4, 1)
    app.access.clear()
    assert (monitors[0].do("check")["ok"], app.refreshes, app.reuses) == (True, 2, 0)


def test_being_offline_at_a_refresh_is_no_failure_and_keeps_the_sign_in(world, app, monkeypatch):
    def offline(*_):
        raise CheckFailed("offline", "This machine has no network.")

    app.lifetime = 1
    log_in(world)
    app.lifetime = 3600
    time.sleep(1)
    monkeypatch.setattr("wakewhen.net.http.connections.Connections.exchange", offline)
    assert world.ok("POST", "/v1/preview", {"name": "m", "script": ME})["error"]["code"] == "offline"
    monkeypatch.undo()
    eventually(lambda: world.ok("POST", "/v1/preview", {"name": "m", "script": ME})["ok"])


def test_tokens_are_each_persons_own(world, app):
    dev, ops = world.key("dev"), world.key("ops")
    log_in(world)
    app.person = "grace"
    log_in(world, dev)
    assert (people(world.monitor(ME)), people(world.monitor(ME, key=dev))) == (["ada"], ["grace"])
    error = world.monitor(ME, key=ops).first["error"]
    assert (error["code"], "wakewhen apps login crm" in error["message"]) == ("sign_in_required", True)
    assert "wakewhen apps login crm" in world.ok("GET", "/v1/tools", key=ops)["unavailable"][0]["message"]


def test_only_who_began_a_sign_in_can_finish_it(world):
    callback = approve(world, world.key("dev"))
    error = world.refused(400, "POST", "/v1/apps/crm/login/finish", {"callbackUrl": callback})
    assert "different user" in error["message"]
    assert not world.ok("GET", "/v1/apps")["apps"][0]["signedIn"]


def test_an_ended_sign_in_gives_one_failure_even_if_the_script_catches_errors(world, app):
    log_in(world)
    monitor = world.monitor(f"try {{ {ME} }} catch {{}}")
    monitor.news()
    app.access.clear()
    app.refresh.clear()
    world.advance(3600)
    (event,) = monitor.news()
    assert (event["kind"], event["data"]["error"]["code"]) == ("poll.failed", "sign_in_required")
    assert "wakewhen apps login crm" in event["data"]["error"]["message"]
    log_in(world)
    world.advance(3600)
    assert set(people(monitor)) == {"ada"}


def test_the_next_sign_in_asks_for_the_scopes_that_the_app_wanted(world, app):
    log_in(world)
    app.refuse_with = (403, {"WWW-Authenticate": 'Bearer error="insufficient_scope", scope="deals"'})
    assert "more permissions" in world.monitor(ME).first["error"]["message"]
    app.refuse_with = None
    log_in(world)
    assert app.asked_scopes == [None, ["deals"]]


def test_the_browser_comes_back_to_the_console_or_to_a_loopback_port(world):
    assert approve(world, port=4711).startswith("http://127.0.0.1:4711/callback/crm/")
    callback = approve(world)
    reply = world.call("GET", callback.removeprefix("https://wakewhen.test"), key=None)
    place, _, query = reply.headers["Location"].partition("?")
    assert (place, parse_qs(query)) == ("https://wakewhen.test/console#/apps/crm/callback", {"url": [callback]})


def test_declining_is_explained(world):
    callback = approve(world).replace("code=", "error=access_denied&x=")
    error = world.refused(400, "POST", "/v1/apps/crm/login/finish", {"callbackUrl": callback})
    assert "access_denied" in error["message"]


def test_signing_out_revokes_the_tokens(world, app):
    log_in(world)
    assert not world.ok("DELETE", "/v1/apps/crm/credential")["signedIn"]
    assert (app.refresh, world.monitor(ME).first["error"]["code"]) == ({}, "sign_in_required")


def test_removing_an_app_forgets_its_tokens(world, app):
    log_in(world)
    world.ok("DELETE", "/v1/apps/crm")
    assert not world.ok("PUT", "/v1/apps/crm", {"url": app.url})["signedIn"]
    assert world.monitor(ME).first["error"]["code"] == "sign_in_required"


def test_tokens_do_not_follow_an_app_to_another_url(world):
    log_in(world)
    with OAuthApp() as other:
        assert not world.ok("PUT", "/v1/apps/crm", {"url": other.url})["signedIn"]
        assert world.monitor(ME).first["error"]["code"] == "sign_in_required"
        assert other.reuses == 0


def test_an_app_without_registration_takes_a_client_that_an_admin_gives(world):
    with OAuthApp(registration=False) as app:
        world.ok("PUT", "/v1/apps/crm", {"url": app.url})
        message = world.refused(400, "POST", "/v1/apps/crm/login", {})["message"]
        (redirect_uri,) = [word.rstrip(",") for word in message.split() if "/callback/" in word]
        app.clients["ours"] = OAuthClientInformationFull(
            client_id="ours",
            client_secret="planted-secret",
            redirect_uris=[redirect_uri],
            token_endpoint_auth_method="client_secret_post",
        )
        client = {"issuer": app.issuer, "clientId": "ours", "clientSecret": "planted-secret"}
        assert "planted" not in str(world.ok("PUT", "/v1/apps/crm", {"url": app.url, "oauthClient": client}))
        log_in(world)
        app.access.clear()
        assert people(world.monitor(ME)) == ["ada"]


def test_discovery_keeps_the_address_rule(make_world, site):
    """Only the name localhost is allowed here, and the app's metadata names the same site by its address."""
    world, url = make_world(allow_hosts="localhost"), site.url("/mcp").replace("127.0.0.1", "localhost")
    metadata = {"resource": url, "authorization_servers": [site.url("")]}
    site.serve("/.well-known/oauth-protected-resource/mcp", json.dumps(metadata))
    world.ok("PUT", "/v1/apps/crm", {"url": url})
    assert "WAKEWHEN_ALLOW_HOSTS" in world.refused(400, "POST", "/v1/apps/crm/login", {})["message"]
    assert {request.headers["Host"].partition(":")[0] for request in site.requests} == {"localhost"}


def test_tokens_are_in_no_log_reply_event_or_file(world, app, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    shown = [log_in(world)]
    monitor = world.monitor("const me = tools.crm.me(); console.log(me); state.me = me; emit(me)")
    app.access.clear()
    shown += [monitor.first, monitor.do("check"), monitor.news()]
    assert shown[-1][-1]["data"] == {"person": "ada", "token": "[redacted]"}
    shown += [world.ok("GET", f"/v1/{path}") for path in ("tools", "apps", "audit", "watches")]
    # The test's own browser and app log too.
    logged = [each.getMessage() for each in caplog.records if not each.name.startswith(("httpcore", "mcp.server"))]
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("world.db*"))
    assert len(app.issued) == 5
    assert "planted" not in f"{shown} {logged} {stored}"
