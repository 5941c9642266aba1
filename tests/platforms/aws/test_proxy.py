"""From API Gateway's events to links and ASGI calls."""

import base64
import json

import pytest

from tests.platforms.aws.account import HOST, Account, proxy_event
from wakewhen.platforms.aws.gateway.proxy import Bridge, scope_of

MONITOR = {"name": "hello", "script": "emit(1)"}


BASE_PATHS = ["", "/wake", "/v1", "/a/m", "/mcp-prod", "/console"]


@pytest.mark.parametrize(("in_path", "in_context"), [("", "/prod"), *zip(BASE_PATHS, BASE_PATHS, strict=True)])
def test_links_keep_what_stands_before_the_route(account, in_path, in_context):
    def request(method, path, body=None):
        function, event = proxy_event(method, path, body, {"Authorization": f"Bearer {account.key}"})
        event |= {"path": in_path + path, "requestContext": {"path": in_context + path}}
        return account.invoke(function, event)["body"]

    watch = json.loads(request("POST", "/v1/monitors", json.dumps(MONITOR)))
    assert watch["url"] == f"https://{HOST}{in_context}/m/{watch['monitor']}"
    assert watch["url"] in request("GET", f"/m/{watch['monitor']}/help")


@pytest.mark.parametrize("base", BASE_PATHS[1:])
@pytest.mark.parametrize("slash", ["", "/"])
def test_the_root_of_a_base_path_leads_to_the_console(account, base, slash):
    event = proxy_event("GET", "/")[1]
    reply = account.invoke("api", event | {"path": base + slash, "requestContext": {"path": base + slash}})
    assert reply["statusCode"] == 302
    assert f"https://{HOST}{base}/console" in json.dumps(reply)


@pytest.mark.parametrize("base", BASE_PATHS)
def test_a_base_path_that_resembles_the_route_is_told_apart_from_it(base):
    event = proxy_event("POST", "/mcp")[1] | {"path": f"{base}/mcp", "requestContext": {"path": f"{base}/mcp"}}
    assert (scope_of(event)["root_path"], scope_of(event)["path"]) == (base, "/mcp")


@pytest.mark.parametrize("ref", ["a%2Fb", "a/b"], ids=["encoded", "decoded"])
def test_a_name_with_a_slash_stays_encoded(ref):
    event = proxy_event("GET", "/v1/watches/a%2Fb/events")[1]
    event |= {"path": f"/wake{event['path']}", "pathParameters": {"ref": ref}}
    assert scope_of(event)["raw_path"] == b"/v1/watches/a%2Fb/events"


def test_the_public_url_overrides_the_request():
    with Account(PublicUrl="https://wake.example") as account:
        assert account.call("POST", "/v1/monitors", MONITOR)["url"].startswith("https://wake.example/m/")


@pytest.mark.parametrize("encoded", [False, True])
def test_an_app_sees_the_request_as_it_was_sent(encoded):
    async def echo(scope, receive, send):
        await send({"type": "http.response.start", "status": 201, "headers": [(b"vary", b"a"), (b"vary", b"b")]})
        for part in (scope["path"].encode(), b"?", scope["query_string"], (await receive())["body"]):
            await send({"type": "http.response.body", "body": part, "more_body": True})
        await send({"type": "http.response.body"})
        assert (await receive())["type"] == "http.disconnect"

    body = base64.b64encode(" 89 €".encode()).decode() if encoded else " 89 €"
    event = proxy_event("POST", "/m/a%20b?q=1&q=%26", body)[1] | {"isBase64Encoded": encoded}
    assert Bridge(echo)(event, None) == {
        "statusCode": 201,
        "multiValueHeaders": {"vary": ["a", "b"]},
        "body": "/m/a b?q=1&q=%26 89 €",
        "isBase64Encoded": False,
    }
