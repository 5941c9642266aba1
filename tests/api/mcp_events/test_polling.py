"""MCP Events: discovery, the rules that all requests share, and poll delivery."""

import asyncio

import jsonschema
import mcp_types as types
import pytest
from mcp import Method
from pydantic import RootModel

from tests.api.test_mcp import connected
from tests.subscriber import EVENT, FORBIDDEN, INVALID_PARAMS, NOT_FOUND, VERSION, Subscriber, rpc
from wakewhen.model.limits import DAY, HOUR

NAMED_METHODS = ["events/poll", "events/stream", "events/subscribe", "events/unsubscribe"]


def emitted(result):
    return [event["data"]["data"] for event in result["events"]]


def test_the_server_advertises_the_extension_and_one_event_type(client):
    capabilities = client.result("server/discover")["capabilities"]
    assert capabilities["extensions"]["io.modelcontextprotocol/events"] == capabilities["events"] == {}
    (listed,) = client.result("events/list")["events"]
    assert (listed["name"], set(listed["delivery"])) == (EVENT, {"poll", "push", "webhook"})
    jsonschema.validate({"jobId": "m-1a2b3c4d", "kind": "poll.failed", "run": "r"}, listed["inputSchema"])


def test_earlier_revisions_do_not_have_it(world):
    reply = world.call("POST", "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "events/list"})
    assert reply.json()["error"]["code"] == types.METHOD_NOT_FOUND


def test_every_kind_of_event_fits_the_payload_schema_and_has_our_id(world, client):
    (listed,) = client.result("events/list")["events"]
    page, cursor = world.watch(ttlSeconds=600, note="Buy it"), client.poll()["cursor"]
    page.sees("<p>News</p>")
    world.show("Down", status=500)
    world.advance(700)
    events = client.poll(cursor)["events"]
    assert [each["data"]["kind"] for each in events] == ["poll.triggered", "poll.failed", "poll.expired"]
    for event, ours in zip(events, page.peek()["events"], strict=True):
        jsonschema.validate(event["data"], {**listed["payloadSchema"], "additionalProperties": False})
        assert (event["eventId"], event["name"], event["timestamp"]) == (ours["id"], EVENT, ours["time"])
        assert event["data"]["note"] == "Buy it"


def test_outside_content_is_marked_and_cleaned(client):
    client.emit({"text": "a\U000e0041\x1b[2Jb", "none": None})
    payload = client.poll("0")["events"][0]["data"]
    assert next(iter(payload)) == "notice"
    assert "Untrusted outside content is in summary and data" in payload["notice"]
    assert (payload["data"], payload["note"]) == ({"text": "a[2Jb", "none": None}, None)


def test_a_null_or_absent_cursor_means_from_now_and_max_age_is_then_ignored(client):
    client.emit("old")
    first = client.poll(None, maxAgeMs=10**9)
    assert first == client.result("events/poll")
    assert (first["events"], first["truncated"], first["hasMore"]) == ([], False, False)
    client.emit("new")
    second = client.poll(first["cursor"])
    assert (emitted(second), emitted(client.poll(second["cursor"]))) == (["new"], [])
    assert second["nextPollMs"] >= 1000


@pytest.mark.parametrize("world", ["sqlite", "dynamo"], indirect=True)
def test_a_backlog_comes_in_batches_of_max_events(client):
    client.emit(*range(5))
    batches, result = [], {"cursor": "0", "hasMore": True}
    while result["hasMore"]:
        result = client.poll(result["cursor"], maxEvents=2)
        batches.append(emitted(result))
    assert batches == [[0, 1], [2, 3], [4]]


def test_arguments_narrow_the_events_and_the_cursor_still_advances(client):
    first, _ = client.emit("a"), client.emit("b", parentRunId="run-1")
    assert emitted(client.poll("0", arguments={"jobId": first.ref})) == ["a"]
    assert emitted(client.poll("0", arguments={"run": "run-1"})) == ["b"]
    nothing = client.poll("0", arguments={"kind": "poll.failed"})
    assert (nothing["events"], nothing["cursor"]) == ([], client.poll()["cursor"])


def test_max_age_skips_older_events_and_says_so(world, client):
    client.emit("old")
    world.now += HOUR
    young = client.emit("young")
    result = client.poll("0", maxAgeMs=60_000)
    assert (emitted(result), result["truncated"]) == (["young"], True)
    assert not client.poll("0", maxAgeMs=2 * HOUR * 1000)["truncated"]
    assert not client.poll("0", maxAgeMs=60_000, arguments={"jobId": young.ref})["truncated"]


def test_events_that_are_no_longer_kept_are_a_gap_and_not_an_error(world, client):
    client.emit("old")
    world.now += 31 * DAY
    client.emit("new")
    result = client.poll("0")
    assert (emitted(result), result["truncated"]) == (["new"], True)
    assert not client.poll(result["cursor"])["truncated"]


def test_a_cursor_from_the_future_is_reset(client):
    result = client.poll("99")
    assert (result["cursor"], result["truncated"]) == ("0", True)


@pytest.mark.parametrize(
    ("params", "named"),
    [
        ({"arguments": {"job": "m-1a2b3c4d"}}, "Did you mean jobId?"),
        ({"arguments": {"jobId": "lamp"}}, "arguments.jobId"),
        ({"arguments": {"kind": "fired"}}, "arguments.kind"),
        ({"arguments": []}, "arguments"),
        ({"cursor": "abc"}, "cursor"),
        ({"cursor": 3}, "cursor"),
        ({"cursor": "9" * 5000}, "cursor"),
        ({"maxEvents": 0}, "maxEvents"),
        ({"maxAgeMs": -1}, "maxAgeMs"),
    ],
)
def test_a_bad_parameter_is_named(client, params, named):
    error = client.error("events/poll", **params)
    assert error["code"] == INVALID_PARAMS
    assert named in error["message"]


def test_fields_of_a_later_protocol_version_are_ignored(client):
    assert client.poll(later=1, arguments=None)["events"] == []


@pytest.mark.parametrize("method", NAMED_METHODS)
def test_an_unknown_event_type_is_not_found(client, method):
    error = client.error(method, name="email.received", arguments={"from": "a"})
    assert (error["code"], error["data"]) == (NOT_FOUND, {"kind": "event"})


@pytest.mark.parametrize("method", NAMED_METHODS)
@pytest.mark.parametrize("header", [{}, {"Mcp-Name": "other"}])
def test_the_name_header_must_match(world, method, header):
    body, headers = rpc(method)
    del headers["Mcp-Name"]
    reply = world.call("POST", "/mcp", body, headers=headers | header)
    assert (reply.status_code, reply.json()["error"]["code"]) == (400, types.HEADER_MISMATCH)


@pytest.mark.parametrize("method", NAMED_METHODS)
@pytest.mark.parametrize("key", [None, "wk_unknown"])
def test_without_a_valid_key_it_is_forbidden_and_asks_for_a_sign_in(world, method, key):
    reply = Subscriber(world, key).post(method)
    assert (reply.status_code, reply.json()["id"], reply.json()["error"]["code"]) == (401, 1, FORBIDDEN)
    assert "resource_metadata" in reply.headers["WWW-Authenticate"]


@pytest.mark.parametrize("method", NAMED_METHODS[:3])
def test_the_caller_must_have_the_right_to_the_events(world, client, receiver, method):
    def code(caller, **arguments):
        return caller.error(method, arguments=arguments, delivery=receiver.delivery())["code"]

    ann, bob = Subscriber(world, world.key("ann")), Subscriber(world, world.key("bob"))
    monitor = ann.emit("private")
    assert code(client, jobId=monitor.ref) == FORBIDDEN
    assert code(bob, jobId=monitor.ref) == code(bob, jobId="m-00000000") == NOT_FOUND
    assert code(Subscriber(world, world.key("ann", allow=["tool.web_poll"])), jobId=monitor.ref) == FORBIDDEN
    assert code(Subscriber(world, world.key("ann", tools=["web_poll_start"]))) == FORBIDDEN
    assert receiver.requests == []


def test_nobody_sees_more_than_their_own_inbox(world, client):
    Subscriber(world, world.key("ann")).emit("private")
    assert client.poll("0")["events"] == []
    assert Subscriber(world, world.key("ann", allow=["tool.web_poll"])).poll("0")["events"] == []
    assert Subscriber(world, world.key("ann", tools=["web_poll_start"])).result("events/list")["events"] == []


def test_the_python_sdk_can_poll(world, client):
    class PollParams(types.RequestParams):
        name: str
        cursor: str

    async def poll():
        async with connected(world, mode=VERSION) as sdk:
            method = Method("events/poll", PollParams, RootModel[dict], name_param="name")
            return await sdk.request(method, PollParams(name=EVENT, cursor="0"))

    client.emit("hello")
    assert emitted(asyncio.run(poll()).root) == ["hello"]
