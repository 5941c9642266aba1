"""Channels: posts in, events out."""

import asyncio
import json
import time

import pytest

from tests.docs.examples import recipe
from tests.world import BASE, Handle
from wakewhen.events.destinations.webhook import signed
from wakewhen.model.limits import DAY, HOUR

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def channel(world, **fields):
    handle = Handle(world, world.ok("POST", "/v1/channels", {"name": "inbox", **fields}), ...)
    handle.post_path = handle.started["postUrl"].removeprefix(BASE)
    return handle


def post(handle, body, headers=None):
    return handle.world.call("POST", handle.post_path, key=None, headers=headers, content=body)


def data(handle):
    return [event["data"] for event in handle.news()]


@pytest.mark.parametrize("store", ["sqlite", "dynamo"])
def test_each_post_is_an_event_and_a_repeat_is_dropped(make_world, store):
    inbox = channel(make_world(store))
    replies = [post(inbox, '{"n": 1}', {"X-GitHub-Delivery": each}).json() for each in "aab"]
    assert [(each["fired"], each["duplicate"]) for each in replies] == [(True, False), (False, True), (True, False)]
    assert (data(inbox), inbox.world.schedules) == ([{"n": 1}, {"n": 1}], {})


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('{"a": 1}', {"a": 1}),
        ("a=1&b=x+y", {"a": "1", "b": "x y"}),
        ("payload=%7B%22a%22%3A1%7D", {"a": 1}),
        ("build \U000e0041done", "build done"),
        ("[prod] deployed", "[prod] deployed"),
        ("[1, 2]", [1, 2]),
    ],
)
def test_a_post_is_json_a_form_or_text(world, body, expected):
    inbox = channel(world)
    post(inbox, body, FORM)
    assert data(inbox) == [expected]


def test_a_standard_webhooks_signature_is_checked(world):
    secret = "whsec_c2VjcmV0LW9mLXRoZS1zZW5kZXI="
    inbox = channel(world, signature={"type": "standard", "secret": secret})
    assert secret not in json.dumps([inbox.started, inbox.summary()])
    fresh, old = (signed(secret, "id", b"[1]", time.time() - age).headers for age in (0, HOUR))
    assert [post(inbox, *each).status_code for each in (("[2]", fresh), ("[1]", old), ("[1]", fresh))] == [
        401,
        401,
        200,
    ]


def test_the_two_secrets_do_not_stand_for_each_other(world):
    inbox = channel(world)
    secret = inbox.post_path.removeprefix("/c/")
    for path in (f"/m/{secret}", f"/m/mon_{secret[4:]}"):
        world.refused(404, "GET", f"{path}?timeout=0", key=None)
    for guess in (inbox.secret, f"chn_{inbox.secret[4:]}"):
        world.refused(404, "POST", f"/c/{guess}", {}, key=None)


def test_a_burst_is_stored_whole_up_to_the_hourly_limit(world):
    inbox = channel(world)

    async def burst():
        return await asyncio.gather(*(world.request("POST", inbox.post_path, [n], key=None) for n in range(70)))

    statuses = [reply.status_code for reply in asyncio.run(burst())]
    assert sorted(data(inbox)) == [[n] for n, status in enumerate(statuses) if status == 200]
    assert (statuses.count(200), statuses.count(429)) == (60, 10)
    world.now += HOUR
    assert post(inbox, "[]").status_code == 200


def test_a_channel_is_a_monitor_that_can_be_edited_paused_and_expire(make_world):
    world = make_world(max_monitors=1)
    inbox = channel(world)
    world.refused(429, "POST", "/v1/monitors", {"name": "m", "script": "1"})
    conditions = [{"id": "big", "type": "json_path", "path": "n", "op": "gt", "value": 5}]
    assert world.ok("PATCH", inbox.path, {"conditions": conditions})["ok"]
    assert [post(inbox, json.dumps({"n": n})).json()["fired"] for n in (1, 9)] == [False, True]
    assert post(inbox, "not json").status_code == 400
    assert (inbox.summary()["overdue"], inbox.summary()["nextCheckAt"]) == (False, None)
    inbox.do("pause")
    assert post(inbox, "{}").status_code == 409
    world.now += DAY
    assert (post(inbox, "{}").status_code, inbox.kinds()) == (410, ["poll.triggered", "poll.expired"])


def test_a_preview_reads_a_sample_post(world):
    body = {
        "conditions": recipe(world.site, "Failed builds")["conditions"],
        "sample": {"workflow_run": {"conclusion": "failure"}},
    }
    assert world.ok("POST", "/v1/preview", body)["fired"]
