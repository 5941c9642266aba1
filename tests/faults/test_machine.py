"""Faults of the machine under a running service: its disk, its workers and its clock."""

import asyncio
import resource
import time

import psutil
import pytest

from tests.served import Served, eventually
from wakewhen.model.limits import DAY, HOUR
from wakewhen.model.requests import parse
from wakewhen.model.settings import Settings
from wakewhen.platforms.local.wiring import LocalService
from wakewhen.watches.starting.requests import PageWatchRequest


def added(events):
    return [event["data"]["matched"][0]["added"] for event in events]


@pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="needs Linux, to limit another process")
def test_a_full_disk_refuses_clearly_and_loses_nothing(tmp_path, site):
    with Served(tmp_path) as served:
        url = site.serve("/page", "one")
        watch = served.watch(url, intervalSeconds=1)
        process = psutil.Process(served.process.pid)
        room = process.rlimit(resource.RLIMIT_FSIZE)
        process.rlimit(resource.RLIMIT_FSIZE, (1, room[1]))
        site.serve("/page", "two")
        asked = len(site.requests)
        eventually(lambda: len(site.requests) >= asked + 2)
        refused = served.call("DELETE", f"/v1/watches/{watch['ref']}")
        assert (refused.status_code, "disk" in refused.json()["error"]["message"]) == (503, True)
        assert served.events(watch) == []

        process.rlimit(resource.RLIMIT_FSIZE, room)
        assert added(served.events(watch, timeout=20)) == [["two"]]


def test_killed_workers_are_replaced_and_wake_nobody(tmp_path, site):
    with Served(tmp_path) as served:
        watch = served.watch(site.serve("/page", "<p>one</p>"))
        monitor = served.call("POST", "/v1/monitors", {"name": "m", "script": "1", "interval": 3600}).json()
        for turn in range(3):
            workers = psutil.Process(served.process.pid).children(recursive=True)
            assert workers
            for worker in workers:
                worker.kill()
            site.serve("/page", f"<p>one</p><!-- {turn} -->")
            assert all(
                served.call("POST", f"/v1/watches/{each['ref']}/check").json()["ok"] for each in (watch, monitor)
            )
        assert served.events(watch) == []


class Laptop:
    """The local service, on a clock that a test can move."""

    def __init__(self, folder, site):
        self.offset, self.site = 0, site
        settings = Settings(allow_hosts="127.0.0.1", min_interval_seconds=0)
        self.local = LocalService(folder, settings, lambda: time.time() + self.offset)

    def watch(self, interval, ttl):
        service = self.local.service
        key = service.organisations.create(f"org{interval}-{ttl}")["key"]
        conditions = [{"id": "c", "type": "content_changed"}]
        body = {"url": self.site.url("/page"), "conditions": conditions, "intervalSeconds": interval, "ttlSeconds": ttl}
        request = parse(PageWatchRequest, body)
        return service.starter.start(service.callers.authenticate(f"Bearer {key}"), request, "http://x")["monitor"]

    def wait(self, secret):
        return asyncio.run(self.local.service.waiting.wait(secret, 0, 20))


@pytest.fixture
def laptop(tmp_path, site):
    site.serve("/page", "one")
    laptop = Laptop(tmp_path, site)
    with laptop.local:
        yield laptop


def test_after_a_day_asleep_a_change_is_found_with_one_check_and_a_short_watch_has_expired(laptop, site):
    long, short = laptop.watch(HOUR, 2 * DAY), laptop.watch(HOUR, 2 * HOUR)
    site.serve("/page", "two")
    laptop.offset = DAY + HOUR / 2
    assert added(laptop.wait(long)["events"]) == [["two"]]
    assert [event["kind"] for event in laptop.wait(short)["events"]] == ["poll.expired"]
    # A whole page is fetched twice at each start, and before it fires.
    assert len(site.requests) == 6


def test_a_clock_set_back_a_day_does_not_blind_a_watch(laptop, site):
    secret = laptop.watch(1, HOUR)
    eventually(lambda: len(site.requests) > 1)
    laptop.offset = -DAY
    time.sleep(0.3)
    site.serve("/page", "two")
    assert added(laptop.wait(secret)["events"]) == [["two"]]
