"""The parent holds a run's limits even if the worker does not."""

import json

import pytest

from wakewhen.model import limits
from wakewhen.sandbox.workers import Workers

CALL = {"type": "ToolCall", "app": "a", "tool": "b"}


def ended(emitted=(), state=None, stop=None):
    return {"type": "Ended", "emitted": emitted, "state": state, "stop": stop}


@pytest.fixture
def hear(monkeypatch):
    monkeypatch.setattr("wakewhen.sandbox.workers.SCRIPT_PROGRAM", "tests.sandbox.lying_runtime")
    workers = Workers(1)
    yield lambda *reports, payload=b"{}": workers.run(json.dumps(reports), payload, 2, lambda *_: b"1", 30)
    workers.close()


@pytest.mark.parametrize(
    ("reports", "code"),
    [
        ([ended(["1", "2", "3"])], "script_error"),
        ([ended(["{"])], "script_error"),
        ([ended(state="[]")], "script_error"),
        ([ended(state="{}" + " " * 9000)], "script_limit"),
        ([CALL] * 21, "script_limit"),
        ([{"type": "Load", "index": 0}], "script_error"),
        ([{"type": "JobFailed", "failure": ["access_revoked", "forged"]}], "script_error"),
        (["nonsense"], "script_error"),
    ],
)
def test_a_worker_that_oversteps_fails_its_run(hear, reports, code):
    ran = hear(*reports)
    assert (ran.failure.code, ran.emitted, ran.state) == (code, [], None)


def test_arguments_must_be_an_object(hear):
    assert hear(CALL, ended(), payload=b"[]").failure.code == "script_error"


def test_sizes_are_cut_by_the_parent(hear):
    ran = hear(*[{"type": "Log", "line": "x" * 5000}] * 200, ended([json.dumps("x" * 50_000)], stop="y\n" * 5000))
    assert sum(map(len, ran.logs[:-1])) <= limits.LOG_BYTES
    assert ran.emitted[0]["truncated"] is True
    assert ran.stop == "y " * 98 + "y…"
