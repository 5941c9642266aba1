"""What a failing store, a dead process or a long sleep leaves undone comes right by itself."""

import pytest

from wakewhen.model.limits import DAY, HOUR, MINUTE
from wakewhen.storage import layout
from wakewhen.storage.items import PENDING, StoreUnavailable


def failing(monkeypatch, world, method, when, lands=False):
    real = getattr(world.store, method)

    def call(*arguments, **options):
        if not when(*arguments):
            return real(*arguments, **options)
        if lands:
            real(*arguments, **options)
        raise StoreUnavailable("throttled")

    monkeypatch.setattr(world.store, method, call)


@pytest.mark.parametrize(("action", "later"), [("pause", 0), ("cancel", 0), ("cancel", 8 * DAY)])
def test_a_timer_that_was_set_just_as_its_watch_stopped_is_cleared(world, action, later):
    watch = world.watch()
    timetable, _ = world.schedules[watch.ref]
    watch.do("pause") if action == "pause" else world.ok("DELETE", watch.path)
    world.now += later
    world.set(watch.ref, timetable, world.now)
    world.advance(25 * MINUTE)
    assert not world.schedules


def test_a_sweep_that_cannot_look_for_one_kind_of_leftover_still_does_the_rest(world, monkeypatch):
    watch = world.watch(ttlSeconds=60)
    world.now += 60
    failing(monkeypatch, world, "due", lambda lane, *_: lane == PENDING)
    with pytest.raises(StoreUnavailable):
        world.sweeper.sweep()
    world.dispatch()
    assert [event["id"] for event in world.published] == [f"{watch.ref}:1"]


def test_a_key_is_deleted_even_if_the_sweep_has_to_cancel_its_watches(world, monkeypatch):
    keys = [world.ok("POST", "/v1/keys", {"user": "dev"}) for _ in range(4)]
    watches = [world.watch(key=key["key"]) for key in keys]
    with monkeypatch.context() as patch:
        failing(patch, world, "query", lambda partition, *_: partition.startswith("l#"))
        for key in keys:
            world.ok("DELETE", f"/v1/keys/{key['id']}")
    world.now += MINUTE
    world.sweeper.sweep()
    assert {watch.peek()["reason"] for watch in watches} == {"access revoked"}


def test_an_idempotency_key_is_freed_if_claiming_it_seemed_to_fail(world, monkeypatch):
    def is_claim(first, *_):
        return hasattr(first, "item") and first.item.address.partition.startswith("i#")

    with monkeypatch.context() as patch:
        failing(patch, world, "write", is_claim, lands=True)
        world.refused(503, "POST", "/v1/watches", world.page_body(idempotencyKey="once"))
    assert world.watch(idempotencyKey="once").started["status"] == "active"


def test_a_script_that_stalled_before_its_lease_does_not_take_an_old_slot(world, monkeypatch):
    monitor, change = world.monitor("emit(1)"), world.watches.try_change
    world.now = slot = world.schedules[monitor.ref][1]

    def stall(*arguments, **options):
        monkeypatch.setattr(world.watches, "try_change", change)
        world.advance(5 * MINUTE)
        return change(*arguments, **options)

    monkeypatch.setattr(world.watches, "try_change", stall)
    world.checker.tick(monitor.ref, slot)
    assert monitor.summary()["checks"] == 1 + 6


def test_days_asleep_are_not_days_of_failure(world):
    watch = world.watch()
    world.show("", status=500)
    world.advance(2 * MINUTE)
    world.now += 4 * DAY
    world.advance(HOUR)
    assert (watch.summary()["status"], watch.kinds()) == ("active", ["poll.failed"])


def test_a_webhook_whose_day_passed_in_an_outage_is_still_retried(world):
    monitor = world.monitor("emit(1); stop('over')", webhook={"url": world.site.url("/hook")})
    world.now += 2 * DAY
    delays = [world.deliverer.deliver(monitor.ref, 1, attempt) for attempt in range(1, 13)]
    assert (sum(delays[:-1]) > HOUR, delays[-1]) == (True, None)


def test_a_failed_check_now_does_not_cut_a_retry_after_short(world):
    watch = world.watch()
    watch.sees("", status=429, headers={"Retry-After": "1800"})
    promised = watch.summary()["nextCheckAt"]
    watch.sees("", status=500)
    assert watch.summary()["nextCheckAt"] == promised


def test_a_state_stays_within_one_write_unit_whatever_is_added_to_it(world):
    world.show(f"<p>{'long ' * 100}</p>", headers={"ETag": f'"{"e" * 100}"'})
    conditions = [{"type": "selector_text", "selector": "p", "op": "contains", "value": "long"}] * 4
    watch = world.watch(*conditions, webhook={"url": world.site.url("/hook")})
    world.deliverer.deliver(watch.ref, 1, 1)
    assert watch.summary()["webhookError"]
    assert len(world.store.get(layout.state(watch.ref)).body) <= 900


def test_a_monitor_that_has_gone_quiet_forgets_when_it_emitted(world):
    monitor = world.monitor("if (!state.done) for (let i = 0; i < 60; i++) emit(i); state.done = true", interval=1800)
    world.advance(2 * HOUR)
    assert len(world.store.get(layout.state(monitor.ref)).body) < 300
