"""MCP Events: creating, verifying, refreshing and ending webhook subscriptions."""

import json
import re
import socket

import pytest
import trustme
from standardwebhooks import Webhook

from tests.site import Site
from tests.subscriber import (
    CALLBACK_ERROR,
    EXHAUSTED,
    INVALID_PARAMS,
    NOT_FOUND,
    UNSUPPORTED,
    Subscriber,
    deliver_queued,
    new_secret,
)
from wakewhen.events.subscriptions import verification, webhooks
from wakewhen.model.limits import DAY, HOUR, MINUTE
from wakewhen.model.times import iso


def test_the_endpoint_is_sent_a_signed_challenge_first(client, receiver):
    subscribed = client.subscribe(receiver)
    (request,) = receiver.requests
    body = Webhook(receiver.secret).verify(request.body, dict(request.headers))
    assert (set(body), body["type"]) == ({"type", "challenge"}, "verification")
    assert re.fullmatch(r"msg_verification_[0-9a-f]{32}", request.headers["webhook-id"])
    assert request.headers["X-MCP-Subscription-Id"] == subscribed["id"]
    assert (subscribed["cursor"], subscribed["truncated"]) == ("0", False)


def test_verification_is_kept_for_one_key_and_url(world, client, receiver):
    ids = [client.subscribe(receiver, arguments=each)["id"] for each in (None, {}, {"kind": "poll.failed"})]
    assert len(receiver.requests) == 1
    ids.append(Subscriber(world, world.key("ann")).subscribe(receiver)["id"])
    ids.append(client.subscribe(receiver, delivery=receiver.delivery(url=receiver.hook + "?other"))["id"])
    assert len({json.loads(each.body)["challenge"] for each in receiver.requests}) == 3
    assert ids[0] == ids[1]
    assert len(set(ids)) == 4


def test_the_order_of_arguments_does_not_matter(client, receiver):
    first = client.subscribe(receiver, arguments={"kind": "poll.failed", "run": "r"})
    assert client.subscribe(receiver, arguments={"run": "r", "kind": "poll.failed"})["id"] == first["id"]


@pytest.mark.parametrize(
    ("answer", "status"),
    [("", 200), ('{"challenge": "guéss"}', 200), ("[1]", 200), (b"\xff", 200), ("internal secret", 500), (None, 400)],
)
def test_an_endpoint_that_does_not_echo_gets_nothing_and_is_not_quoted(world, client, receiver, answer, status):
    receiver.handle("/hook", lambda exchange: exchange.reply(exchange.body if answer is None else answer, status))
    error = client.error("events/subscribe", delivery=receiver.delivery())
    assert (error["code"], error["data"]) == (CALLBACK_ERROR, {"reason": "challenge_failed"})
    assert not re.search("internal|500|400", error["message"])
    client.emit("hello")
    assert world.queued == []


def test_a_challenge_follows_no_redirect(client, receiver):
    moved = receiver.serve("/moved", status=307, headers={"Location": receiver.hook})
    assert client.error("events/subscribe", delivery=receiver.delivery(url=moved))["code"] == CALLBACK_ERROR
    assert [each.path for each in receiver.requests] == ["/moved"]


def test_an_unreachable_endpoint_is_told_by_category(client, receiver, monkeypatch):
    def reason(url):
        error = client.error("events/subscribe", delivery=receiver.delivery(url=url))
        assert error["code"] == CALLBACK_ERROR
        return error["data"]["reason"]

    with socket.socket() as not_listening, Site(trustme.CA()) as untrusted:
        not_listening.bind(("127.0.0.1", 0))
        assert reason(f"https://127.0.0.1:{not_listening.getsockname()[1]}/") == "connection_refused"
        assert reason(untrusted.url()) == "tls_error"
    monkeypatch.setattr("wakewhen.net.http.web.WEBHOOK_SECONDS", 0.2)
    assert reason(receiver.handle("/silent", lambda exchange: exchange.pause())) == "timeout"


def test_the_address_rule_is_kept(make_world, receiver):
    error = Subscriber(make_world(allow_hosts="")).error("events/subscribe", delivery=receiver.delivery())
    assert error["code"] == INVALID_PARAMS
    assert receiver.connections == []


@pytest.mark.parametrize(
    "secret",
    [None, "", new_secret(23), new_secret(65), new_secret()[6:], "whsec_" + "!" * 44, "whsec_" + "é" * 44, 5],
    ids=["null", "empty", "short", "long", "no prefix", "not base64", "not ascii", "a number"],
)
def test_a_bad_secret_is_refused(client, receiver, secret):
    error = client.error("events/subscribe", delivery=receiver.delivery(secret=secret))
    assert (error["code"], error["message"].split(":")[0]) == (INVALID_PARAMS, "delivery.secret")


