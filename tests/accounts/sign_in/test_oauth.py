"""MCP clients signing in to the service by OAuth."""

import asyncio
import base64
import hashlib
import json
import logging
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest
from mcp import Client
from mcp.client.oauth import InMemoryOAuthStore, OAuthApp
from mcp.client.streamable_http import streamable_http_client

from wakewhen.cli.service.discovery import discovery_problem
from wakewhen.content.page import Page
from wakewhen.model.limits import DAY, HOUR, MINUTE

ISSUER = "https://wakewhen.test"
CALLBACK = "https://chat.example/callback"
VERIFIER = "v" * 43
CHALLENGE = base64.urlsafe_b64encode(hashlib.sha256(VERIFIER.encode()).digest()).decode().rstrip("=")
DOCUMENT = "https://tools.example/client.json"


@pytest.fixture
def world(make_world, request):
    return make_world(getattr(request, "param", "sqlite"), public_url=ISSUER)


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


class OAuthClient:
    """A client that makes each request by hand."""

    def __init__(self, world, client_id=None, redirect_uri=CALLBACK, **metadata):
        self.world, self.redirect_uri = world, redirect_uri
        metadata = {"client_name": "Chat", "redirect_uris": [redirect_uri], **metadata}
        known = {"client_id": client_id} if client_id else world.ok("POST", "/register", metadata, key=None)
        self.identity = {name: known[name] for name in ("client_id", "client_secret") if known.get(name)}

    def authorize(self, **changes):
        query = {
            "client_id": self.identity["client_id"],
            "redirect_uri": self.redirect_uri,
            "response_type": "code",
            "code_challenge": CHALLENGE,
            "state": "a b&c",
            "resource": f"{ISSUER}/mcp",
        }
        return self.world.call("GET", "/authorize", key=None, params={**query, **changes})

    def request(self, **changes):
        """Ask for access, and return the API's path for the request."""
        place, _, request = self.authorize(**changes).headers["Location"].rpartition("/")
        assert place == f"{ISSUER}/console#/authorize"
        return f"/v1/authorizations/{request}"

    def code(self, key=..., **changes):
        return query_of(self.world.ok("POST", f"{self.request(**changes)}/approve", key=key)["redirectUrl"])["code"]

    def post(self, path, **form):
        return self.world.call("POST", path, key=None, data={**self.identity, **form})

    def exchange(self, code, **changes):
        form = {"code": code, "code_verifier": VERIFIER, "redirect_uri": self.redirect_uri, **changes}
        return self.post("/token", grant_type="authorization_code", **form).json()

    def sign_in(self, key=..., **changes):
        return self.exchange(self.code(key, **changes))

    def refresh(self, tokens, **more):
        return self.post("/token", grant_type="refresh_token", refresh_token=tokens["refresh_token"], **more).json()


def test_the_official_python_client_signs_in_and_starts_a_watch(served, site):
    async def approve(auth, challenge):
        asked = await auth.start_authorization(challenge)
        async with httpx2.AsyncClient(trust_env=False) as browser:
            request = (await browser.get(asked.url)).headers["Location"].rpartition("/")[2]
        await auth.finish_authorization(
            served.call("POST", f"/v1/authorizations/{request}/approve").json()["redirectUrl"]
        )

    async def start():
        app = OAuthApp(
            "My Agent",
            store=InMemoryOAuthStore(),
            redirect_uri="http://127.0.0.1:4711/{issuer_hash}",
            authorization_handler=approve,
            http_client_factory=lambda: httpx2.AsyncClient(trust_env=False),
        )
        url = f"{served.url}/mcp"
        http = httpx2.AsyncClient(auth=app.auth(url, user_id="me"), trust_env=False, timeout=60)
        async with http, Client(streamable_http_client(url, http_client=http)) as client:
            return (await client.call_tool("monitor_start", {"name": "m", "script": "1"})).structured_content

    assert served.call("GET", f"/v1/watches/{asyncio.run(start())['ref']}").json()["status"] == "active"
    assert [grant["app"] for grant in served.call("GET", "/v1/grants").json()["grants"]] == ["my-agent"]
    assert "wka_" not in served.output()


def test_discovery_is_checked_for_doctor(served):
    assert discovery_problem(served.url) is None
    assert "no base path" in discovery_problem(f"{served.url}/prod")


def test_a_client_without_a_token_is_led_to_the_metadata(world):
    challenge = world.call("POST", "/mcp", {}, key=None).headers["WWW-Authenticate"]
    resource = world.ok("GET", challenge.split('"')[1].removeprefix(ISSUER), key=None)
    assert (resource["resource"], resource["authorization_servers"]) == (f"{ISSUER}/mcp", [ISSUER])
    server = world.ok("GET", "/.well-known/oauth-authorization-server", key=None)
    assert (server["issuer"], server["code_challenge_methods_supported"]) == (ISSUER, ["S256"])
    assert server["client_id_metadata_document_supported"]


