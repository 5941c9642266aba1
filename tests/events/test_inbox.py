"""The inbox has the events of all of a person's watches, once each and in each watch's order."""

import asyncio
from functools import partial

import pytest

from wakewhen.events.owner_waits import InboxFilter
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import DAY
from wakewhen.storage import layout
from wakewhen.storage.items import Delete, Put


def authenticate(world, key=None):
    return partial(world.service.callers.authenticate, f"Bearer {key or world.admin}")


def inbox(world, after=0, key=None, **only):
    return asyncio.run(world.service.owner_waits.inbox(authenticate(world, key), after, 0, InboxFilter(**only)))


def data(reply):
    return [event["data"] for event in reply["events"]]


@pytest.mark.parametrize("store", ["sqlite", "dynamo"])
def test_a_cursor_gives_the_events_of_watches_started_later(make_world, store):
    world = make_world(store)
    world.monitor("emit('a'); emit('b')")
    first = inbox(world)
    world.monitor("emit('c')")
    assert (data(first), data(inbox(world, first["cursor"]))) == (["a", "b"], ["c"])


def test_dispatches_that_are_repeated_or_reversed_file_each_event_once_and_in_order(world):
    monitor = world.monitor("emit(state.n = (state.n ?? 0) + 1)")
    world.checker.check_now(monitor.ref)
    world.checker.check_now(monitor.ref)
    world.notices[:] = [*reversed(world.notices)] * 2
    world.dispatch()
    assert data(inbox(world)) == [1, 2, 3]


def test_a_cursor_never_passes_an_entry_that_is_not_readable_yet(world):
    world.monitor("emit(1); emit(2); emit(3)")
    late = world.store.get(layout.log_entry(layout.inbox_position("acme", "admin").partition, 2))
    world.store.write(Delete(late.address))
    first = inbox(world)
    world.store.write(Put(late))
    assert (data(first), data(inbox(world, first["cursor"]))) == ([1], [2, 3])


def test_without_a_cursor_the_latest_twenty_come_and_run_narrows_them(world):
    world.monitor("emit('early')", parentRunId="first")
    world.monitor("for (let n = 0; n < 50; n++) emit(n)")
    latest = inbox(world, None)
    assert (data(latest), latest["cursor"]) == (list(range(30, 50)), 51)
    for after in (None, 0):
        narrowed = inbox(world, after, run="first")
        assert (data(narrowed), narrowed["cursor"]) == (["early"], 51)


def test_a_long_backlog_comes_in_pages(world):
    for _ in range(3):
        world.monitor("for (let n = 0; n < 50; n++) emit(n)")
    first = inbox(world)
    assert data(first) + data(inbox(world, first["cursor"])) == list(range(50)) * 3
    assert len(first["events"]) == 100


def test_nobody_else_sees_them_and_a_key_needs_the_right_to_rotate(world):
    key = world.key("dev")
    watch = world.monitor("emit('private')", key=key)
    assert data(inbox(world)) == []
    assert data(inbox(world, key=world.key("dev"))) == ["private"]
    narrow = world.key("dev", tools=["monitor_start", "monitor_wait"])
    with pytest.raises(Refusal, match="does not declare"):
        inbox(world, key=narrow)
    assert data(inbox(world, key=world.key("dev", allow=["tool.web_poll"]))) == []
    for other in (narrow, world.admin):
        with pytest.raises(Refusal):
            asyncio.run(world.service.owner_waits.wait(authenticate(world, other), watch.ref, 0, 0))
    assert data(asyncio.run(world.service.owner_waits.wait(authenticate(world, key), "monitor", 0, 0))) == ["private"]


@pytest.mark.parametrize("deleted", [False, True])
def test_a_waiter_is_woken_unless_its_key_has_been_deleted(world, deleted):
    key = world.ok("POST", "/v1/keys", {"user": "admin"})

    async def wait_and_fire():
        waiting = world.service.owner_waits.inbox(authenticate(world, key["key"]), 0, 60, InboxFilter())
        waiting = asyncio.ensure_future(waiting)
        await asyncio.sleep(0)
        if deleted:
            await world.request("DELETE", f"/v1/keys/{key['id']}")
        await world.request("POST", "/v1/monitors", {"name": "m", "script": "emit(1)"})
        return await asyncio.wait_for(waiting, 5)

    if deleted:
        with pytest.raises(Refusal, match="deleted"):
            asyncio.run(wait_and_fire())
    else:
        assert data(asyncio.run(wait_and_fire())) == [1]


def test_events_that_went_with_their_watch_are_counted_as_missed(world):
    world.monitor("emit(1); stop()")
    world.now += 8 * DAY
    assert inbox(world) == {"events": [], "cursor": 1, "missed": 1}


def test_a_cursor_past_the_end_skips_no_later_event(world):
    watch = world.watch()
    cursor = world.ok("GET", "/v1/inbox?after=500&timeout=0")["cursor"]
    watch.sees("<p>News</p>")
    assert len(world.ok("GET", f"/v1/inbox?after={cursor}&timeout=0")["events"]) == 1
