"""Worker processes: their reuse, their limits, their deaths, and that no job holds up another."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.served import eventually
from wakewhen.conditions.spec import Condition, ConditionSet
from wakewhen.content.page import Page
from wakewhen.model.errors import CheckFailed, Refusal
from wakewhen.sandbox.workers import SCRIPT_PROGRAM, Workers
from wakewhen.schedules.fairness import LARGE_PAGE_BYTES, Requester, working_for
from wakewhen.storage.items import StoreUnavailable

SPEC = ConditionSet((Condition("any", "content_changed"),))


@pytest.fixture(autouse=True)
def acting_reader(monkeypatch):
    monkeypatch.setattr("wakewhen.sandbox.workers.PAGE_PROGRAM", "tests.sandbox.acting_reader")


def act(workers, name, load=lambda index: b""):
    return workers.read(Page("https://shop.example/", 200, body=name.encode()), SPEC, [None], load).conditions[0].value


def running(program):
    children = psutil.Process().children()
    return {child for child in children if program in (child.as_dict(["cmdline"])["cmdline"] or ())}


def run(workers, script, call=lambda *_: b"1"):
    return workers.run(script, b"{}", 60, call, 60)


def test_workers_start_when_needed_and_end_with_the_pool(workers):
    assert not running("tests.sandbox.acting_reader")
    others = set(psutil.Process().children())
    workers.warm()
    (warmed,) = set(psutil.Process().children()) - others
    assert act(workers, "pid") == act(workers, "pid") == warmed.pid
    workers.close()
    assert not warmed.is_running()


def test_a_worker_inherits_no_environment(workers, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
    assert not {"AWS_SECRET_ACCESS_KEY", "HOME", "PATH"} & set(act(workers, "environment"))


def test_a_baseline_is_loaded_once_when_asked_for(workers):
    asked = []
    assert act(workers, "load", lambda index: asked.append(index) or b"b" * 340_000) == ["b" * 340_000] * 2
    assert asked == [0]


def test_an_error_in_loading_reaches_the_caller(workers):
    def load(index):
        raise StoreUnavailable

    with pytest.raises(StoreUnavailable):
        act(workers, "load", load)
    assert act(workers, "load") == ["", ""]


@pytest.mark.parametrize(
    ("name", "code", "said"),
    [
        ("refuse", "blocked", "a bot challenge"),
        ("spin", "too_complex", "of CPU"),
        ("crash", "too_complex", "memory"),
        pytest.param(
            "hoard",
            "too_complex",
            "too large",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="no RLIMIT_AS"),
        ),
        ("slip", "unreadable", "ValueError at acting_reader.py"),
        ("unsendable", "unreadable", "UnicodeEncodeError"),
        ("load another", "unreadable", "does not fit"),
        ("no readings", "unreadable", "does not fit"),
        ("long mark", "unreadable", "does not fit"),
    ],
)
def test_a_fault_fails_one_read_with_its_code(workers, name, code, said):
    with pytest.raises(CheckFailed) as raised:
        act(workers, name)
    assert raised.value.failure.code == code
    assert said in raised.value.failure.message
    assert "private" not in raised.value.failure.message
    assert act(workers, "pid")


def test_a_reader_that_hangs_is_ended(workers, monkeypatch):
    worker = psutil.Process(act(workers, "pid"))
    monkeypatch.setattr("wakewhen.sandbox.workers.BACKSTOP_SECONDS", 0.2)
    with pytest.raises(CheckFailed, match=r"took over 0\.2 s"):
        act(workers, "hang")
    assert not worker.is_running()


def test_a_worker_that_grew_is_replaced(workers):
    assert act(workers, "grow") != act(workers, "pid")


def test_a_worker_killed_while_idle_fails_nothing(workers):
    others = running(SCRIPT_PROGRAM)
    for _ in range(3):
        assert run(workers, "emit(1)").emitted == [1]
        os.kill(act(workers, "pid"), signal.SIGKILL)
        for worker in running(SCRIPT_PROGRAM) - others:
            worker.kill()


def test_a_run_killed_half_way_saves_nothing_and_is_not_repeated(workers):
    others = running(SCRIPT_PROGRAM)
    calls = []

    def kill(*call):
        calls.append(call)
        (worker,) = running(SCRIPT_PROGRAM) - others
        worker.kill()
        return b"1"

    ran = run(workers, "emit(1); state.n = 1; tools.a.b()", kill)
    assert (ran.failure.code, ran.emitted, ran.state, len(calls)) == ("script_error", [], None, 1)
    assert run(workers, "emit(2)").emitted == [2]


def test_a_stuck_page_holds_up_nothing_and_closing_fails_no_check(workers):
    reading = threading.Event()
    with ThreadPoolExecutor() as threads:
        stuck = threads.submit(act, workers, "hang", lambda index: reading.set() or b"")
        reading.wait()
        assert act(workers, "pid")
        assert not stuck.done()
        workers.close()
        assert stuck.exception().code == "unavailable"
    with pytest.raises(Refusal, match="stopping"):
        run(workers, "")


def test_scripts_in_slow_tools_hold_up_neither_pages_nor_each_other(workers):
    together = threading.Barrier(5, timeout=60)

    def call(app, tool, arguments):
        together.wait()
        return b"%d" % (act(workers, "pid") and arguments["n"])

    with ThreadPoolExecutor(5) as threads:
        runs = threads.map(lambda n: run(workers, f"emit(tools.a.b({{n: {n}}}))", call), range(5))
        assert [ran.emitted for ran in runs] == [[n] for n in range(5)]


def test_many_threads_each_get_their_own_answer(workers):
    with ThreadPoolExecutor(16) as threads:
        values = threads.map(lambda n: act(workers, "load", lambda index: b"%d" % n)[0], range(300))
        assert list(values) == [str(n) for n in range(300)]


def test_a_worker_that_cannot_start_is_not_the_pages_fault(monkeypatch, capfd):
    monkeypatch.setattr("wakewhen.sandbox.workers.PAGE_PROGRAM", "wakewhen.missing")
    with pytest.raises(RuntimeError, match="could not start"):
        act(Workers(1), "pid")
    assert "No module named 'wakewhen.missing'" in capfd.readouterr().err


PARENT = """
import sys
from wakewhen.content.page import Page
from wakewhen.sandbox.workers import Workers

