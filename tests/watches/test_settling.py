"""A commit's items can become readable one by one, and nothing may act on a part of one."""

from contextlib import contextmanager

import pytest

from wakewhen.model.limits import DAY, HOUR
from wakewhen.storage import layout
from wakewhen.storage.items import Delete, Put, StoreUnavailable

JSON = {"type": "application/json"}


@contextmanager
def lagging(world, address, earlier=None):
    """Inside this, the address still reads as an earlier item, or as nothing."""
    current = world.store.get(address)
    world.store.write(Put(earlier) if earlier else Delete(address))
    yield
    world.store.write(Put(current))


def caller(world):
    return world.service.callers.authenticate(f"Bearer {world.admin}")


@pytest.mark.parametrize("kind", ["page", "script"])
def test_a_check_never_compares_with_a_baseline_that_was_replaced(world, kind):
    world.show("[1]", **JSON)
    script = 'for (const n of tools.web.get({url: "$PAGE"})) if (n > state.last) emit({added: [state.last = n]})'
    if kind == "page":
        watch = world.watch({"type": "new_items", "path": "$"})
    else:
        watch = world.monitor(script, state={"last": 0})
    address = layout.baseline(watch.ref, "c0") if kind == "page" else layout.script_record(watch.ref)
    earlier = world.store.get(address)
    assert watch.sees("[1, 2]", **JSON)

    world.show("[1, 2, 3]", **JSON)
    with lagging(world, address, earlier), pytest.raises(StoreUnavailable):
        world.checker.check_now(watch.ref)
    world.advance(180)
    assert [event["data"].get("matched", [event["data"]])[0]["added"] for event in watch.news()] == [[3]]


def test_a_waiter_waits_for_a_hole_in_any_recent_commit(world):
    watch = world.watch()
    watch.sees("one"), watch.sees("two")
    with lagging(world, layout.event(watch.ref, 1)):
        assert watch.peek() == {"events": [], "cursor": 0, "status": "active", "reason": None}
    assert [event["seq"] for event in watch.peek()["events"]] == [1, 2]


def test_a_hole_among_old_events_is_not_waited_for(world):
    watch = world.watch(intervalSeconds=30 * DAY)
    for text in ("one", "two", "three"):
        watch.sees(text)
    world.now += 2 * HOUR
    world.store.write(Delete(layout.event(watch.ref, 2)))
    assert (watch.peek()["missed"], [event["seq"] for event in watch.peek()["events"]]) == (1, [1, 3])


def test_dispatch_waits_for_the_status_that_it_was_told_of(world):
    watch = world.watch()
    earlier = world.store.get(layout.state(watch.ref))
    world.service.actions.cancel(caller(world), watch.ref)
    with lagging(world, layout.state(watch.ref), earlier), pytest.raises(StoreUnavailable):
        world.dispatch()
    world.now += 60
    world.sweeper.sweep()
    assert not world.schedules


@pytest.mark.parametrize("name", ["definition", "condition#c0", "event#0000000001"])
def test_no_item_outlives_its_watch(world, name):
    watch = world.watch()
    watch.sees("<p>News</p>")
    world.service.actions.cancel(caller(world), watch.ref)
    with lagging(world, layout.of_watch(watch.ref, name)), pytest.raises(StoreUnavailable):
        world.dispatch()
    world.now += 60
    world.sweeper.sweep()
    world.store.purge(world.now + 8 * DAY)
    assert world.store.query(f"w#{watch.ref}") == []


def test_a_watch_started_just_before_its_key_was_deleted_does_not_outlive_it(world):
    key = world.ok("POST", "/v1/keys", {"user": "dev"})
    watch = world.watch(key=key["key"])
    (listing,) = world.store.query(layout.watch_index("acme", "page", live=True))
    with lagging(world, listing.address):
        world.ok("DELETE", f"/v1/keys/{key['id']}")
    world.now += 60
    world.sweeper.sweep()
    assert watch.peek()["reason"] == "access revoked"
    assert world.store.due(layout.REVOKED_LANE, world.now) == []
