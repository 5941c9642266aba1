"""The routes that wait."""

import asyncio
import json

import pytest

from wakewhen.model.limits import DAY
from wakewhen.storage import layout
from wakewhen.storage.items import Delete


def text(world, watch, query="timeout=0", route=""):
    reply = world.call("GET", f"/m/{watch.secret}{route}?{query}", key=None)
    assert reply.headers["Cache-Control"] == "no-store"
    return reply.status_code, reply.text


def while_waiting(world, request, happen):
    """The reply to a request, with `happen` called once it is waiting."""

    async def both():
        waiting = asyncio.ensure_future(world.request(*request, key=None))
        await asyncio.sleep(0.05)
        assert not waiting.done()
        await asyncio.to_thread(happen)
        return await asyncio.wait_for(waiting, 8)

    return asyncio.run(both())


def test_lines_then_next_then_stopped(world):
    monitor = world.monitor("emit({a: 1}); emit('b')", name="my watch")
    assert text(world, monitor) == (200, '1 my watch: {"a":1}\n2 my watch: "b"\nnext 2\n')
    assert text(world, monitor, "after=2&timeout=0") == (204, "")
    world.ok("DELETE", monitor.path)
    assert text(world, monitor, "after=1") == (200, '2 my watch: "b"\nnext 2\n')
    assert text(world, monitor, "after=2") == (410, "stopped: cancelled\n")
    assert text(world, monitor, "after=1", "/stream") == (200, '2 my watch: "b"\nstopped: cancelled\n')


def test_a_failure_has_a_line_and_expiry_has_none(world):
    world.show("", status=500)
    watch = world.watch(ttlSeconds=200)
    world.advance(200)
    status, lines = text(world, watch)
    assert (status, lines.split(":")[0], lines.splitlines()[1:]) == (200, "1 poll.failed", ["next 2"])
    assert text(world, watch, "after=1") == (410, "stopped: expired\n")


@pytest.mark.parametrize(
    ("accept", "is_json"),
    [("application/json", True), ("*/*", False), ("application/json, text/plain, */*", False), ("text/html", False)],
)
def test_accept_chooses_json_only_if_it_does_not_also_name_text(world, accept, is_json):
    reply = world.call("GET", f"/m/{world.watch().secret}?timeout=0", headers={"Accept": accept})
    assert reply.status_code == (200 if is_json else 204)


def test_outside_text_cannot_forge_a_line(world):
    forged = "x\n2 name: {}\r\nstopped: fired\u2028next 9\x85\x1b[2J\u202e"
    monitor = world.monitor(f"emit({json.dumps(forged)}); stop({json.dumps(forged)})")
    event, stopped = text(world, monitor, "", "/stream")[1].splitlines()
    assert json.loads(event.split(": ", 1)[1]) == forged.removesuffix("\u202e")
    assert event.isprintable()
    assert stopped.isprintable()


def test_a_reply_holds_100_events_and_ends_only_with_the_last(world):
    monitor = world.monitor("for (let i = 0; i < 60; i++) emit(i)", interval=3700)
    world.advance(3700)
    world.ok("DELETE", monitor.path)
    first, rest = monitor.peek(), monitor.peek(100)
    assert [event["seq"] for event in first["events"] + rest["events"]] == list(range(1, 121))
    assert [(each["cursor"], each["reason"]) for each in (first, rest)] == [(100, None), (120, "cancelled")]


@pytest.mark.parametrize("deleted", [True, False])
def test_events_past_30_days_are_counted_as_missed(world, deleted):
    watch = world.watch(intervalSeconds=30 * DAY)
    watch.sees("one"), watch.sees("two")
    world.now += 29 * DAY
    watch.do("renew", {"ttlSeconds": 30 * DAY})
    world.now += 2 * DAY
    if deleted:
        world.store.purge(world.now)
    assert (watch.peek()["missed"], watch.peek()["cursor"]) == (2, 2)
    watch.sees("three")
    waited = watch.peek()
    assert (waited["missed"], [event["seq"] for event in waited["events"]]) == (2, [3])
    assert text(world, watch)[1].startswith("missed 2\n3 ")


