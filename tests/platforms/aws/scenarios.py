"""Uses of the API that cross several functions and roles. They run on moto, and again on the deployed stack.

`api` has `call` for JSON and `browse` for a request without a key. `until` lets the stack work until a look succeeds.
"""

import base64
import hashlib
import hmac
import json
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import httpx2

from tests.accounts.apps.oauth_app import OAuthApp
from tests.app_server import AppServer
from tests.subscriber import rpc

SECRET = "a secret that is long enough"
PRICE = {"id": "price", "type": "selector_text", "selector": "p"}


def watch_price(api, url, condition, **more):
    body = {"url": url, "conditions": [PRICE | condition], "intervalSeconds": 3600, "ttlSeconds": 7200}
    return api.call("POST", "/v1/watches", body | more)


def watch_json(api, path, value, **source):
    condition = {"id": "value", "type": "json_path", "path": path, "op": "eq", "value": value}
    body = {"conditions": [condition], "intervalSeconds": 3600, "ttlSeconds": 7200}
    return api.call("POST", "/v1/watches", body | source)


def mcp_result(api, method, **params):
    body, headers = rpc(method, **params)
    reply = api.call("POST", "/mcp", body, **headers, **{"Content-Type": "application/json"})
    assert "result" in reply, reply
    return reply["result"]


def read_events_by_key(api, site, until):
    watch = watch_price(api, site.serve("/by-key", "<p>89</p>"), {"op": "lt", "value": 100}, name="desk lamp")
    event_id = f"{watch['ref']}:1"
    until(lambda: event_id in [event["id"] for event in api.call("GET", "/v1/inbox?timeout=1")["events"]])
    for name in (watch["ref"], quote("desk lamp", safe="")):
        assert [event["id"] for event in api.call("GET", f"/v1/watches/{name}/events")["events"]] == [event_id]
    assert [event["id"] for event in api.call("POST", "/v1/wait", {"after": {watch["ref"]: 0}})["events"]] == [event_id]


def edit_a_watch_and_read_its_history(api, site, until):
    watch = watch_price(api, site.serve("/edited", "<p>129</p>"), {"op": "lt", "value": 50})
    path = f"/v1/watches/{watch['ref']}"
    site.serve("/edited", "<p>99</p>")
    assert not api.call("POST", f"{path}/check")["fired"]
    assert [row["values"] for row in api.call("GET", f"{path}/history")["readings"]] == [{"price": 129}, {"price": 99}]
    api.call("PATCH", path, {"conditions": [PRICE | {"op": "lt", "value": 100}]})
    until(lambda: api.call("GET", f"{path}/events?timeout=1")["events"])


def tell_a_chat(api, site, until):
    api.call("PUT", "/v1/destinations/team", {"url": site.serve("/chat"), "type": "ntfy"})
    watch_price(api, site.serve("/told", "<p>89</p>"), {"op": "lt", "value": 100}, name="Lamp", notify=["team"])
    until(lambda: any(request.path == "/chat" and request.body.startswith(b"Lamp: ") for request in site.requests))


def post_to_a_channel(api, site, until):
    channel = api.call("POST", "/v1/channels", {"name": "builds", "signature": {"type": "github", "secret": SECRET}})
    post = {"build": "failed"}
    signature = hmac.new(SECRET.encode(), json.dumps(post).encode(), "sha256").hexdigest()
    headers = {
        "X-Hub-Signature-256": f"sha256={signature}",
        "X-GitHub-Delivery": "1",
        "Content-Type": "application/json",
    }
    path = f"/c/{channel['postUrl'].rpartition('/')[2]}"
    assert [api.call("POST", path, post, **headers)["duplicate"] for _ in range(2)] == [False, True]
    until(lambda: api.call("GET", f"/v1/watches/{channel['ref']}/events")["events"][0]["data"] == post)


