"""Webhook deliveries."""

import json
import threading
import time
from contextlib import contextmanager

import pytest
from standardwebhooks import Webhook

from wakewhen.model.limits import DAY, HOUR
from wakewhen.platforms.local.webhooks import StoredWebhookQueue


def hooked(world):
    return world.monitor("emit('hello')", webhook={"url": world.site.url("/hook")}, ttl=7 * DAY, interval=7 * DAY)


def test_a_delivery_is_signed_and_repeats_byte_for_byte(world):
    world.now = time.time()
    monitor = hooked(world)
    assert world.queued == [(monitor.ref, 1)]
    world.site.serve("/hook", status=503)
    assert 2 <= world.deliverer.deliver(monitor.ref, 1, 1) <= 2.5
    world.now += 2
    assert "503" in monitor.summary()["webhookError"]
    world.site.serve("/hook", status=204)
    assert world.deliverer.deliver(monitor.ref, 1, 2) is None
    assert monitor.summary()["webhookError"] is None

    first, second = world.site.requests
    assert first.body == second.body
    signer = Webhook(monitor.started["webhookSecret"])
    event = signer.verify(second.body, dict(second.headers))
    assert (event["data"], event["id"]) == ("hello", second.headers["webhook-id"])
    assert '"hello"' in event["prompt"]
    assert event["text"] == event["summary"]


def test_a_dead_receiver_is_tried_for_a_day(world):
    monitor, began, delays = hooked(world), world.now, []
    while delay := world.deliverer.deliver(monitor.ref, 1, len(delays) + 1):
        delays.append(delay)
        world.now += delay
    assert all(least <= delay <= 1.25 * least for least, delay in zip((2, 4, 8), delays, strict=False))
    assert max(delays) == HOUR
    assert DAY <= world.now - began <= DAY + HOUR
    assert monitor.summary()["webhookError"].startswith("Event 1: ")


def emitting(world, count, path="/hook"):
    return world.monitor(f"for (let n = 0; n < {count}; n++) emit(n)", webhook={"url": world.site.url(path)})


@contextmanager
def running_queue(world):
    queue = StoredWebhookQueue(*world.core, world.deliverer)
    for ref, seq in world.queued:
        queue.add(ref, [seq])
    queue.start()
    try:
        yield queue
    finally:
        queue.stop()


@pytest.mark.parametrize("store", ["sqlite", "dynamo"])
def test_a_retry_after_holds_every_event_for_that_endpoint(make_world, store):
    world = make_world(store)
    world.site.serve("/hook", status=429, headers={"Retry-After": "600"})
    emitting(world, 5), emitting(world, 5)
    delays = [world.deliverer.deliver(ref, seq, 1) for ref, seq in world.queued]
    assert (len(world.site.requests), len(set(delays))) == (1, 10)
    assert all(600 <= delay <= 750 for delay in delays)
    world.now += 600
    world.site.serve("/hook", status=204)
    assert [world.deliverer.deliver(ref, seq, 2) for ref, seq in world.queued] == [None] * 10


@pytest.mark.parametrize("status", [400, 500])
def test_an_event_that_the_receiver_chokes_on_holds_up_no_other(world, status):
    world.site.handle("/hook", lambda asked: asked.reply("", 204 if json.loads(asked.body)["data"] else status))
    monitor = emitting(world, 2)
    for attempt in range(1, 10):
        world.now += world.deliverer.deliver(monitor.ref, 1, attempt)
    assert world.deliverer.deliver(monitor.ref, 1, 10)
    assert world.deliverer.deliver(monitor.ref, 2, 1) is None


def test_a_410_stops_deliveries_until_the_webhook_is_edited(world):
    world.site.serve("/hook", status=410)
    monitor = emitting(world, 2)
    assert [world.deliverer.deliver(monitor.ref, seq, 1) for seq in (1, 2)] == [None, None]
    assert (len(world.site.requests), "410" in monitor.summary()["webhookError"]) == (1, True)
    world.ok("PATCH", monitor.path, {"webhook": {"url": world.site.serve("/new", status=204)}})
    assert world.deliverer.deliver(monitor.ref, 3, 1) is None
    assert (world.site.requests[-1].path, monitor.summary()["webhookError"]) == ("/new", None)


def test_a_stuck_endpoint_does_not_delay_another_on_its_host(make_world):
    world, release, delivered = make_world(max_monitors=30), threading.Event(), threading.Event()
    world.site.handle("/hooks/stuck", lambda asked: (release.wait(60), asked.reply("", 204)))
    world.site.handle("/hooks/fine", lambda asked: (delivered.set(), asked.reply("", 204)))
    for path in ["/hooks/stuck"] * 24 + ["/hooks/fine"]:
        emitting(world, 1, path)
    with running_queue(world):
        in_time = delivered.wait(8)
        release.set()
        while world.store.due("deliveries", world.now):
            time.sleep(0.02)
    assert in_time


def test_draining_a_backlog_reads_the_list_of_deliveries_once(world, monkeypatch):
    world.site.serve("/hook", status=204)
    monitor, due, reads = emitting(world, 50), world.store.due, []
    monkeypatch.setattr(world.store, "due", lambda *arguments: reads.append(1) or due(*arguments))
    with running_queue(world):
        while world.store.query(f"d#{monitor.ref}"):
            time.sleep(0.02)
    assert [json.loads(asked.body)["data"] for asked in world.site.requests] == list(range(50))
    assert reads == [1]