def test_an_event_that_cannot_be_read_yet_is_never_skipped(world):
    monitor = world.monitor("emit(1); emit(2); emit(3); stop('over')")
    world.store.write(Delete(layout.event(monitor.ref, 2)))
    assert [event["seq"] for event in monitor.peek()["events"]] == [1]
    assert monitor.peek(1) == {"events": [], "cursor": 1, "status": "active", "reason": None}


@pytest.mark.parametrize(("action", "status"), [("check", 200), ("cancel", 410), ("rotate", 404)])
def test_a_waiter_is_woken_at_once(world, action, status):
    watch = world.watch()
    world.show("<p>News</p>")
    happen = (lambda: world.ok("DELETE", watch.path)) if action == "cancel" else lambda: watch.do(action)
    assert while_waiting(world, ("GET", f"/m/{watch.secret}"), happen).status_code == status


def test_an_event_logged_as_a_waiter_registers_needs_no_notification(world, monkeypatch):
    watch, listen = world.watch(), world.notifier.listen
    world.show("<p>News</p>")

    def listen_too_late(*arguments):
        world.checker.check_now(watch.ref)
        return listen(*arguments)

    monkeypatch.setattr(world.notifier, "listen", listen_too_late)
    monkeypatch.delattr("wakewhen.platforms.local.notifier._Listener.wait")
    assert text(world, watch, "timeout=50")[0] == 200


def test_a_waiter_needs_no_notification(world, monkeypatch):
    monkeypatch.setattr(world.notifier, "notify", lambda _: None)
    watch = world.watch()

    def fire():
        watch.sees("<p>News</p>")
        world.now += 1

    assert while_waiting(world, ("GET", f"/m/{watch.secret}?timeout=0.5"), fire).status_code == 200


def test_one_wait_serves_many_watches_and_its_cursors_can_be_passed_back(world):
    quiet, busy, over = world.monitor("1"), world.watch(), world.monitor("emit(1); stop('over')")
    first = world.ok("POST", "/v1/wait", {"after": {w.secret: 0 for w in (quiet, busy, over)}}, key=None)
    assert first["after"] == {quiet.secret: 0, busy.secret: 0, over.secret: 1}
    assert first["ended"] == {over.secret: {"status": "done", "reason": "over"}}
    request = ("POST", "/v1/wait", {"after": first["after"]})
    second = while_waiting(world, request, lambda: busy.sees("<p>News</p>")).json()
    assert [event["id"] for event in second["events"]] == [f"{busy.ref}:1"]


def test_waiters_on_a_watch_are_capped(make_world):
    world = make_world(max_waiters_per_watch=1)
    watch = world.watch()

    def crowd():
        world.refused(429, "GET", f"/m/{watch.secret}")
        world.refused(429, "GET", f"/m/{watch.secret}/stream")
        world.ok("DELETE", watch.path)

    assert while_waiting(world, ("GET", f"/m/{watch.secret}"), crowd).status_code == 410


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ("after=-1", "after"),
        ("after=x", "after"),
        ("timeout=121", "timeout"),
        ("timeout=nan", "timeout"),
        ("format=xml", "format"),
    ],
)
def test_a_bad_query_is_refused_by_name(world, query, field):
    assert world.refused(400, "GET", f"/m/{world.watch().secret}?{query}")["field"] == field


def test_a_ref_or_a_near_miss_opens_nothing(world):
    watch = world.watch()
    for name in (watch.ref, watch.secret[:12] + "0" * 32):
        for route in ("", "/stream", "/help"):
            world.refused(404, "GET", f"/m/{name}{route}")
        world.refused(404, "POST", "/v1/wait", {"after": {name: 0}}, key=None)


def test_help_has_the_commands_filled_in(world):
    watch = world.watch()
    assert all(command in text(world, watch, "", "/help")[1] for command in watch.started["wait"].values())
