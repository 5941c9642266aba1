"""A watch's life after its start: pause, renewal, rotation, its end, and lists."""

import pytest

from wakewhen.model.limits import DAY


def test_expiry_is_an_event_that_explains_itself(world):
    world.show("<b>120</b>")
    watch = world.watch({"type": "selector_text", "selector": "b", "op": "lt", "value": 100}, ttlSeconds=120)
    world.advance(500)
    waited = watch.peek()
    assert (waited["status"], waited["reason"]) == ("expired", "expired")
    assert waited["events"][0]["data"] == {
        "checks": 4,
        "triggers": 0,
        "conditions": [{"id": "c0", "holds": False, "value": 120}],
    }
    assert not world.schedules


@pytest.mark.parametrize("finder", ["sweep", "read"])
def test_a_paused_watch_expires_without_a_tick(world, finder):
    watch = world.watch(ttlSeconds=120)
    watch.do("pause")
    world.advance(120)
    if finder == "sweep":
        world.sweeper.sweep()
        world.dispatch()
    else:
        assert watch.summary()["status"] == "expired"
    assert [event["kind"] for event in world.published] == ["poll.expired"]


def test_a_change_during_a_pause_fires_on_resuming(world):
    watch = world.watch(intervalSeconds=3600)
    assert watch.do("pause")["status"] == "paused"
    world.show("<p>News</p>")
    world.advance(DAY + 1800)
    assert watch.summary()["checks"] == 1
    assert watch.do("resume")["status"] == "active"
    world.advance(1)
    assert watch.kinds() == ["poll.triggered"]


def test_renewing_counts_from_now(world):
    watch = world.watch(ttlSeconds=100)
    world.advance(90)
    assert watch.do("renew", {"ttlSeconds": 3510})["expiresAt"] == "2027-01-02T01:00:00Z"
    world.advance(3000)
    assert watch.summary()["status"] == "active"


def test_nothing_of_a_renewed_watch_is_deleted_at_its_first_expiry(world):
    watch = world.watch(ttlSeconds=100)
    watch.do("renew", {"ttlSeconds": 30 * DAY})
    world.now += 29 * DAY
    world.store.purge(world.now)
    world.watches._definition.cache_clear()
    assert watch.sees("<p>News</p>")[0]["matched"][0]["removed"] == ["Nothing yet"]


def test_a_check_that_outlasts_its_watch_logs_only_the_expiry(world):
    watch = world.watch(ttlSeconds=100)

    def slowly(exchange):
        world.now += 100
        exchange.reply("<p>News</p>")

    world.site.handle("/page", slowly)
    world.advance(60)
    assert watch.kinds() == ["poll.expired"]


def test_a_monitor_is_renewed_for_7_days_at_most(world):
    monitor = world.monitor("return")
    assert world.refused(400, "POST", f"{monitor.path}/renew", {"ttlSeconds": 8 * DAY})["field"] == "ttlSeconds"


def test_rotating_replaces_the_secret_even_after_the_end(world):
    watch = world.watch({"type": "text_contains", "value": "yet"}, firePolicy="once")
    old, watch.secret = watch.secret, watch.do("rotate")["monitor"]
    assert watch.kinds() == ["poll.triggered"]
    world.refused(404, "GET", f"/m/{old}")
    world.refused(404, "DELETE", f"/v1/watches/{old}")


def test_cancelling_twice_changes_nothing(world):
    watch = world.watch()
    for name in (watch.secret, watch.ref):
        assert world.ok("DELETE", f"/v1/watches/{name}") == {"jobId": watch.ref, "status": "cancelled"}
    assert watch.peek() == {"events": [], "cursor": 0, "status": "cancelled", "reason": "cancelled"}
    assert not world.schedules
    for action in ("check", "pause", "resume"):
        assert world.refused(409, "POST", f"{watch.path}/{action}")["code"] == "conflict"


def test_an_owner_is_told_when_someone_else_cancels(world):
    watch = world.watch(key=world.key("dev"))
    world.ok("DELETE", watch.path, key=world.key("ops"))
    (event,) = watch.news()
    assert (event["kind"], event["data"]["error"]["code"], event["data"]["status"]) == (
        "poll.failed",
        *["cancelled"] * 2,
    )


def test_an_ended_watch_is_forgotten_after_7_days(world):
    watch = world.watch()
    watch.sees("<p>News</p>")
    world.ok("DELETE", watch.path)
    world.advance(7 * DAY - 1)
    assert len(world.ok("GET", "/v1/watches?status=all")["watches"]) == 1
    world.advance(2)
    assert world.ok("GET", "/v1/watches?status=all")["watches"] == []
    world.refused(404, "GET", f"/m/{watch.secret}")
    world.store.purge(world.now)
    assert world.store.query(f"w#{watch.ref}") == []


def test_check_now_is_limited_to_one_in_the_interval_floor(make_world):
    world = make_world(min_interval_seconds=30)
    watch = world.watch()
    watch.do("check")
    world.advance(10)
    assert "20 s" in world.refused(429, "POST", f"{watch.path}/check")["message"]
    world.advance(20)
    assert watch.do("check")["ok"]


@pytest.mark.parametrize(
    ("meanwhile", "kinds"),
    [
        (lambda s, caller, ref: s.actions.renew(caller, ref, 999), ["poll.triggered"]),
        (lambda s, caller, ref: s.actions.check_now(caller, ref), ["poll.triggered"]),
        (lambda s, caller, ref: s.actions.cancel(caller, ref), []),
        (lambda s, caller, ref: s.actions.pause(caller, ref), []),
    ],
    ids=["renewal", "another check", "cancel", "pause"],
)
def test_a_check_that_is_raced_commits_once_or_not_at_all(world, meanwhile, kinds):
    watch = world.watch()

    def interrupt(exchange):
        world.show("<p>News</p>")
        meanwhile(world.service, world.service.callers.authenticate(f"Bearer {world.admin}"), watch.ref)
        exchange.reply("<p>News</p>")

    world.site.handle("/page", interrupt)
    world.checker.tick(watch.ref, world.schedules[watch.ref][1])
    assert watch.kinds() == kinds


def test_the_sweep_brings_back_a_lost_schedule(world):
    watch = world.watch()
    world.schedules.clear()
    world.show("<p>News</p>")
    for _ in range(20):
        world.advance(60)
        world.sweeper.sweep()
    assert watch.kinds() == ["poll.triggered"]


def test_the_sweep_pushes_what_the_feed_dropped(world):
    watch = world.watch()
    world.show("<p>News</p>")
    world.checker.check_now(watch.ref)
    world.notices.clear()
    for _ in range(2):
        world.advance(60)
        world.sweeper.sweep()
    (event,) = world.published
    assert (event["id"], event["org"], event["user"], event["app"]) == (f"{watch.ref}:1", "acme", "admin", None)


def test_lists_page_through_both_kinds_newest_first(world):
    refs = []
    for n in range(7):
        refs.insert(0, (world.monitor("return") if n % 3 == 0 else world.watch()).ref)
        world.now += 1
    world.ok("DELETE", f"/v1/watches/{refs[2]}")

    def listed(query):
        found, cursor = [], ""
        while cursor is not None:
            page = world.ok("GET", f"/v1/watches?limit=2&cursor={cursor}&{query}")
            found, cursor = found + [each["ref"] for each in page["watches"]], page["nextCursor"]
        return found

    assert listed("status=all") == refs
    assert listed("") == refs[:2] + refs[3:]
    assert listed("kind=script") == refs[::3]
    assert listed("status=cancelled") == [refs[2]]
    assert listed("user=nobody") == []
