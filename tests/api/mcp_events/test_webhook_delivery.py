"""MCP Events: what a webhook subscription's endpoint is sent."""

import re
from dataclasses import replace

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from tests.subscriber import EVENT, FORBIDDEN, Subscriber, deliver_queued, new_secret
from wakewhen.model.limits import DAY, HOUR, MINUTE
from wakewhen.model.times import iso
from wakewhen.net.addresses import AddressRule
from wakewhen.net.http.web import RequestsWeb
from wakewhen.storage.items import StoreUnavailable

on_both_stores = pytest.mark.parametrize("world", ["sqlite", "dynamo"], indirect=True)


def verified(request, secret):
    return Webhook(secret).verify(request.body, dict(request.headers))


@on_both_stores
def test_an_event_is_posted_signed_to_each_subscription_that_it_matches(world, client, receiver):
    client.emit("before")
    kinds = (None, "poll.triggered", "poll.failed")
    ids = [client.subscribe(receiver, arguments={"kind": kind})["id"] for kind in kinds]
    Subscriber(world, world.key("ann")).emit("someone else's")
    monitor = client.emit("hello")
    assert deliver_queued(world) == []

    requests = receiver.deliveries()
    assert sorted(each.headers["X-MCP-Subscription-Id"] for each in requests) == sorted(ids[:2])
    assert len({each.headers["webhook-id"] for each in requests}) == 2
    for request in requests:
        assert (request.method, request.headers["Content-Type"]) == ("POST", "application/json")
        assert re.fullmatch(r"msg_event_[0-9a-f]{32}", request.headers["webhook-id"])
        body = verified(request, receiver.secret)
        assert (body["eventId"], body["name"]) == (f"{monitor.ref}:1", EVENT)
        assert body == {**client.poll("1")["events"][0], "cursor": "2"}


def test_a_retry_keeps_its_id_and_is_signed_again_and_a_refresh_shows_the_status(world, client, receiver):
    client.subscribe(receiver)
    client.emit("hello")
    receiver.status, failed_at = 503, iso(world.now)
    (delay,) = deliver_queued(world)
    status = {"active": True, "lastDeliveryAt": None, "lastError": "http_5xx", "failedSince": failed_at}
    assert client.subscribe(receiver)["deliveryStatus"] == status
    receiver.status, world.now = 200, world.now + delay
    assert deliver_queued(world, 2) == []
    status = {"active": True, "lastDeliveryAt": iso(world.now), "lastError": None}
    assert client.subscribe(receiver)["deliveryStatus"] == status

    first, second = receiver.deliveries()
    assert verified(first, receiver.secret) == verified(second, receiver.secret)
    same = [first.headers[f"webhook-{name}"] == second.headers[f"webhook-{name}"] for name in ("id", "timestamp")]
    assert same == [True, False]


@on_both_stores
def test_no_cursor_passes_an_event_that_has_not_been_accepted(world, client, receiver):
    client.subscribe(receiver)
    client.emit("one", "two", "three")
    one, two, three = world.queued
    world.deliverer.deliver(*two, 1)
    assert client.subscribe(receiver)["cursor"] == "0"
    world.deliverer.deliver(*one, 1)
    assert client.subscribe(receiver)["cursor"] == "2"
    world.deliverer.deliver(*three, 1)
    assert [body["cursor"] for body in receiver.bodies()] == ["0", "1", "3"]


def test_the_cursor_advances_past_events_that_do_not_match(client, receiver):
    client.subscribe(receiver, arguments={"kind": "poll.failed"})
    client.emit("one", "two")
    assert client.subscribe(receiver, arguments={"kind": "poll.failed"})["cursor"] == "2"


@pytest.mark.parametrize("status", [410, 413])
def test_410_and_413_give_up_one_message_and_not_the_subscription(world, client, receiver, status):
    client.subscribe(receiver)
    client.emit("refused")
    receiver.status = status
    assert deliver_queued(world) == []
    client.emit("next")
    deliver_queued(world)
    assert [(body["data"]["data"], body["cursor"]) for body in receiver.bodies()] == [("refused", "1"), ("next", "2")]
    assert client.subscribe(receiver)["deliveryStatus"]["lastError"] == "http_4xx"


def test_retries_end_after_a_day(world, client, receiver):
    client.subscribe(receiver, ttlMs=None)
    client.emit("hello")
    receiver.status, began, attempt = 500, world.now, 1
    while delays := deliver_queued(world, attempt):
        world.now, attempt = world.now + delays[0], attempt + 1
    assert DAY <= world.now - began <= DAY + HOUR
    assert client.subscribe(receiver)["cursor"] == "1"


def test_a_delivery_follows_no_redirect(world, client, receiver):
    client.subscribe(receiver)
    client.emit("hello")
    receiver.serve("/hook", status=307, headers={"Location": receiver.serve("/elsewhere")})
    assert deliver_queued(world)
    assert {each.path for each in receiver.requests} == {"/hook"}


def test_the_address_rule_is_checked_again_at_delivery(world, client, receiver):
    client.subscribe(receiver)
    client.emit("hello")
    world.deliverer = replace(world.deliverer, web=RequestsWeb(AddressRule("")))
    assert deliver_queued(world)
    assert receiver.deliveries() == []
    assert client.subscribe(receiver)["deliveryStatus"]["lastError"] == "connection_refused"


