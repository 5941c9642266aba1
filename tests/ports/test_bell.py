"""What both bells promise."""

import asyncio
import time

import pytest

from tests.dynamo import dynamo_store
from wakewhen.aws.bell import RowBell
from wakewhen.local.bell import LocalBell
from wakewhen.model.errors import Refusal


@pytest.fixture(params=["local", "rows"])
def bell(request, monkeypatch):
    if request.param == "local":
        yield LocalBell()
        return
    monkeypatch.setattr("wakewhen.aws.bell.LOOK_SECONDS", 0.01)
    with dynamo_store() as store:
        yield RowBell(store, time.time)


def wakes(listener, patience=20.0, meanwhile=lambda: None):
    async def listen():
        rung = asyncio.ensure_future(listener.rung(3600))
        await asyncio.to_thread(meanwhile)
        return bool((await asyncio.wait([rung], timeout=patience))[0])

    return asyncio.run(listen())


def test_a_ring_wakes_every_waiter_of_its_watch_once_and_no_other(bell):
    with bell.listen(["a"], 60, 5) as one, bell.listen(["b", "a"], 60, 5) as two, bell.listen(["b"], 60, 5) as other:
        bell.ring("a")
        assert (wakes(one), wakes(two), wakes(other, 0.1)) == (True, True, False)
        assert not wakes(one, 0.1)


def test_a_ring_from_another_thread_ends_a_wait_under_way(bell):
    with bell.listen(["a"], 60, 5) as listener:
        assert [wakes(listener, meanwhile=lambda: bell.ring("a")) for _ in range(2)] == [True, True]


def test_an_earlier_ring_is_not_heard_and_a_wait_ends_by_itself(bell):
    bell.ring("a")
    with bell.listen(["a"], 60, 5) as listener:
        assert not wakes(listener, 0.1)
    with bell.listen(["a"], 60, 5) as listener:
        assert asyncio.run(asyncio.wait_for(listener.rung(0.05), 20)) is None


@pytest.mark.parametrize("refs", [[], ["a", "a"], [str(n) for n in range(49)] + ["a"]], ids=["none", "twice", "fifty"])
def test_a_waiter_may_name_any_watches(bell, refs):
    with bell.listen(refs, 60, 1) as listener:
        bell.ring("a")
        assert wakes(listener, 20 if refs else 0.1) == bool(refs)


def test_a_full_watch_refuses_a_waiter_until_one_leaves(bell):
    with bell.listen(["a"], 60, 2):
        with bell.listen(["a"], 60, 2), pytest.raises(Refusal) as raised, bell.listen(["b", "a"], 60, 2):
            pass
        assert raised.value.code == "limit_reached"
        with bell.listen(["a"], 60, 2) as second, bell.listen(["b"], 60, 1):
            bell.ring("a")
            assert wakes(second)


def test_a_waiter_whose_function_died_stops_counting_when_its_time_is_up():
    with dynamo_store() as store, RowBell(store, lambda: 1000).listen(["a"], 60, 1):
        later = RowBell(store, lambda: 1060)
        with later.listen(["a"], 60, 1) as listener:
            later.ring("a")
            assert wakes(listener)
