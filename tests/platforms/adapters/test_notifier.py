"""What both bells promise."""

import asyncio
import time

import pytest

from tests.dynamo import dynamo_store
from wakewhen.model.errors import Refusal
from wakewhen.platforms.aws.notifier import RowNotifier
from wakewhen.platforms.local.notifier import LocalNotifier


@pytest.fixture(params=["local", "rows"])
def notifier(request, monkeypatch):
    if request.param == "local":
        yield LocalNotifier()
        return
    monkeypatch.setattr("wakewhen.platforms.aws.notifier.LOOK_SECONDS", 0.01)
    with dynamo_store() as store:
        yield RowNotifier(store, time.time)


def wakes(listener, patience=20.0, meanwhile=lambda: None):
    async def listen():
        wait = asyncio.ensure_future(listener.wait(3600))
        await asyncio.to_thread(meanwhile)
        return bool((await asyncio.wait([wait], timeout=patience))[0])

    return asyncio.run(listen())


def test_a_ring_wakes_every_waiter_of_its_watch_once_and_no_other(notifier):
    with (
        notifier.listen(["a"], 60, 5) as one,
        notifier.listen(["b", "a"], 60, 5) as two,
        notifier.listen(["b"], 60, 5) as other,
    ):
        notifier.notify("a")
        assert (wakes(one), wakes(two), wakes(other, 0.1)) == (True, True, False)
        assert not wakes(one, 0.1)


def test_a_ring_from_another_thread_ends_a_wait_under_way(notifier):
    with notifier.listen(["a"], 60, 5) as listener:
        assert [wakes(listener, meanwhile=lambda: notifier.notify("a")) for _ in range(2)] == [True, True]


def test_an_earlier_ring_is_not_heard_and_a_wait_ends_by_itself(notifier):
    notifier.notify("a")
    with notifier.listen(["a"], 60, 5) as listener:
        assert not wakes(listener, 0.1)
    with notifier.listen(["a"], 60, 5) as listener:
        assert asyncio.run(asyncio.wait_for(listener.wait(0.05), 20)) is None


@pytest.mark.parametrize("refs", [[], ["a", "a"], [str(n) for n in range(49)] + ["a"]], ids=["none", "twice", "fifty"])
def test_a_waiter_may_name_any_watches(notifier, refs):
    with notifier.listen(refs, 60, 1) as listener:
        notifier.notify("a")
        assert wakes(listener, 20 if refs else 0.1) == bool(refs)


def test_a_full_watch_refuses_a_waiter_until_one_leaves(notifier):
    with notifier.listen(["a"], 60, 2):
        with notifier.listen(["a"], 60, 2), pytest.raises(Refusal) as raised, notifier.listen(["b", "a"], 60, 2):
            pass
        assert raised.value.code == "limit_reached"
        with notifier.listen(["a"], 60, 2) as second, notifier.listen(["b"], 60, 1):
            notifier.notify("a")
            assert wakes(second)


def test_a_waiter_whose_function_died_stops_counting_when_its_time_is_up():
    with dynamo_store() as store, RowNotifier(store, lambda: 1000).listen(["a"], 60, 1):
        later = RowNotifier(store, lambda: 1060)
        with later.listen(["a"], 60, 1) as listener:
            later.notify("a")
            assert wakes(listener)
