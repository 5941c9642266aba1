"""kill -9 under load. KILLS sets how many; `make kills` does a hundred."""

import itertools
import json
import os
import random
import sqlite3
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
import requests

from tests.served import Served, eventually

KILLS = int(os.environ.get("KILLS", "3"))
CHANGED = {"type": "json_path", "path": "v", "op": "changed"}


def follow(served, watch):
    """Every event that a waiter is given, through all the restarts, until the watch ends."""
    events = []
    while True:
        try:
            path = f"/m/{watch['monitor']}?after={len(events)}&timeout=5&format=json"
            waited = served.call("GET", path).json()
        except requests.RequestException:
            time.sleep(0.1)
            continue
        events += waited["events"]
        if waited["reason"]:
            return events


def churn(served, url, stopping):
    """Start and cancel watches all the while, so that kills also land inside those."""
    while not stopping.wait(0.02):
        with suppress(requests.RequestException):
            served.call("DELETE", f"/v1/watches/{served.watch(url, CHANGED)['ref']}")


@pytest.mark.timeout(100 + 10 * KILLS)
def test_no_event_is_lost_or_repeated_by_a_kill(tmp_path, site):
    ticks, hooked = itertools.count(), defaultdict(list)

    def receive(exchange):
        event = json.loads(exchange.body)
        hooked[event["id"]].append(event["data"])
        exchange.reply()

    url = site.handle("/page", lambda exchange: exchange.reply(json.dumps({"v": next(ticks)})))
    hook = {"url": site.handle("/hook", receive)}
    # Each run is counted, and an event is emitted in only some, to stay under the hourly limit.
    script = "state.runs = (state.runs ?? 0) + 1; if (state.runs % 10 == 1) emit(state.runs)"
    chance, stopping = random.Random(KILLS), threading.Event()
    with Served(tmp_path) as served, ThreadPoolExecutor(64) as pool:
        pages = [served.watch(url, CHANGED, intervalSeconds=1, webhook=hook) for _ in range(30)]
        body = {"name": "m", "script": script, "interval": 1, "webhook": hook}
        monitors = [served.call("POST", "/v1/monitors", body).json() for _ in range(10)]
        waiters = [pool.submit(follow, served, watch) for watch in pages + monitors]
        churning = pool.submit(churn, served, url, stopping)
        try:
            for _ in range(KILLS):
                time.sleep(chance.uniform(0.3, 2))
                served.kill()
                served.start()
            eventually(lambda: all(served.events(watch) for watch in pages))
        finally:
            stopping.set()
            churning.result()
            for watch in served.call("GET", "/v1/watches?limit=1000").json()["watches"]:
                served.call("DELETE", f"/v1/watches/{watch['ref']}")

        logs = [waiter.result() for waiter in waiters]
        for watch, events in zip(pages + monitors, logs, strict=True):
            summary = served.call("GET", f"/v1/watches/{watch['ref']}").json()
            assert [event["seq"] for event in events] == list(range(1, summary["lastSeq"] + 1))
            assert served.events(watch) == events[:100]
            if watch in pages:
                changes = [event["data"]["matched"][0] for event in events]
                assert [change["previous"] for change in changes[1:]] == [change["value"] for change in changes[:-1]]
                assert summary["checks"] == len(events) + 1
            else:
                assert [event["data"] for event in events] == list(range(1, summary["checks"] + 1, 10))
        everything = [event for events in logs for event in events]
        eventually(lambda: len(hooked) == len(everything))
        assert all(data == event["data"] for event in everything for data in hooked[event["id"]])
        assert served.stop() == 0

    with closing(sqlite3.connect(served.data / "wakewhen.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("SELECT DISTINCT value FROM counters").fetchall() == [(0,)]
    repeats = sum(map(len, hooked.values())) - len(everything)
    print(f"{KILLS} kills, {len(everything)} events, {repeats} webhook deliveries repeated")