def test_a_replaced_secret_signs_too_for_five_minutes(world, client, receiver):
    world.now -= 4 * MINUTE
    client.subscribe(receiver)
    old, receiver.secret = receiver.secret, new_secret()
    client.subscribe(receiver), client.subscribe(receiver)
    for value in ("during", "after"):
        client.emit(value)
        deliver_queued(world)
        world.now += 5 * MINUTE
    during, after = receiver.deliveries()
    assert verified(during, old) == verified(during, receiver.secret)
    assert verified(after, receiver.secret)
    with pytest.raises(WebhookVerificationError):
        verified(after, old)


def test_a_long_backlog_is_replayed_whole(world, client, receiver):
    for start in range(0, 250, 50):
        client.emit(*range(start, start + 50))
    assert client.subscribe(receiver, cursor="10")["cursor"] == "10"
    deliver_queued(world)
    assert receiver.emitted() == list(range(10, 250))


def test_max_age_bounds_a_replay(world, client, receiver):
    client.emit("old")
    world.now += HOUR
    client.emit("young")
    subscribed = client.subscribe(receiver, cursor="0", maxAgeMs=60_000)
    deliver_queued(world)
    assert (subscribed["cursor"], subscribed["truncated"], receiver.emitted()) == ("1", True, ["young"])


def test_events_that_went_with_their_watch_are_one_gap_message(world, client, receiver):
    world.ok("DELETE", client.emit("forgotten", "too").path)
    world.now += 8 * DAY
    client.emit("kept")
    client.subscribe(receiver, cursor="0")
    deliver_queued(world)
    assert receiver.emitted() == ["gap", "kept"]
    assert receiver.bodies()[0] == {"type": "gap", "cursor": "1"}
    assert receiver.deliveries()[0].headers["webhook-id"].startswith("msg_gap_")


@pytest.mark.parametrize("failing", range(1, 7))
def test_a_crash_at_any_step_of_dispatch_loses_and_repeats_nothing(world, client, receiver, monkeypatch, failing):
    def sometimes(step):
        def run(*arguments, **options):
            if next(calls) == failing:
                raise StoreUnavailable
            return step(*arguments, **options)

        return run

    client.subscribe(receiver)
    with monkeypatch.context() as patch:
        patch.setattr(world, "dispatch", lambda: None)
        client.emit("one", "two")
    calls = iter(range(1, 100))
    monkeypatch.setattr(world.store, "write", sometimes(world.store.write))
    monkeypatch.setattr(world, "add", sometimes(world.add))
    try:
        world.dispatch()
    except StoreUnavailable:
        world.sweeper.restart()
    calls = iter(lambda: 0, 1)
    deliver_queued(world)
    assert receiver.emitted() == ["one", "two"]


def test_a_message_that_is_queued_twice_is_not_sent_twice_at_once(world, client, receiver):
    client.subscribe(receiver)
    client.emit("hello")
    (message,), delays = world.queued, []

    def answer_after_a_second_attempt(exchange):
        delays.append(world.deliverer.deliver(*message, 1))
        exchange.reply()

    receiver.handle("/hook", answer_after_a_second_attempt)
    assert deliver_queued(world) == []
    assert (delays[0] > 0, world.deliverer.deliver(*message, 2), receiver.emitted()) == (True, None, ["hello"])


def test_a_key_gets_only_the_kinds_of_watch_that_it_may_read(world, receiver):
    pages_only = Subscriber(world, world.key("ann", allow=["tool.web_poll"]))
    pages_only.subscribe(receiver)
    Subscriber(world, world.key("ann")).emit("from a monitor")
    assert (deliver_queued(world), receiver.emitted(), pages_only.subscribe(receiver)["cursor"]) == ([], [], "1")


LOSSES = {
    "deleted": lambda world, key: world.ok("DELETE", f"/v1/keys/{key['id']}"),
    "rotated": lambda world, key: world.ok("POST", f"/v1/keys/{key['id']}/rotate"),
    "policy": lambda world, _: world.ok("PUT", "/v1/policies/user/ann", {"allow": []}),
}


@on_both_stores
@pytest.mark.parametrize("loss", LOSSES)
def test_when_access_ends_queued_events_are_dropped_and_the_endpoint_is_told_once(world, receiver, loss):
    key = world.ok("POST", "/v1/keys", {"user": "ann"})
    ann = Subscriber(world, key["key"])
    ann.subscribe(receiver)
    ann.emit("one", "two")
    LOSSES[loss](world, key)
    while world.queued:
        deliver_queued(world)
    (request,) = receiver.deliveries()
    error = {"code": FORBIDDEN, "message": "Forbidden", "data": {"reason": "Access revoked"}}
    assert verified(request, receiver.secret) == {"type": "terminated", "error": error}
    assert request.headers["webhook-id"].startswith("msg_terminated_")
    assert ann.error("events/subscribe", delivery=receiver.delivery())["code"] == FORBIDDEN


def test_the_sweep_terminates_a_quiet_subscription_and_that_message_is_retried(world, client, receiver):
    key = world.ok("POST", "/v1/keys", {"user": "ann"})
    Subscriber(world, key["key"]).subscribe(receiver), client.subscribe(receiver)
    LOSSES["deleted"](world, key)
    world.now += MINUTE
    world.sweeper.sweep()
    world.dispatch()
    receiver.status = 425
    (delay,) = deliver_queued(world)
    receiver.status, world.now = 200, world.now + delay
    client.emit("still delivered")
    assert (deliver_queued(world, 2), receiver.emitted()) == ([], ["terminated", "terminated", "still delivered"])
