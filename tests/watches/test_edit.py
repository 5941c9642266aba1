"""An owner sees and changes a watch with their key alone."""

import asyncio

import pytest

from wakewhen.model.errors import Refusal
from wakewhen.model.limits import DAY

PRICE = {"type": "selector_text", "selector": ".price"}


def price(value):
    return f"<p class=price>{value}</p>"


def edit(watch, **patch):
    world = watch.world
    caller = world.service.callers.authenticate(f"Bearer {world.admin}")
    report = world.service.editor.edit(caller, watch.ref, patch)
    world.dispatch()
    return report


def detail(watch):
    world = watch.world
    return world.service.details.get(world.service.callers.authenticate(f"Bearer {world.admin}"), watch.ref)


@pytest.mark.parametrize("store", ["sqlite", "dynamo"])
def test_a_corrected_threshold_reports_the_drop_that_it_had_missed(make_world, store):
    world = make_world(store)
    world.show(price(129))
    watch = world.watch({**PRICE, "op": "dropped", "value": 50})
    assert watch.sees(price(99)) == []
    assert edit(watch, conditions=[{"id": "c0", **PRICE, "op": "dropped", "value": 20}])["fired"]
    (event,) = watch.news()
    assert event["data"]["matched"] == [{"id": "c0", "value": 99, "previous": 129}]


def test_baselines_follow_their_conditions_when_these_are_reordered_or_renamed(world):
    world.show("<h1>One</h1><p>Terms</p>")
    title, terms = ({"type": "content_changed", "selector": selector} for selector in ("h1", "p"))
    watch = world.watch(title, terms)
    world.show("<h1>One</h1><p>New terms</p>")
    edit(watch, conditions=[{"id": "terms", **terms}, {"id": "c0", **title}])
    (event,) = watch.news()
    assert event["data"]["matched"] == [{"id": "terms", "added": ["New terms"], "removed": ["Terms"]}]
    assert len(world.store.query(f"w#{watch.ref}", "condition#")) == 2


@pytest.mark.parametrize(
    "patch",
    [
        {"note": "Buy it"},
        {"ignore": [{"selector": "i"}]},
        {"conditions": [{"id": "c0", "type": "content_changed", "selector": "i"}]},
        {"headers": {"Accept-Language": "de"}},
        {"intervalSeconds": 120, "firePolicy": "crossing"},
    ],
)
def test_an_edit_alone_never_fires(world, patch):
    def page(exchange):
        word = "Hallo" if exchange.headers.get("Accept-Language") == "de" else "Hello"
        exchange.reply(f"<p class=price>5</p><i>{word}</i>")

    world.site.handle("/page", page)
    watch = world.watch({"type": "content_changed"}, {**PRICE, "op": "lt", "value": 10})
    watch.news()
    assert edit(watch, **patch)["ok"]
    world.advance(600)
    assert watch.news() == []


def test_the_definition_can_be_sent_back_as_it_was_shown(world):
    url, hook = world.site.url("/page?token=hunter2hunter2"), {"url": world.site.url("/hook?token=hunter3hunter3")}
    watch = world.watch({**PRICE, "op": "lt", "value": 100, "not": True}, url=url, webhook=hook, note="Buy")
    shown = detail(watch)["definition"]
    assert "hunter" not in str(shown)
    assert "webhookSecret" not in edit(watch, **shown)
    assert detail(watch)["definition"] == shown
    assert world.watches.load(watch.ref).definition.destinations.webhook.url == hook["url"]


def test_a_new_interval_name_and_lifetime_take_effect(world):
    watch = world.watch(note="old", ttlSeconds=600)
    edit(watch, intervalSeconds=600, name="lamp", note=None, ttlSeconds=DAY)
    checks = watch.summary()["checks"]
    world.advance(3600)
    (row,) = world.ok("GET", "/v1/watches?q=lamp")["watches"]
    assert (row["checks"] - checks, row["intervalSeconds"], row["expiresAt"]) == (6, 600, "2027-01-03T00:00:00Z")
    watch.sees("<p>News</p>")
    assert (watch.peek()["events"][0]["name"], watch.peek()["events"][0]["note"]) == ("lamp", None)