def test_oauth_over_plain_http_says_what_it_needs(make_world):
    error = make_world().refused(400, "GET", "/.well-known/oauth-authorization-server", key=None)
    assert "WAKEWHEN_PUBLIC_URL" in error["message"]


def test_the_person_is_shown_the_client_and_answers_once(world):
    request = OAuthClient(world, client_name="Chat\u202e").request()
    shown = world.ok("GET", request)
    assert (shown["client"]["name"], shown["app"], shown["redirectUri"]) == ("Chat", "chat.example", CALLBACK)
    world.refused(401, "POST", f"{request}/approve", key=None)
    denied = world.ok("POST", f"{request}/deny")["redirectUrl"]
    assert query_of(denied) == {"error": "access_denied", "state": "a b&c", "iss": ISSUER}
    world.refused(404, "POST", f"{request}/approve")


def test_a_grant_is_a_member_under_the_whole_policy_chain(world):
    client = OAuthClient(world)
    token = client.sign_in(world.key("boss", role="admin", allow=["tool.web_poll"]))["access_token"]
    key = world.ok("GET", "/v1/whoami", key=token)["key"]
    assert (key["user"], key["role"], key["app"], key["allow"]) == ("boss", "member", "chat.example", ["tool.web_poll"])
    world.refused(403, "POST", f"{client.request()}/approve", key=token)
    world.refused(403, "POST", "/v1/sign-in-links", key=token)
    watch = world.watch(key=token)
    world.ok("PUT", "/v1/policies/app/chat.example", {"allow": []})
    assert watch.peek()["reason"] == "access revoked"


@pytest.mark.parametrize("world", ["sqlite", "dynamo"], indirect=True)
def test_refreshing_keeps_the_grant_and_its_watches(world):
    client = OAuthClient(world)
    first = client.sign_in(scope="anything")
    watch = world.watch(key=first["access_token"])
    world.now += HOUR + 2
    world.refused(401, "GET", watch.path, key=first["access_token"])
    world.refused(401, "GET", watch.path, key=first["refresh_token"])
    second, repeated = client.refresh(first, scope="anything"), client.refresh(first)
    for tokens in (second, repeated):
        assert world.ok("GET", watch.path, key=tokens["access_token"])["status"] == "active"
    world.now += 80 * DAY
    third = client.refresh(second)
    assert len(world.ok("GET", "/v1/grants")["grants"]) == 1
    world.now += 91 * DAY
    assert (client.refresh(third)["error"], world.ok("GET", "/v1/grants")["grants"]) == ("invalid_grant", [])


def test_a_refresh_token_used_again_later_ends_the_tokens_but_not_the_watches(world):
    client = OAuthClient(world)
    first = client.sign_in()
    second = client.refresh(first)
    watch = world.watch(key=second["access_token"])
    world.now += 2 * MINUTE
    assert [client.refresh(tokens)["error"] for tokens in (first, second)] == ["invalid_grant"] * 2
    world.refused(401, "GET", watch.path, key=second["access_token"])
    assert world.ok("GET", watch.path, key=client.sign_in()["access_token"])["status"] == "active"


@pytest.mark.parametrize("way", ["grants", "keys", "approving key", "client"])
def test_revoking_a_grant_ends_its_tokens_and_watches(world, way):
    client, dev = OAuthClient(world), world.ok("POST", "/v1/keys", {"user": "dev"})
    tokens = client.sign_in(dev["key"])
    watch = world.watch(key=tokens["access_token"])
    (grant,) = world.ok("GET", "/v1/grants", key=dev["key"])["grants"]
    assert grant in world.ok("GET", "/v1/keys")["keys"]
    world.refused(409, "POST", f"/v1/keys/{grant['id']}/rotate")
    world.refused(404, "DELETE", f"/v1/grants/{grant['id']}", key=world.key("ops"))
    if way == "client":
        client.post("/revoke", token=tokens["refresh_token"])
    else:
        path = f"/v1/keys/{dev['id']}" if way == "approving key" else f"/v1/{way}/{grant['id']}"
        key = dev["key"] if way == "grants" else ...
        assert [each["ref"] for each in world.ok("DELETE", f"{path}?dryRun=true", key=key)["ends"]] == [watch.ref]
        world.ok("DELETE", path, key=key)
    world.refused(401, "GET", "/v1/whoami", key=tokens["access_token"])
    assert (client.refresh(tokens)["error"], watch.peek()["reason"]) == ("invalid_grant", "access revoked")
    assert world.ok("GET", "/v1/grants")["grants"] == []


