"""A quick set of seeds. `make simulate` runs many more, and larger."""

import pytest

from tests.simulation.faults import RATES
from tests.simulation.run import WEEKS, Size, simulate


@pytest.mark.parametrize(("seed", "pace"), [(0, 1), (1, 1), (2, 1), (3, WEEKS), (4, 1)])
def test_no_event_is_lost_or_repeated_whatever_fails(seed, pace):
    run = simulate(seed, size=Size(10, 160, pace))
    assert run.ledger.totals["poll.triggered"] > 20
    assert run.ledger.totals["edits"]
    assert run.ledger.totals["events read from the inbox"] > 20
    assert len(run.faults.struck) > len(RATES) * 0.7


def test_a_seed_replays_exactly_and_alike_on_both_stores():
    runs = [simulate(1, store, Size(2, 6)) for store in ("sqlite", "dynamo")]
    assert runs[0].ledger.totals["poll.triggered"]
    assert len({run.ledger.history.digest() for run in runs}) == 1


def test_a_failure_names_its_seed(monkeypatch):
    monkeypatch.setattr("wakewhen.platforms.aws.bus.EventBridgeBus.publish", lambda *_: None)
    with pytest.raises(AssertionError, match=r"(?s)never reached the bus.*--store sqlite --seed 7 --size 4 10 1"):
        simulate(7, size=Size(4, 10))
