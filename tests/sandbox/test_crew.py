"""How many workers there are."""

import time
from contextlib import ExitStack

import pytest

from wakewhen.sandbox import crew as crews
from wakewhen.sandbox.pool import SCRIPT_PROGRAM
from wakewhen.sandbox.worker import Overdue


@pytest.fixture
def crew():
    made = crews.Crew(SCRIPT_PROGRAM, size=1, most=2, patience=0.01)
    yield made
    made.close()


def occupy(stack, crew):
    worker = stack.enter_context(crew.lend())
    worker.start()
    worker.ready_at = time.monotonic()
    return worker


def test_no_spare_is_started_beside_a_worker_that_is_starting(crew):
    with crew.lend(), pytest.raises(Overdue), crew.lend(0.05):
        pass


def test_spares_are_started_up_to_the_most(crew):
    with ExitStack() as stack:
        assert occupy(stack, crew) is not occupy(stack, crew)
        with pytest.raises(Overdue), crew.lend(0.05):
            pass


def test_a_spare_that_is_no_longer_used_is_ended(crew, monkeypatch):
    with ExitStack() as stack:
        first, spare = occupy(stack, crew), occupy(stack, crew)
    assert (first.started, spare.started) == (True, True)
    monkeypatch.setattr(crews, "SPARE_KEPT_SECONDS", 0)
    with crew.lend():
        pass
    assert (first.started, spare.started) == (True, False)
