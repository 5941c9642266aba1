"""MCP Events on a running service: push delivery, the stdio relay, and restarts."""

import json
import subprocess
import time
from contextlib import contextmanager

import pytest

from tests.served import COMMAND, Served, eventually
from tests.subscriber import EVENT, EXHAUSTED, FORBIDDEN, STREAM_ID, frames, rpc
from wakewhen.api.mcp import McpApp
from wakewhen.model.limits import DAY


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("served"), WAKEWHEN_MAX_WAITERS_PER_WATCH="2") as running:
        yield running


@pytest.fixture
def user(served, request):
    """A new user's key, with its id."""
    return served.call("POST", "/v1/keys", {"user": request.node.name[5:40]}).json()


def post(served, key, method, **params):
    body, headers = rpc(method, **params)
    return served.call("POST", "/mcp", body, key=key, headers=headers, stream=True)


def emit(served, key, value):
    served.call(
        "POST", "/v1/monitors", {"name": "m", "script": f"emit({json.dumps(value)})"}, key=key
    ).raise_for_status()


@contextmanager
def stream(served, key, **params):
    with post(served, key, "events/stream", request_id="s-1", **params) as reply:
        assert reply.headers["Content-Type"] == "text/event-stream", reply.text
        yield frames(line.decode() for line in reply.iter_lines(chunk_size=None))


def notification(messages, stream_id="s-1"):
    """The last part of the next message's method, and its other parameters than the stream's id."""
    message = next(messages)
    assert message["params"].pop("_meta") == {STREAM_ID: stream_id}
    return message["method"].removeprefix("notifications/events/"), message["params"]


def test_a_stream_is_confirmed_carries_events_and_goes_on_from_a_cursor(served, user):
    key = user["key"]
    with stream(served, key) as messages:
        assert notification(messages) == ("active", {"cursor": "0", "truncated": False, "heartbeatMs": 30_000})
        emit(served, key, "one")
        name, event = notification(messages)
    assert (name, event["name"], event["data"]["data"], event["data"]["note"]) == ("event", EVENT, "one", None)
    emit(served, key, "two")
    with stream(served, key, cursor=event["cursor"], heartbeatMs=10**9) as messages:
        assert notification(messages)[1]["heartbeatMs"] == 60_000
        assert notification(messages)[1]["data"]["data"] == "two"


def test_heartbeats_carry_the_cursor_past_events_that_do_not_match(served, user):
    with stream(served, user["key"], arguments={"kind": "poll.failed"}, heartbeatMs=1, cursor="7") as messages:
        assert notification(messages) == ("active", {"cursor": "0", "truncated": True, "heartbeatMs": 1000})
        assert notification(messages) == ("heartbeat", {"cursor": "0"})
        emit(served, user["key"], "unwanted")
        eventually(lambda: notification(messages) == ("heartbeat", {"cursor": "1"}))


def test_a_stream_is_terminated_when_its_key_is_deleted(served, user):
    with stream(served, user["key"], heartbeatMs=1000) as messages:
        next(messages)
        served.call("DELETE", f"/v1/keys/{user['id']}").raise_for_status()
        *_, terminated, result = messages
    name, params = notification(iter([terminated]))
    assert (name, params["error"]["code"]) == ("terminated", FORBIDDEN)
    assert (result["result"]["resultType"], result["result"]["_meta"][STREAM_ID]) == ("complete", "s-1")


def test_a_gap_in_a_stream_is_confirmed_again_and_delivery_goes_on(world, client):
    world.ok("DELETE", client.emit("forgotten").path)
    world.now += 8 * DAY
    client.emit("kept")
    began = time.monotonic()
    world.app, world.drift = McpApp(world.service, longest_stream=0.1), lambda: time.monotonic() - began
    _, gap, event, _ = frames(client.post("events/stream", cursor="0").text.splitlines())
    assert notification(iter([gap]), 1) == ("active", {"cursor": "1", "truncated": True, "heartbeatMs": 30_000})
    assert event["params"]["data"]["data"] == "kept"


def test_stopping_the_service_ends_a_stream_with_its_result(tmp_path):
    with Served(tmp_path) as served, stream(served, served.key) as messages:
        next(messages)
        served.stop()
        assert next(messages)["result"]["resultType"] == "complete"


def has_room_for_a_stream(served, key):
    with post(served, key, "events/stream") as reply:
        return reply.headers["Content-Type"] == "text/event-stream"


def test_open_streams_hold_up_no_other_request_and_hanging_up_frees_their_places(served, user):
    key = user["key"]
    with stream(served, key), stream(served, key):
        assert post(served, key, "events/poll").json()["result"]["events"] == []
        error = post(served, key, "events/stream").json()["error"]
        assert (error["code"], error["data"]) == (EXHAUSTED, {"limit": "streams"})
    eventually(lambda: has_room_for_a_stream(served, key))


def test_the_relay_carries_two_streams_and_cancels_one(served, user):
    def send(message):
        print(json.dumps(message), file=relay.stdin, flush=True)

    env = served.env | {"WAKEWHEN_API_KEY": user["key"]}
    with subprocess.Popen(
        [*COMMAND, "mcp"], env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as relay:
        messages = map(json.loads, relay.stdout)
        for number in (1, 2):
            send(rpc("events/stream", number, heartbeatMs=60_000)[0])
            assert notification(messages, number)[0] == "active"
        send({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}})
        eventually(lambda: has_room_for_a_stream(served, user["key"]))
        emit(served, user["key"], "hello")
        assert notification(messages, 2)[1]["data"]["data"] == "hello"
        send(rpc("events/poll", 3, cursor="0")[0])
        assert len(next(messages)["result"]["events"]) == 1
        relay.stdin.close()
        assert (list(messages), relay.wait(30)) == ([], 0)


def test_a_subscription_and_its_undelivered_event_outlive_a_kill(receiver, tmp_path):
    def subscribe():
        return post(served, served.key, "events/subscribe", delivery=receiver.delivery()).json()["result"]

    with Served(tmp_path) as served:
        first, receiver.status = subscribe(), 400
        emit(served, served.key, "before")
        eventually(lambda: subscribe()["deliveryStatus"]["lastError"])
        served.kill()
        receiver.status = 204
        receiver.requests.clear()
        served.start()
        emit(served, served.key, "after")
        assert eventually(lambda: subscribe()["cursor"] == "2", 60)
        assert subscribe()["id"] == first["id"]
    assert (sorted(receiver.emitted()), len(receiver.requests)) == (["after", "before"], 2)