def test_a_code_needs_its_verifier_and_its_client_and_works_once_and_briefly(world):
    client = OAuthClient(world)
    code, late = client.code(), client.code()
    assert client.exchange(code, code_verifier="w" * 43)["error"] == "invalid_grant"
    assert client.exchange(code, client_secret="wrong")["error"] == "invalid_client"
    assert OAuthClient(world).exchange(code)["error"] == "invalid_grant"
    assert "access_token" in client.exchange(code)
    assert client.exchange(code)["error"] == "invalid_grant"
    world.now += 6 * MINUTE
    assert client.exchange(late)["error"] == "invalid_grant"


@pytest.mark.parametrize("uri", ["javascript:alert(1)", "data:,x", "http://chat.example/", "https://chat.example/#a"])
def test_an_unsafe_redirect_uri_cannot_be_registered(world, uri):
    reply = world.call("POST", "/register", {"redirect_uris": [uri]}, key=None)
    assert (reply.status_code, reply.json()["error"]) == (400, "invalid_redirect_uri")


def test_a_request_is_refused_for_another_redirect_uri_or_resource(world):
    client = OAuthClient(world)
    assert client.authorize(redirect_uri="https://other.example/").status_code == 400
    for change, error in [
        ({"resource": "https://other.example/mcp"}, "invalid_target"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
    ]:
        answer = query_of(client.authorize(**change).headers["Location"])
        assert (answer["error"], answer["iss"]) == (error, ISSUER)


def test_a_desktop_client_may_use_any_port_but_cannot_name_itself_after_a_host(world):
    client = OAuthClient(world, redirect_uri="http://localhost/callback", client_name="chat.example")
    client.redirect_uri = "http://localhost:53682/callback"
    assert world.ok("GET", "/v1/whoami", key=client.sign_in()["access_token"])["key"]["app"] == "chat-example"
    assert client.authorize(redirect_uri="http://localhost:53682/other").status_code == 400


def publish(world, monkeypatch, url=DOCUMENT, **fields):
    document = {"client_id": DOCUMENT, "client_name": "Tools", "redirect_uris": [CALLBACK], **fields}
    page = Page(url, 200, "application/json", json.dumps(document).encode())
    monkeypatch.setattr(world.service.oauth_clients.web, "fetch", lambda _: page)


def test_a_client_can_be_known_by_a_document_that_only_new_requests_need(world, monkeypatch):
    publish(world, monkeypatch)
    client = OAuthClient(world, DOCUMENT)
    tokens = client.sign_in()
    publish(world, monkeypatch, url="https://tools.example/moved")
    world.now += 30 * DAY
    assert client.authorize().status_code == 400
    key = world.ok("GET", "/v1/whoami", key=client.refresh(tokens)["access_token"])["key"]
    assert (key["app"], key["client"]["publishedBy"]) == ("tools.example", "tools.example")


@pytest.mark.parametrize(
    "flaw",
    [
        {"client_id": "https://other.example/client.json"},
        {"url": "https://other.example/client.json"},
        {"redirect_uris": "none"},
        {"client_name": "x" * 9000},
        {"token_endpoint_auth_method": "client_secret_post"},
    ],
)
def test_a_flawed_metadata_document_is_explained(world, monkeypatch, caplog, flaw):
    publish(world, monkeypatch, **flaw)
    reply = OAuthClient(world, DOCUMENT).authorize()
    assert (reply.status_code, "metadata document" in reply.text, "Traceback" in caplog.text) == (400, True, False)


def test_registrations_are_limited_in_size_and_rate(world, monkeypatch):
    monkeypatch.setattr("wakewhen.accounts.sign_in.clients.PER_MINUTE", 1)
    metadata = {"redirect_uris": [CALLBACK]}
    sent = [{**metadata, "client_name": "x" * 9000}, metadata, metadata]
    assert [world.call("POST", "/register", each, key=None).status_code for each in sent] == [400, 201, 429]


def test_no_secret_is_logged_or_stored(world, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    client = OAuthClient(world)
    code = client.code()
    tokens = client.exchange(code)
    renewed = client.refresh(tokens)
    kept = [caplog.text, world.ok("GET", "/v1/audit"), world.ok("GET", "/v1/keys")]
    kept += [file.read_bytes() for file in tmp_path.glob("world.db*")]
    planted = [each[name] for each in (tokens, renewed) for name in ("access_token", "refresh_token")]
    assert not [secret for secret in (*planted, code, client.identity["client_secret"]) if secret in str(kept)]
