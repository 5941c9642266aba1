"""A cron watch's schedule fires at each of its slots, and a firing at any other time is no tick."""

from datetime import datetime

import pytest

from wakewhen.platforms.aws.checks.cron import scheduler_cron
from wakewhen.platforms.aws.ticks import Firing
from wakewhen.schedules.timetable import Timetable


def at(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(
    ("expression", "zone", "expected"),
    [
        ("0 9 * * MON-FRI", "Europe/Berlin", "0 9 ? * 2,3,4,5,6"),
        ("*/20 * * * *", "UTC", "0,20,40 * * * ?"),
        ("0 0 * * 7", "UTC", "0 0 ? * 1"),
        ("5 12 1,15 JAN *", "UTC", "5 12 1,15 1 ?"),
        ("30 2 * * *", "Europe/Berlin", "30 2,3 * * ?"),
        ("0 9 1 * MON", "UTC", "0 9 * * ?"),
        ("0 9 L * *", "UTC", "0 9 * * ?"),
        ("0 9 1,L * *", "UTC", "0 9 * * ?"),
        ("0 9 * * 1#2", "UTC", "0 9 * * ?"),
    ],
)
def test_an_expression_is_kept_or_widened(expression, zone, expected):
    assert scheduler_cron(expression, zone) == f"cron({expected} *)"


def test_a_long_expression_fits_scheduler_s_limit():
    assert len(scheduler_cron("0-58 0-22 1-30 1-11 *", "UTC")) <= 256


@pytest.mark.parametrize(
    ("expression", "fired", "slots"),
    [
        ("0 9 * * MON-FRI", "2027-01-04T08:00Z", ["2027-01-04T08:00Z"]),
        ("0 9 * * MON-FRI", "2027-01-09T08:00Z", []),
        ("30 2 * * *", "2027-03-28T01:30Z", ["2027-03-28T01:00Z"]),
    ],
    ids=["a slot", "no slot", "an hour that daylight saving removed"],
)
def test_a_firing_is_the_tick_of_its_slot(expression, fired, slots):
    firing = Firing("m-1a2b3c4d", Timetable(at("2027-01-01T00:00Z"), 86400, expression, "Europe/Berlin"), fired)
    assert [tick.time for tick in firing.ticks(at(fired) + 30)] == [at(slot) for slot in slots]


def test_a_cron_watch_is_checked_by_its_own_schedule(account, site, start):
    watch = start(intervalSeconds=None, schedule={"cron": "*/5 * * * *", "timeZone": "Asia/Tokyo"})
    account.dispatch()
    schedule = account.schedules()[watch["ref"]]
    assert (schedule["ScheduleExpression"][:12], schedule["ScheduleExpressionTimezone"]) == (
        "cron(0,5,10,",
        "Asia/Tokyo",
    )
    site.serve("/lamp", "In stock")
    account.advance(300)
    account.invoke("check", account.firing(watch))
    assert account.request("GET", f"/m/{watch['monitor']}?timeout=0")["body"].endswith("next 1\n")