def sign_in_by_oauth(api, site, until):
    redirect, verifier = "http://127.0.0.1:1/callback", "v" * 50
    metadata = json.loads(api.browse("GET", "/.well-known/oauth-authorization-server")[1])
    assert metadata["token_endpoint"].endswith("/token")
    client = {"client_name": "agent", "redirect_uris": [redirect], "token_endpoint_auth_method": "none"}
    client_id = json.loads(api.browse("POST", "/register", json.dumps(client), "application/json")[1])["client_id"]
    asked = {"client_id": client_id, "redirect_uri": redirect}
    challenge = base64.urlsafe_b64encode(hashlib.sha256(verifier.encode()).digest()).decode().rstrip("=")
    query = asked | {"response_type": "code", "code_challenge": challenge, "code_challenge_method": "S256"}
    consent_page = api.browse("GET", f"/authorize?{urlencode(query)}")[0]
    answer = api.call("POST", f"/v1/authorizations/{consent_page.rpartition('/')[2]}/approve")
    code = dict(parse_qsl(urlsplit(answer["redirectUrl"]).query))["code"]
    form = urlencode(asked | {"grant_type": "authorization_code", "code": code, "code_verifier": verifier})
    token = json.loads(api.browse("POST", "/token", form, "application/x-www-form-urlencoded")[1])["access_token"]
    assert "cursor" in api.call("GET", "/v1/inbox?timeout=0", Authorization=f"Bearer {token}")


def poll_for_mcp_events(api, site, until):
    cursor = mcp_result(api, "events/poll", cursor=None)["cursor"]
    watch = watch_price(api, site.serve("/polled", "<p>89</p>"), {"op": "lt", "value": 100})

    def polled():
        return [event["eventId"] for event in mcp_result(api, "events/poll", cursor=cursor)["events"]]

    until(lambda: f"{watch['ref']}:1" in polled())


def watch_a_graphql_query(api, site, until):
    def serve(state):
        return site.serve("/graphql", json.dumps({"data": {"pull": {"state": state}}}), type="application/json")

    query = {"query": "query($n: Int!) { pull(number: $n) { state } }", "variables": {"n": 42}}
    watch = watch_json(api, "data.pull.state", "MERGED", url=serve("OPEN"), graphql=query)
    assert not watch["firstCheck"]["fired"]
    serve("MERGED")
    assert api.call("POST", f"/v1/watches/{watch['ref']}/check")["fired"]
    assert [json.loads(request.body) for request in site.requests if request.path == "/graphql"] == [query] * 2


def watch_a_tool(api, site, until):
    with AppServer() as app:
        app.value = {"build": "running"}
        api.call("PUT", "/v1/apps/builds", {"url": app.url})
        watch = watch_json(api, "build", "done", tool={"name": "builds.read"})
        assert not watch["firstCheck"]["fired"]
        app.value = {"build": "done"}
        assert api.call("POST", f"/v1/watches/{watch['ref']}/check")["fired"]


def sign_in_to_an_app_and_refresh_its_token(api, site, until):
    with OAuthApp() as app:
        api.call("PUT", "/v1/apps/crm", {"url": app.url})
        consent_page = api.call("POST", "/v1/apps/crm/login", {"port": None})["url"]
        callback = httpx2.get(consent_page, trust_env=False).headers["Location"]
        api.call("POST", "/v1/apps/crm/login/finish", {"callbackUrl": callback})
        app.access.clear()
        monitor = api.call(
            "POST", "/v1/monitors", {"name": "me", "script": "emit(tools.crm.me().person); stop('done')"}
        )
        assert (monitor["firstCheck"]["error"], app.refreshes) == (None, 1)
    assert [event["data"] for event in api.call("GET", f"/v1/watches/{monitor['ref']}/events")["events"]] == ["ada"]


SCENARIOS = [
    read_events_by_key,
    edit_a_watch_and_read_its_history,
    tell_a_chat,
    post_to_a_channel,
    sign_in_by_oauth,
    poll_for_mcp_events,
    watch_a_graphql_query,
    watch_a_tool,
    sign_in_to_an_app_and_refresh_its_token,
]