@pytest.mark.parametrize(
    ("patch", "field"),
    [
        ({"url": "http://127.0.0.1/other"}, "url"),
        ({"url": None}, "url"),
        ({"script": "1"}, "script"),
        ({"nmae": "x"}, "nmae"),
        ({"conditions": [{"id": "a", "type": "selector_exists", "selector": "p["}]}, "conditions[0].selector"),
    ],
)
def test_a_refused_edit_changes_nothing(world, patch, field):
    watch = world.watch()
    before = detail(watch)
    with pytest.raises(Refusal) as refused:
        edit(watch, **patch)
    assert (refused.value.field, detail(watch)) == (field, before)


def test_a_monitor_keeps_its_state_and_gains_a_webhook(world):
    monitor = world.monitor("emit(state.n = (state.n ?? 0) + 1)")
    assert edit(monitor, interval=120, webhook={"url": world.site.url("/hook")})["webhookSecret"].startswith("whsec_")
    assert [event["data"] for event in monitor.news()] == [1, 2]
    assert world.queued == [(monitor.ref, 2)]


def test_a_waiter_sleeps_through_an_edit_and_gets_its_event(world):
    world.show(price(250))
    watch = world.watch({**PRICE, "op": "lt", "value": 100})

    async def both():
        waiting = asyncio.ensure_future(world.service.waiting.wait(watch.secret, 0, 60))
        await asyncio.sleep(0)
        edit(watch, conditions=[{"id": "c0", **PRICE, "op": "lt", "value": 300}])
        return await waiting

    assert [event["seq"] for event in asyncio.run(both())["events"]] == [1]


def test_a_check_that_began_before_an_edit_commits_nothing(world):
    watch = world.watch()

    def page(exchange):
        world.show("<p>Nothing yet</p>")
        edit(watch, conditions=[{"id": "other", "type": "text_contains", "value": "never"}])
        exchange.reply("<p>News</p>")

    world.site.handle("/page", page)
    world.advance(60)
    assert watch.news() == []


def test_the_owner_is_told_why_a_watch_is_quiet(world):
    world.show(price(250))
    watch = world.watch({**PRICE, "op": "lt", "value": 100}, firePolicy="cooldown", cooldownSeconds=14 * 3600)
    assert detail(watch)["quiet"] == ".price is 250, not below 100"
    assert [(each["id"], each["value"], each["holds"]) for each in detail(watch)["readings"]] == [("c0", 250, False)]
    watch.sees(price(99))
    assert detail(watch)["quiet"] == "cooling down until 14:00 UTC"


def test_the_history_has_a_row_for_each_new_value_whether_or_not_it_fired(world):
    world.show(price(120))
    watch = world.watch({**PRICE, "op": "lt", "value": 100})
    for value in (120, 110, 115.5, 115.5, 99.99):
        world.show(price(value))
        world.advance(60)
    rows = world.watches.history(watch.ref)
    assert [row["values"] for row in rows] == [{"c0": value} for value in (120, 110, 115.5, 99.99)]
    assert rows[0]["time"] == "2027-01-02T00:00:00Z"


def test_the_history_keeps_its_latest_rows(world, monkeypatch):
    monkeypatch.setattr("wakewhen.storage.layout.HISTORY_ROWS", 3)
    watch = world.watch({**PRICE, "op": "lt", "value": 0})
    for value in range(1, 8):
        watch.sees(price(value))
    assert [row["values"]["c0"] for row in world.watches.history(watch.ref)] == [5, 6, 7]


def test_a_new_interval_must_fit_the_time_that_is_really_left(world):
    renewed, ending = world.watch(ttlSeconds=600), world.watch(ttlSeconds=DAY)
    renewed.do("renew", {"ttlSeconds": DAY})
    ending.do("renew", {"ttlSeconds": 600})
    assert edit(renewed, intervalSeconds=3600)["ok"]
    assert "expire after 600 s" in world.refused(400, "PATCH", ending.path, {"intervalSeconds": 3600})["message"]
    assert edit(ending, intervalSeconds=3600, ttlSeconds=7200)["ok"]


def test_a_note_can_be_edited_after_the_last_cron_time(world):
    watch = world.watch(intervalSeconds=None, schedule={"cron": "0 1 2 * *"}, ttlSeconds=DAY)
    world.advance(7200)
    assert edit(watch, note="Buy it")["ok"]