def test_secrets_of_24_to_64_bytes_are_accepted_and_stored_encrypted(client, receiver, tmp_path):
    for number, secret in enumerate([new_secret(24), new_secret(64), new_secret(32).rstrip("=")]):
        client.subscribe(receiver, delivery=receiver.delivery(secret=secret, url=f"{receiver.hook}?{number}"))
        assert not any(secret[6:].encode() in file.read_bytes() for file in tmp_path.glob("world.db*"))


def test_only_a_well_formed_https_url_is_accepted(client, receiver, site):
    for url in (site.url("/hook"), "https://", "hook", receiver.hook.replace("//", "//user:pw@"), None):
        error = client.error("events/subscribe", delivery=receiver.delivery(url=url))
        assert (error["code"], error["message"].split(":")[0]) == (INVALID_PARAMS, "delivery.url")
    assert site.requests == receiver.requests == []


def test_another_delivery_mode_is_unsupported(client, receiver):
    error = client.error("events/subscribe", delivery=receiver.delivery(mode="push"))
    assert (error["code"], error["data"]) == (UNSUPPORTED, {"feature": "deliveryMode", "value": "push"})


@pytest.mark.parametrize(
    ("asked", "granted"),
    [
        ({}, DAY),
        ({"ttlMs": 3_600_000}, HOUR),
        ({"ttlMs": None}, 30 * DAY),
        ({"ttlMs": 10**30}, 30 * DAY),
        ({"ttlMs": -1}, 10),
    ],
)
def test_any_lifetime_is_answered_with_a_finite_grant(world, client, receiver, asked, granted):
    assert client.subscribe(receiver, **asked)["refreshBefore"] == iso(world.now + granted)


def test_a_refresh_extends_it_and_replays_nothing(world, client, receiver):
    first = client.subscribe(receiver, ttlMs=60_000)
    client.emit("one")
    deliver_queued(world)
    world.now += 50
    again = client.subscribe(receiver, ttlMs=60_000, cursor=first["cursor"])
    assert (again["id"], again["refreshBefore"], again["cursor"]) == (first["id"], iso(world.now + 60), "1")
    world.now += 50
    client.emit("two")
    deliver_queued(world)
    assert receiver.emitted() == ["one", "two"]


def test_after_it_lapses_nothing_is_sent_until_a_cursor_replays_it(world, client, receiver):
    first = client.subscribe(receiver, ttlMs=60_000)
    client.emit("queued in time")
    world.now += MINUTE
    client.emit("too late")
    assert (deliver_queued(world), receiver.emitted()) == ([], [])
    assert client.subscribe(receiver, cursor=first["cursor"])["id"] == first["id"]
    deliver_queued(world)
    assert receiver.emitted() == ["queued in time", "too late"]


def test_unsubscribing_stops_even_queued_messages_and_only_the_same_key_can(world, client, receiver):
    client.subscribe(receiver)
    client.emit("queued")
    callback = {"url": receiver.hook}
    error = Subscriber(world, world.key("ann")).error("events/unsubscribe", delivery=callback)
    assert (error["code"], error["data"]) == (NOT_FOUND, {"kind": "subscription"})
    client.result("events/unsubscribe", delivery=callback)
    assert client.error("events/unsubscribe", delivery=callback)["code"] == NOT_FOUND
    client.subscribe(receiver)
    assert (deliver_queued(world), receiver.emitted()) == ([], [])
    records = world.ok("GET", "/v1/audit?action=subscription")["records"]
    assert [each["action"].split(".")[1] for each in records] == ["create", "delete", "create"]


def test_subscriptions_are_limited_but_a_refresh_is_not(client, receiver, monkeypatch):
    monkeypatch.setattr(webhooks, "MOST_PER_USER", 2)
    for run in "aba":
        client.subscribe(receiver, arguments={"run": run})
    error = client.error("events/subscribe", delivery=receiver.delivery())
    assert (error["code"], error["data"]) == (EXHAUSTED, {"limit": "subscriptions"})


def test_challenges_to_one_host_are_limited(world, client, receiver, monkeypatch):
    monkeypatch.setattr(verification, "CHALLENGES_PER_MINUTE", 2)
    errors = [client.error("events/subscribe", delivery=receiver.delivery(url=receiver.url(f"/{n}"))) for n in range(3)]
    assert [each["code"] for each in errors] == [CALLBACK_ERROR, CALLBACK_ERROR, EXHAUSTED]
    assert len(receiver.requests) == 2
    world.now += MINUTE
    client.subscribe(receiver)
