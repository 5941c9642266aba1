"""Failed checks: never content, reported once, backed off, and paused in the end."""

from itertools import pairwise

import pytest

from wakewhen.model.limits import DAY, HOUR


def times_asked(world, status=500, headers=None):
    times = []

    def fail(exchange):
        times.append(world.now)
        exchange.reply("no", status, headers=headers)

    world.site.handle("/page", fail)
    return times


def gaps(times):
    return [round(later - earlier) for earlier, later in pairwise(times)]


def test_the_baseline_is_the_first_check_that_succeeds(world):
    world.show("<p>back soon</p>", status=503)
    watch = world.watch()
    assert (watch.first["ok"], watch.first["error"]["code"]) == (False, "http_status")
    assert not watch.sees("<p>Lineup</p>")
    assert watch.sees("<p>Lineup: 3 acts</p>")


def test_error_pages_do_not_move_the_baseline_and_three_are_reported_once(world):
    watch = world.watch()
    assert not watch.sees("<p>upstream</p>", status=502)
    assert not watch.sees("<p>checking</p>", status=403, headers={"cf-mitigated": "challenge"})
    assert watch.report["error"]["code"] == "blocked"
    (data,) = watch.sees("<p>slow down</p>", status=429)
    assert (data["error"]["code"], data["consecutiveFailures"], data["status"]) == ("rate_limited", 3, "active")
    assert not watch.sees("<p>oops</p>", status=500)
    assert not watch.sees("<p>Nothing yet</p>")
    assert (watch.summary()["consecutiveFailures"], watch.summary()["lastError"]) == (0, None)


def test_the_etag_of_a_failed_check_is_not_kept(world):
    world.show('{"build": 1}', headers={"ETag": '"a"'})
    watch = world.watch({"type": "json_path", "path": "build", "op": "changed"})
    assert not watch.sees('{"build":', headers={"ETag": '"b"'})
    assert watch.report["error"]["code"] == "unreadable"
    assert watch.sees('{"build": 2}', headers={"ETag": '"b"'})[0]["matched"] == [
        {"id": "c0", "value": 2, "previous": 1}
    ]


@pytest.mark.parametrize(
    ("interval", "status", "headers", "expected"),
    [
        (60, 500, None, [60, 60, 120, 240, 480, 480, 480]),
        (60, 429, None, [120, 240, 480, 480, 480]),
        (60, 429, {"Retry-After": "900"}, [900, 900, 900, 900]),
        (60, 429, {"Retry-After": "86400"}, [3600, 3600]),
        (60, 503, {"Retry-After": "300"}, [300, 300, 300, 300, 480]),
        (420, 500, None, [420, 420, 840, 1680, 3360, 3360]),
        (7200, 500, None, [7200, 7200, 7200, 7200]),
    ],
)
def test_the_gap_doubles_up_to_eight_intervals_or_an_hour(world, interval, status, headers, expected):
    world.watch(intervalSeconds=interval)
    times = times_asked(world, status, headers)
    world.advance(12 * HOUR)
    assert gaps(times)[: len(expected)] == expected


def test_one_success_ends_the_backoff_at_once(world):
    watch = world.watch()
    times_asked(world)
    world.advance(6 * HOUR)
    watch.sees("<p>Nothing yet</p>")
    checks = watch.summary()["checks"]
    world.advance(180)
    assert watch.summary()["checks"] == checks + 3


def test_three_days_of_failure_pause_the_watch_and_resuming_starts_afresh(world):
    watch = world.watch()
    times = times_asked(world)
    world.advance(4 * DAY)
    assert [event["data"]["status"] for event in watch.news()] == ["active", "paused"]
    assert 3 * DAY <= times[-1] - times[0] <= 3 * DAY + HOUR
    assert (watch.summary()["nextCheckAt"], world.schedules) == (None, {})

    watch.do("resume")
    world.advance(HOUR)
    assert [event["data"]["status"] for event in watch.news()] == ["active"]
