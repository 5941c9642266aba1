"""`wakewhen inbox`: the events of all of a person's watches."""

import json
from pathlib import Path

import pytest

from tests.served import eventually
from wakewhen.client import Client


@pytest.fixture
def emit(client, request, monkeypatch):
    """Starts monitors as a user with an empty inbox, and returns once their events have been filed."""
    monkeypatch.setenv("WAKEWHEN_API_KEY", client.create_key(request.node.name)["key"])

    def start(*values, **fields):
        with Client() as user:
            last = user.inbox()["cursor"]
            user.start({"name": "m", "script": f"{list(values)}.forEach(n => emit(n)); stop('done')", **fields})
            eventually(lambda: user.inbox()["cursor"] == last + len(values))

    return start


def data(result):
    return [event["data"] for event in result.values]


def test_it_prints_the_latest_twenty_and_how_to_go_on(emit, run):
    emit(*range(25))
    latest = run("inbox", "--json")
    assert (data(latest), "--after 25" in latest.stderr) == (list(range(5, 25)), True)
    assert data(run("inbox", "--after", 23, "--json")) == [23, 24]
    run("inbox", "--after", 25, "--timeout", 0, code=3)


def test_follow_prints_the_events_of_watches_started_later(emit, spawn):
    emit(1)
    following = spawn("inbox", "--follow", "--json")
    assert json.loads(following.stdout.readline())["data"] == 1
    emit(2)
    assert json.loads(following.stdout.readline())["data"] == 2


def test_exec_goes_on_from_the_event_that_failed(emit, run):
    emit(1, 2, 3)
    record = "echo $WAKEWHEN_SEQ >> runs"
    run("inbox", "--exec", f"{record}; test $WAKEWHEN_SEQ != 2", code=7)
    emit(4)
    for _ in range(2):
        run("inbox", "--exec", record, "--timeout", 0, code=3)
    assert Path("runs").read_text().split() == ["1", "2", "2", "3", "1"]


def test_each_run_has_a_cursor_of_its_own(emit, run):
    emit(1, parentRunId="a"), emit(2, parentRunId="b")
    assert [data(run("inbox", "--run", name, "--cursor", "me", "--json")) for name in "ba"] == [[2], [1]]
    run("inbox", "--run", "a", "--cursor", "me", "--timeout", 0, code=3)


def test_new_skips_the_backlog_only_the_first_time(emit, run):
    emit(1)
    run("inbox", "--new", "--cursor", "me", "--timeout", 0, code=3)
    emit(2)
    assert data(run("inbox", "--new", "--cursor", "me", "--json")) == [2]
