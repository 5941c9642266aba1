"""Batches of ticks in the check function."""

import json
import threading
from unittest import mock

import pytest

from tests.site import Site


def tick(account, watch, late=0):
    return json.dumps({"type": "tick", "ref": watch["ref"], "time": account.clock() - late, "interval": 60})


def events(account, watch):
    return account.call("GET", f"/m/{watch['monitor']}?timeout=0&format=json")["events"]


def test_the_checks_of_a_batch_wait_for_their_sites_together(account, site, start, capsys):
    together = threading.Barrier(10)

    def restocked(exchange):
        together.wait(15)
        exchange.reply("In stock")

    # One user may have only six requests in flight to one site.
    with Site() as other:
        pages = [(each, f"/{n}") for each in (site, other) for n in range(5)]
        watches = [start(url=each.serve(path, "Sold out")) for each, path in pages]
        for each, path in pages:
            each.handle(path, restocked)
        account.advance(60)
        capsys.readouterr()
        assert account.deliver(*(tick(account, watch) for watch in watches)) == []
    assert [json.loads(line)["Triggers"] for line in capsys.readouterr().out.splitlines()] == [[1]] * 10


def test_a_check_commits_while_its_neighbour_still_waits(account, site, start):
    slow, quick = start(url=site.serve("/slow", "Sold out")), start()
    site.serve("/lamp", "In stock")
    committed = threading.Event()
    account.stream = mock.Mock(append=lambda _: committed.set())
    site.handle("/slow", lambda exchange: exchange.reply("In stock" if committed.wait(15) else "Sold out"))
    account.advance(60)
    account.deliver(tick(account, slow), tick(account, quick))
    assert [len(events(account, watch)) for watch in (slow, quick)] == [1, 1]


def test_a_message_that_fails_is_the_only_one_to_come_back(account, site, start, capsys):
    watch = start()
    site.serve("/lamp", "In stock")
    account.advance(60)
    assert account.deliver("not JSON", tick(account, watch)) == [0]
    assert '"Faults":[1.0]' in capsys.readouterr().out
    assert len(events(account, watch)) == 1


@pytest.mark.parametrize(("late", "metric"), [(0, "Checks"), (70, "DroppedTicks")])
def test_a_tick_is_counted_as_checked_or_as_dropped(account, start, capsys, late, metric):
    watch = start()
    account.advance(300)
    capsys.readouterr()
    account.deliver(tick(account, watch, late))
    (line,) = map(json.loads, capsys.readouterr().out.splitlines())
    assert (line[metric], line["ref"]) == ([1], watch["ref"])


def test_a_tick_that_is_delivered_early_waits_for_its_time(account, start):
    watch = start()
    with mock.patch("wakewhen.platforms.aws.checks.handler.time") as time:
        account.deliver(tick(account, watch, late=-15))
    assert 0 < time.sleep.call_args.args[0] <= 15


@pytest.mark.parametrize(("interval", "queued"), [(60, 0), (30, 10)])
def test_a_schedule_made_by_an_earlier_version_still_works(account, site, start, interval, queued):
    watch = start(intervalSeconds=interval)
    account.dispatch()
    firing = {name: account.firing(watch)[name] for name in ("type", "ref", "timetable", "scheduled")}
    site.serve("/lamp", "In stock")
    account.advance(60)
    account.calls.clear()
    account.invoke("check", firing)
    assert (len(account.sent("SendMessageBatch")), len(events(account, watch))) == (queued, 0 if queued else 1)
