"""A watch keeps looking until its end, and shows when it cannot."""

import pytest

from wakewhen.api.service import Service
from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import DAY, KB
from wakewhen.storage import layout

CALL = 'tools.web.get({url: "$PAGE"})'


def test_two_monitors_are_paced_to_last_the_day(make_world):
    world = make_world(max_daily_tool_calls=200)
    first, second = (world.monitor(CALL, interval=600, ttl=2 * DAY) for _ in range(2))
    assert (first.started["intervalSeconds"], second.started["intervalSeconds"]) == (600, 1200)
    assert "every 1200 s" in second.first["warnings"][0]["message"]
    assert [row["intervalSeconds"] for row in world.ok("GET", "/v1/watches")["watches"]] == [1200, 1200]
    world.advance(DAY - 3600)
    calls = len(world.site.requests)
    world.advance(3599)
    assert calls < len(world.site.requests) <= 200
    assert first.kinds() == second.kinds() == []
    second.do("pause")
    world.advance(2)
    assert first.summary()["intervalSeconds"] == 600


@pytest.mark.parametrize(("interval", "appears_at"), [(30, 260), (300, 400)])
def test_a_watch_looks_once_more_before_it_expires(world, interval, appears_at):
    world.show("Not here", status=404)
    watch = world.watch({"type": "text_contains", "value": "live"}, intervalSeconds=interval, ttlSeconds=450)
    for second in range(0, 460, 10):
        if second == appears_at:
            world.show("<p>It is live</p>")
        if second % 60 == 0:
            world.sweeper.sweep()
        world.advance(10)
    assert watch.kinds()[-2:] == ["poll.triggered", "poll.expired"]


def test_an_interval_longer_than_the_life_is_refused(world):
    assert world.refused(400, "POST", "/v1/monitors", {"name": "m", "script": "1", "interval": 2 * DAY}) == {
        "code": "invalid_request",
        "field": "interval",
        "message": "interval: is 172800 s, but the watch would expire after 86400 s, before its next check. "
        "Shorten it, or raise ttl.",
    }


def test_being_offline_is_no_reading_and_no_backoff(world, monkeypatch):
    def offline(_):
        raise CheckFailed("offline", "This machine is offline.")

    watch = world.watch({"type": "status", "op": "ne", "value": 200})
    with monkeypatch.context() as patch:
        patch.setattr(world.checker.web, "fetch", offline)
        world.advance(1800)
        slot = world.schedules[watch.ref][1] - 60
        assert world.checker.tick(watch.ref, slot) == 5
    summary = watch.summary()
    assert (watch.news(), summary["consecutiveFailures"], summary["lastError"]["code"]) == ([], 0, "offline")
    assert world.checker.tick(watch.ref, slot) is None
    assert (watch.summary()["checks"], watch.summary()["lastError"]) == (2, None)


@pytest.mark.parametrize(
    ("page", "code"),
    [("<i>120</i>", "no_match"), ("<title>Sign in</title><form><input type=password></form>", "blocked")],
)
def test_a_watch_whose_value_has_gone_is_failing_until_it_is_back(world, page, code):
    world.show("<b>120</b>")
    watch = world.watch({"type": "selector_text", "selector": "b", "op": "lt", "value": 100})
    world.show(page)
    world.advance(180)
    (row,) = world.ok("GET", "/v1/watches?status=failing")["watches"]
    assert row["lastError"]["code"] == code
    watch.sees("<b>120</b>")
    assert world.ok("GET", "/v1/watches?status=failing")["watches"] == []


def test_a_late_check_shows(world):
    watch = world.watch(intervalSeconds=600)
    slot = world.schedules[watch.ref][1]
    world.now = slot + 200
    world.checker.tick(watch.ref, slot)
    assert (watch.summary()["overdue"], watch.summary()["lateSeconds"]) == (True, 200)


def test_a_start_that_was_killed_can_be_repeated_at_once_after_a_restart(world, monkeypatch):
    body = world.page_body(idempotencyKey="once")
    with monkeypatch.context() as patch:
        patch.setattr(world.checker.web, "fetch", lambda _: patch.setattr(world.store, "write", None) or 1 / 0)
        world.call("POST", "/v1/watches", body)
    world.now += 1
    restarted = Service(*world.core, world.settings, sole_server=True, **world.ports)
    world.service.starter = restarted.starter
    assert world.ok("POST", "/v1/watches", body)["status"] == "active"


