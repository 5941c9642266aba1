"""Webhook deliveries."""

import time

from standardwebhooks import Webhook

from wakewhen.model.limits import DAY, HOUR


def hooked(world):
    return world.monitor("emit('hello')", webhook={"url": world.site.url("/hook")}, ttl=7 * DAY, interval=7 * DAY)


def test_a_delivery_is_signed_and_repeats_byte_for_byte(world):
    world.now = time.time()
    monitor = hooked(world)
    assert world.queued == [(monitor.ref, 1)]
    world.site.serve("/hook", status=503)
    assert world.deliverer.deliver(monitor.ref, 1, 1) == 2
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


def test_a_dead_receiver_is_tried_for_a_day(world):
    monitor, began, delays = hooked(world), world.now, []
    while delay := world.deliverer.deliver(monitor.ref, 1, len(delays) + 1):
        delays.append(delay)
        world.now += delay
    assert (delays[:3], max(delays)) == ([2, 4, 8], HOUR)
    assert DAY <= world.now - began <= DAY + HOUR
    assert monitor.summary()["webhookError"].startswith("Event 1: ")
