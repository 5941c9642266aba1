"""Cron schedules, across changes of daylight saving."""

import pytest

from tests.docs.examples import recipe
from tests.sources.test_other_sources import start
from wakewhen.model.limits import DAY
from wakewhen.model.times import from_iso, iso


def check_times(world, begin, days, body):
    world.now, times = from_iso(begin), []
    world.site.handle("/page", lambda asked: (times.append(iso(world.now)[5:16]), asked.reply("same")))
    watch = start(world, body | {"url": world.site.url("/page")})
    times.clear()
    world.advance(days * DAY)
    assert not watch.summary()["overdue"]
    return times


def cron(world, expression, zone="Europe/Berlin"):
    return recipe(world.site, "on weekdays") | {"schedule": {"cron": expression, "timeZone": zone}}


def test_the_recipe_keeps_its_local_time_and_skips_the_weekend(world):
    times = check_times(world, "2027-03-25T12:00Z", 5, recipe(world.site, "on weekdays"))
    assert times == ["03-26T10:30", "03-29T09:30", "03-30T09:30"]


@pytest.mark.parametrize(
    ("begin", "expected"),
    [
        ("2027-03-26T12:00Z", ["03-27T01:30", "03-28T01:00", "03-29T00:30"]),
        ("2027-10-29T12:00Z", ["10-30T00:30", "10-31T00:30", "11-01T01:30"]),
    ],
)
def test_a_time_that_is_skipped_or_repeated_is_checked_once(world, begin, expected):
    assert check_times(world, begin, 3, cron(world, "30 2 * * *")) == expected


@pytest.mark.parametrize("begin", ["2027-03-27T12:10Z", "2027-10-30T12:10Z"])
def test_an_hourly_schedule_has_24_checks_in_24_hours(world, begin):
    assert len(set(check_times(world, begin, 1, cron(world, "@hourly")))) == 24


def test_a_tick_that_is_not_a_slot_is_dropped(world):
    watch = start(world, cron(world, "0 9 * * MON", "utc"))
    assert watch.summary()["nextCheckAt"] == "2027-01-04T09:00:00Z"
    for day in range(4):
        world.now = from_iso("2027-01-02T09:00Z") + day * DAY
        world.checker.tick(watch.ref, world.now)
    assert (watch.summary()["checks"], watch.summary()["lastCheckedAt"]) == (2, "2027-01-04T09:00:00Z")


def test_an_edit_switches_between_an_interval_and_cron(world):
    watch = world.watch()
    world.ok("PATCH", watch.path, {"schedule": {"cron": "0 9 * * *"}})
    assert watch.summary()["nextCheckAt"] == "2027-01-02T09:00:00Z"
    world.ok("PATCH", watch.path, {"intervalSeconds": 120})
    assert "schedule" not in watch.summary()["definition"]


@pytest.mark.parametrize(
    ("fields", "field"),
    [
        ({"schedule": {"cron": "0 9 * *"}}, "schedule.cron"),
        ({"schedule": {"cron": "0 25 * * *"}}, "schedule.cron"),
        ({"schedule": {"cron": "0 9 30 2 *"}}, "schedule.cron"),
        ({"schedule": {"cron": "0 9 * * *", "timeZone": "../etc/passwd"}}, "schedule.timeZone"),
        ({"schedule": {"cron": "0 9 1 6 *"}}, "schedule"),
        ({"intervalSeconds": 60}, "schedule"),
        ({"schedule": None}, "intervalSeconds"),
    ],
)
def test_a_schedule_that_cannot_work_is_refused(world, fields, field):
    assert world.refused(400, "POST", "/v1/watches", recipe(world.site, "on weekdays") | fields)["field"] == field
