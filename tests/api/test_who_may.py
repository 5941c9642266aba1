"""Every route in the OpenAPI document, tried by everyone. A route without a row here fails the suite."""

import pytest

from wakewhen.api.routes import create_api

CALLERS = ("nobody", "other organisation", "other member", "owner", "admin")
OPEN = (200, 200, 200, 200, 200)
ANY_KEY = (401, 200, 200, 200, 200)
CREATES = (401, 201, 201, 201, 201)
OWNER = (401, 404, 404, 200, 404)
ADMINS = (401, 200, 403, 403, 200)
OUR_ADMINS = (401, 404, 403, 403, 200)
OUR_MEMBERS = (401, 404, 200, 200, 200)
NOT_THERE = (401, 404, 404, 404, 404)

TOKEN = {"type": "bearer", "token": "some-token"}
ALLOW = {"allow": ["*"]}
SCRIPT = {"name": "m", "script": "1"}

# The other organisation's key is an admin's, and the watch, credential and key belong to the member called owner.
ROWS = {
    "POST /v1/watches": (CREATES, lambda world, _: world.page_body()),
    "POST /v1/monitors": (CREATES, SCRIPT),
    "POST /v1/channels": (CREATES, {"name": "c"}),
    "POST /c/{secret}": ((404,) * 5, {"note": "a watch's own secret opens no channel"}),
    "POST /v1/preview": (ANY_KEY, SCRIPT),
    "GET /v1/watches": (ANY_KEY, None),
    "GET /v1/watches/{ref}": (OUR_MEMBERS, None),
    "GET /v1/watches/{ref}/events": (OWNER, None),
    "GET /v1/watches/{ref}/history": (OWNER, None),
    "GET /v1/conditions": (ANY_KEY, None),
    "PATCH /v1/watches/{ref}": (OWNER, {"note": "edited"}),
    "PUT /v1/destinations/{name}": (ANY_KEY, lambda world, _: {"url": world.site.url("/chat"), "type": "slack"}),
    "GET /v1/destinations": (ANY_KEY, None),
    "DELETE /v1/destinations/{name}": (NOT_THERE, None),
    "GET /v1/inbox": (ANY_KEY, None),
    "DELETE /v1/watches/{ref}": (OUR_MEMBERS, None),
    "POST /v1/watches/{ref}/check": (OWNER, None),
    "POST /v1/watches/{ref}/pause": (OWNER, None),
    "POST /v1/watches/{ref}/resume": (OWNER, None),
    "POST /v1/watches/{ref}/renew": (OWNER, {"ttlSeconds": 60}),
    "POST /v1/watches/{ref}/rotate": (OWNER, None),
    "GET /v1/whoami": (ANY_KEY, None),
    "PUT /v1/org": (ADMINS, {"allowMonitorWrites": True}),
    "POST /v1/keys": ((401, 201, 403, 403, 201), {"user": "new"}),
    "GET /v1/keys": (ADMINS, None),
    "POST /v1/keys/{id}/rotate": (OUR_ADMINS, None),
    "DELETE /v1/keys/{id}": (OUR_ADMINS, None),
    "GET /v1/policies": (ADMINS, None),
    "PUT /v1/policies/org": (ADMINS, ALLOW),
    "DELETE /v1/policies/org": (ADMINS, None),
    "PUT /v1/policies/user/{name}": (ADMINS, ALLOW),
    "DELETE /v1/policies/user/{name}": (ADMINS, None),
    "PUT /v1/policies/app/{name}": (ADMINS, ALLOW),
    "DELETE /v1/policies/app/{name}": (ADMINS, None),
    "GET /v1/audit": (ADMINS, None),
    "POST /v1/credentials": (CREATES, {"name": "n", "urlPrefix": "https://a.example/", **TOKEN}),
    "GET /v1/credentials": (ANY_KEY, None),
    "PUT /v1/credentials/{urn}": (OWNER, TOKEN),
    "DELETE /v1/credentials/{urn}": ((401, 404, 404, 200, 200), None),
    "GET /v1/apps": (ANY_KEY, None),
    "PUT /v1/apps/{name}": (ADMINS, lambda world, _: {"url": world.site.url("/mcp")}),
    "DELETE /v1/apps/{name}": (OUR_ADMINS, None),
    "PUT /v1/apps/{name}/credential": ((401, 404, 400, 200, 400), lambda _, names: {"urn": names["urn"]}),
    "DELETE /v1/apps/{name}/credential": (OUR_MEMBERS, None),
    "PUT /v1/apps/{name}/read-only-tools": (OUR_ADMINS, {"readOnlyTools": ["read"]}),
    "POST /v1/apps/{name}/login": ((401, 404, 400, 400, 400), {}),
    "POST /v1/apps/{name}/login/finish": ((401, 404, 400, 400, 400), {"callbackUrl": "http://127.0.0.1/callback"}),
    "POST /v1/sign-in-links": (CREATES, None),
    "POST /v1/sessions": ((401,) * 5, {"code": "wkc_none"}),
    "GET /v1/authorizations/{request}": (NOT_THERE, None),
    "POST /v1/authorizations/{request}/approve": (NOT_THERE, None),
    "POST /v1/authorizations/{request}/deny": (NOT_THERE, None),
    "GET /v1/grants": (ANY_KEY, None),
    "DELETE /v1/grants/{grant}": (NOT_THERE, None),
    "GET /v1/tools": (ANY_KEY, None),
    "POST /mcp": (ANY_KEY, {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}),
    "GET /m/{secret}": (OPEN, None),
    "GET /m/{secret}/stream": (OPEN, None),
    "GET /m/{secret}/help": (OPEN, None),
    "POST /v1/wait": (OPEN, lambda _, names: {"after": {names["secret"]: 0}}),
    "GET /console": (OPEN, None),
    "GET /openapi.json": (OPEN, None),
    "GET /healthz": (OPEN, None),
}