def call(*_):
    workers.extract(Page("https://shop.example/", 200, "text/html", b"<p>a"), None)
    print(*{"_quickjs", "selectolax", "lxml", "re2", "pydantic"} & set(sys.modules), flush=True)
    input()

workers = Workers(1)
workers.run("tools.a.b()", b"{}", 0, call, 60)
"""


@pytest.mark.timeout(30)
def test_the_parent_loads_no_parser_and_its_workers_die_with_it():
    with subprocess.Popen([sys.executable, "-c", PARENT], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        assert parent.stdout.readline() == b"\n"
        children = psutil.Process(parent.pid).children()
        parent.kill()
    assert len(children) == 2
    # When an orphan is reaped is up to the system, so it is enough that it has exited.
    with contextlib.suppress(psutil.NoSuchProcess):
        while any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children):
            time.sleep(0.01)


@pytest.mark.parametrize("padding", [0, LARGE_PAGE_BYTES])
def test_one_users_slow_pages_leave_workers_for_everyone_else(workers, padding):
    release, reading = threading.Event(), []

    def read(requester, load):
        with working_for(requester):
            return act(workers, "load" + " " * padding, load)

    def hold(index):
        reading.append(1)
        return release.wait() and b""

    share = 1 if padding else 4
    with ThreadPoolExecutor(20) as threads:
        try:
            for _ in range(12):
                threads.submit(read, Requester("acme", "hog", urgent=False), hold)
            eventually(lambda: len(reading) >= share)
            for requester in (Requester("acme", "other", urgent=False), Requester("acme", "hog", urgent=True)):
                assert threads.submit(read, requester, lambda index: b"x").result(30) == ["x", "x"]
            assert len(reading) == share
        finally:
            release.set()
