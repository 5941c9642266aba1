"""How many workers there are."""

import time
from contextlib import ExitStack

import pytest

from wakewhen.sandbox import worker_pool
from wakewhen.sandbox.worker import WorkerTimeout
from wakewhen.sandbox.workers import SCRIPT_PROGRAM


@pytest.fixture
def pool():
    made = worker_pool.WorkerPool(SCRIPT_PROGRAM, size=1, most=2, patience=0.01)
    yield made
    made.close()


def occupy(stack, pool):
    worker = stack.enter_context(pool.lend())
    worker.start()
    worker.ready_at = time.monotonic()
    return worker


def test_no_spare_is_started_beside_a_worker_that_is_starting(pool):
    with pool.lend(), pytest.raises(WorkerTimeout), pool.lend(0.05):
        pass


def test_spares_are_started_up_to_the_most(pool):
    with ExitStack() as stack:
        assert occupy(stack, pool) is not occupy(stack, pool)
        with pytest.raises(WorkerTimeout), pool.lend(0.05):
            pass


def test_a_spare_that_is_no_longer_used_is_ended(pool, monkeypatch):
    with ExitStack() as stack:
        first, spare = occupy(stack, pool), occupy(stack, pool)
    assert (first.started, spare.started) == (True, True)
    monkeypatch.setattr(worker_pool, "SPARE_KEPT_SECONDS", 0)
    with pool.lend():
        pass
    assert (first.started, spare.started) == (True, False)