def test_every_route_has_a_row(world):
    paths = world.ok("GET", "/openapi.json")["paths"]
    assert {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods} == set(ROWS)


@pytest.mark.parametrize("route", ROWS)
def test_each_caller_gets_what_is_theirs(world, route):
    (method, path), (expected, body) = route.split(), ROWS[route]
    outsider = world.service.organisations.create("other", admin="owner")["key"]
    statuses = []
    for caller in CALLERS:
        owner = world.ok("POST", "/v1/keys", {"user": "owner"})
        credential = {"name": "private-name", "urlPrefix": world.site.url("/"), **TOKEN}
        world.ok("PUT", "/v1/apps/tracker", {"url": world.site.url("/mcp")})
        ended = world.watch({"type": "text_contains", "value": "yet"}, firePolicy="once", key=owner["key"])
        names = {
            "ref": world.watch(key=owner["key"]).ref,
            "secret": ended.secret,
            "urn": world.ok("POST", "/v1/credentials", credential, key=owner["key"])["urn"],
            "id": owner["id"],
            "name": "tracker",
            "request": "wkq_none",
            "grant": "k-none",
        }
        keys = (None, outsider, world.key("colleague"), owner["key"], world.admin)
        sent = body(world, names) if callable(body) else body
        accept = {"Accept": "application/json, text/event-stream"}
        address = path.format(**names) + ("?timeout=0" if path.endswith("/events") else "")
        reply = world.call(method, address, sent, key=keys[CALLERS.index(caller)], headers=accept)
        statuses.append(reply.status_code)
        if caller == "other organisation" and expected != OPEN:
            assert not [name for name in ("ref", "urn", "id") if names[name] in reply.text]
    assert tuple(statuses) == expected


def test_a_key_is_checked_before_the_input(world):
    for header in ("", "Bearer", "Bearer wrong", f"Basic {world.admin}"):
        reply = world.call("POST", "/v1/watches", key=None, headers={"Authorization": header}, content=b"{")
        assert (reply.status_code, reply.json()["error"]["code"]) == (401, "unauthenticated")


def test_an_unknown_route_or_method_is_a_refusal_like_any_other(world):
    assert world.refused(404, "GET", "/v1/nothing")["code"] == "not_found"
    assert world.call("PATCH", "/v1/watches").headers["Allow"] == "POST, GET"


def test_a_new_route_needs_a_key_unless_it_says_otherwise(world):
    api = create_api(world.service)
    api.get("/v1/new")(lambda context: context.caller.key.role)
    event = {"httpMethod": "GET", "path": "/v1/new", "queryStringParameters": {}}
    assert api.resolve({**event, "headers": {"host": "a.test"}}, None)["statusCode"] == 401
    keyed = api.resolve({**event, "headers": {"host": "a.test", "authorization": f"Bearer {world.admin}"}}, None)
    assert keyed["body"] == '"admin"'


def test_a_path_is_decoded_once(world):
    assert world.ok("PUT", "/v1/policies/user/a%41%40b", ALLOW)["name"] == "aA@b"
    world.refused(400, "PUT", "/v1/policies/user/a%2541", ALLOW)


def test_a_dry_run_that_is_not_understood_changes_nothing(world):
    watch, key = world.watch(), world.ok("POST", "/v1/keys", {"user": "dev"})
    world.refused(400, "DELETE", f"{watch.path}?dryRun=true")
    for query in ("dryRun", "dryRun=", "dryRun=yes", "dryrun=true", "dryrun"):
        world.refused(400, "DELETE", f"/v1/keys/{key['id']}?{query}")
    assert world.ok("GET", watch.path, key=key["key"])["status"] == "active"