def test_a_busy_monitors_state_stays_within_one_write_unit(make_world):
    world = make_world()
    monitor = world.monitor(f"{CALL}; emit(1)")
    world.advance(3500)
    assert monitor.summary()["triggers"] >= 59
    assert len(world.store.get(layout.state(monitor.ref)).body) < KB / 2


def test_a_default_name_tells_watches_apart_and_shows_others_only_the_host(world):
    key = world.key("dev")
    for path in ("/page?id=1", "/page?id=2&token=hunter2hunter2"):
        world.watch(url=world.site.url(path), key=key, note=f"for Christmas {path[9]}")
    names = {row["name"] for row in world.ok("GET", "/v1/watches", key=key)["watches"]}
    assert names == {"127.0.0.1/page?id=1 (c0)", "127.0.0.1/page?id=2&token=*** (c0)"}
    assert {row["name"] for row in world.ok("GET", "/v1/watches")["watches"]} == {"127.0.0.1"}
    assert len(world.ok("GET", "/v1/watches?q=christmas", key=key)["watches"]) == 2
    assert world.ok("GET", "/v1/watches?q=christmas")["watches"] == []


def test_the_list_can_show_the_watches_that_have_fired(world):
    world.watch()
    fired = world.monitor("emit(1)")
    (row,) = world.ok("GET", "/v1/watches?status=fired")["watches"]
    assert (row["ref"], row["lastTriggeredAt"]) == (fired.ref, "2027-01-02T00:00:00Z")


@pytest.mark.parametrize("store", ["sqlite", "dynamo"])
def test_a_search_follows_edits_and_endings_in_any_script(make_world, store):
    world = make_world(store)

    def found(words, status="live"):
        return [row["ref"] for row in world.ok("GET", "/v1/watches", params={"q": words, "status": status})["watches"]]

    watch, _ = world.watch(name="Große Lampe"), world.watch(name="Tisch")
    assert found("LAMPE grosse") == [watch.ref]
    world.ok("PATCH", watch.path, {"name": "Стол"})
    assert (found("lampe"), found("стол")) == ([], [watch.ref])
    world.ok("DELETE", watch.path)
    assert (found("стол"), found("стол", "all")) == ([], [watch.ref])


def test_a_monitor_that_was_offline_at_its_time_is_tried_again_and_uses_no_quota(make_world, monkeypatch):
    def offline(_):
        raise CheckFailed("offline", "This machine is offline.")

    world = make_world(max_daily_tool_calls=2)
    monitor = world.monitor(f"{CALL}; emit(1)", schedule={"cron": "0 9 * * *"}, ttl=7 * DAY)
    monitor.news()
    slot, gaps = world.now + 9 * 3600, []
    world.now = slot
    with monkeypatch.context() as patch:
        patch.setattr(world.checker.web, "fetch", offline)
        for _ in range(9):
            gaps.append(world.checker.tick(monitor.ref, slot))
            world.now += gaps[-1]
    assert gaps == [5, 5, 10, 20, 40, 80, 160, 300, 300]
    assert [world.checker.tick(monitor.ref, slot) for _ in range(2)] == [None, None]
    assert monitor.kinds() == ["poll.triggered"]


def test_pacing_skips_no_run_of_a_monitor_that_needs_few_calls(make_world):
    world = make_world(max_daily_tool_calls=80)
    world.monitor(CALL, interval=60, ttl=7 * DAY)
    daily = world.monitor(f"{CALL}; emit(1)", schedule={"cron": "0 9 * * *"}, ttl=7 * DAY)
    daily.news()
    world.advance(2 * DAY)
    assert [event["time"] for event in daily.news()] == ["2027-01-02T09:00:00Z", "2027-01-03T09:00:00Z"]
    assert (daily.summary()["intervalSeconds"], daily.summary()["warnings"]) == (DAY, [])


def test_a_short_lived_monitor_that_the_quota_can_afford_is_not_slowed(world):
    assert world.monitor(CALL, interval=30, ttl=3600).started["intervalSeconds"] == 30
