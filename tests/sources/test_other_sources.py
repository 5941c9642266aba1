"""Watches on a tool's result and on a GraphQL query."""

import json

import pytest

from tests import app_server
from tests.docs.examples import recipe
from tests.world import Handle
from wakewhen.model.limits import DAY


def start(world, body, key=...):
    return Handle(world, world.ok("POST", "/v1/watches", body, key=key), key)


@pytest.fixture
def app(world):
    with app_server.AppServer() as server:
        world.ok("PUT", "/v1/apps/tracker", {"url": server.url})
        yield server


def on_tool(world, name="tracker.read", **fields):
    body = recipe(world.site, "MCP tool")
    return body | {"tool": {**body["tool"], "name": name}, **fields}


@pytest.mark.parametrize("wrap", [dict, json.dumps, lambda value: {"result": json.dumps(value)}])
def test_a_tools_new_items_fire_however_it_wraps_its_json(world, app, wrap):
    app.value = wrap({"issues": [{"id": 1}]})
    watch = start(world, on_tool(world))
    world.advance(600)
    app.value = wrap({"issues": [{"id": 2}, {"id": 1}]})
    world.advance(600)
    (event,) = watch.news()
    assert (event["data"]["matched"][0]["added"], "pageUrl" in event["data"]) == ([{"id": 2}], False)
    assert app.calls[-1].arguments == {"label": "urgent"}
    assert (watch.summary()["source"], watch.summary()["toolsUsed"]) == ("tool", ["tracker.read"])
    assert world.ok("PATCH", watch.path, watch.summary()["definition"])["ok"]


def test_a_tool_watch_keeps_a_monitors_rules(world, app):
    app.value, key = {"issues": []}, world.key("dev")
    world.ok("PUT", "/v1/org", {"allowMonitorWrites": True})
    for name in ("tracker.write", "tracker.missing", "other.read"):
        assert world.refused(403, "POST", "/v1/watches", on_tool(world, name))["field"] == "tool.name"
    assert not app.calls
    world.refused(403, "POST", "/v1/watches", on_tool(world), key=world.key("pages", allow=["tool.web_poll"]))
    world.refused(400, "POST", "/v1/watches", on_tool(world, ttlSeconds=8 * DAY))

    watch = start(world, on_tool(world), key)
    world.refused(404, "GET", watch.path, key=world.key("other"))
    assert "tool.tracker.read" in [record["action"] for record in world.ok("GET", "/v1/audit")["records"]]
    world.ok("DELETE", "/v1/apps/tracker")
    assert watch.peek()["reason"] == "access revoked"


def test_a_tools_error_is_a_failed_check(world, app):
    body = on_tool(world) | {"tool": {"name": "tracker.fail", "arguments": {"message": "No such label"}}}
    error = world.ok("POST", "/v1/preview", body)["error"]
    assert (error["code"], "No such label" in error["message"]) == ("tool_error", True)


def on_query(world):
    return recipe(world.site, "GraphQL") | {"credentialsNodeUrn": None}


def answer(world, reply):
    world.site.serve("/code.example/graphql", json.dumps(reply), type="application/json")


@pytest.mark.parametrize("store", ["sqlite", "dynamo"])
def test_a_query_is_posted_and_its_data_is_read(make_world, store):
    world = make_world(store)
    answer(world, {"data": {"pullRequest": {"state": "OPEN"}}})
    watch = start(world, body := on_query(world))
    assert (world.site.requests[0].method, json.loads(world.site.requests[0].body)) == ("POST", body["graphql"])
    assert watch.summary()["definition"]["graphql"] == body["graphql"]
    answer(world, {"data": {"pullRequest": {"state": "MERGED"}}, "errors": [{"message": "A field is deprecated"}]})
    world.advance(120)
    assert watch.news()[0]["data"]["matched"][0]["value"] == "MERGED"


@pytest.mark.parametrize("data", [None, {"pullRequest": None}])
def test_errors_without_data_fail_the_check(world, data):
    answer(world, {"data": data, "errors": [{"message": "Bad credentials"}]})
    error = world.ok("POST", "/v1/preview", on_query(world))["error"]
    assert error == {"code": "graphql_error", "message": "The query failed: Bad credentials"}


@pytest.mark.parametrize(
    "query",
    [
        "mutation { a }",
        "# query\nmutation{a}",
        "query A { a } mutation B { b }",
        "subscription { a }",
        "{ a",
        "{a" * 4000,
    ],
)
def test_anything_but_one_query_is_refused_unsent(world, query):
    body = on_query(world) | {"graphql": {"query": query}}
    assert (world.refused(400, "POST", "/v1/watches", body)["field"], world.site.requests) == ("graphql.query", [])


def test_a_tool_watch_that_has_never_had_a_result_ends_with_its_app(world, app):
    watch = start(world, on_tool(world, "tracker.fail"))
    assert watch.first["error"]["code"] == "tool_error"
    world.ok("DELETE", "/v1/apps/tracker")
    assert watch.peek()["reason"] == "access revoked"


@pytest.mark.parametrize("status", [400, 404, 405])
def test_a_query_that_is_turned_down_gets_advice_that_suits_a_query(world, status):
    world.site.serve("/code.example/graphql", "No", status)
    error = world.ok("POST", "/v1/preview", on_query(world))["error"]
    assert (error["code"], "is a GraphQL endpoint" in error["message"]) == ("http_status", True)


def test_a_query_that_is_turned_down_with_a_reason_shows_it(world):
    world.site.serve("/code.example/graphql", '{"errors": [{"message": "No field \\"stat\\"."}]}', 400)
    error = world.ok("POST", "/v1/preview", on_query(world))["error"]
    assert error == {"code": "http_status", "message": 'The site answered HTTP 400. The query failed: No field "stat".'}


def test_a_source_without_an_http_status_refuses_a_status_condition(world, app):
    status = {"conditions": [{"id": "down", "type": "status", "op": "ne", "value": 200}]}
    watch = start(world, on_tool(world))
    for request in (
        ("POST", "/v1/watches", on_tool(world, **status)),
        ("PATCH", watch.path, status),
        ("POST", "/v1/channels", {"name": "posts", **status}),
        ("POST", "/v1/preview", {"sample": "a post", **status}),
    ):
        assert world.refused(400, *request)["field"] == "conditions[0].type"
