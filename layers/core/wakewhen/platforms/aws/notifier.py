"""Wakes waiters through rows in the store, because a DynamoDB stream allows too few readers.

A waiter registers under each watch that it waits on. A notification stamps one row for each registered waiter, and a
waiter reads only its own row, however many watches it waits on.
"""

import asyncio
import math
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from wakewhen.events.ports import Listener
from wakewhen.model.errors import Refusal, too_many_waiters
from wakewhen.model.times import Clock
from wakewhen.platforms.aws import metrics
from wakewhen.platforms.aws.gateway.capacity import WaiterCapacity
from wakewhen.storage.items import Address, Delete, Item, Put, StoreUnavailable
from wakewhen.storage.store import Store

LOOK_SECONDS = 0.5
SERVICE_FULL = (
    "The service has as many waiters as it can hold. Ask again in a few seconds: no event is lost. "
    "`wakewhen doctor` tells its operator how to make room."
)


def _partition(name: str) -> str:
    return f"b#{name}"


def _row_of(waiter: str) -> Address:
    return Address(_partition(waiter), "rung")


def _stamp() -> str:
    return secrets.token_hex(8)


class RowListener:
    def __init__(self, store: Store, row: Address) -> None:
        self._store = store
        self._row = row
        self._seen: str | None = None

    async def wait(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        deadline = loop.time() + seconds
        while not await asyncio.to_thread(self._was_notified):
            if (left := deadline - loop.time()) <= 0:
                return
            await asyncio.sleep(min(left, LOOK_SECONDS))

    def _was_notified(self) -> bool:
        with suppress(StoreUnavailable):
            if (row := self._store.get(self._row)) and row.stamp != self._seen:
                self._seen = row.stamp
                return True
        return False


class RowNotifier:
    def __init__(self, store: Store, clock: Clock, capacity: WaiterCapacity | None = None) -> None:
        self._store = store
        self._clock = clock
        self._capacity = capacity

    @contextmanager
    def listen(self, refs: Sequence[str], seconds: float, most: int) -> Iterator[Listener]:
        waiter, until = _stamp(), math.ceil(self._clock() + seconds)
        groups = dict([self._capacity.choose_group()] if self._capacity else [])
        # A waiter that is turned away soon asks again, so that should cost no write.
        self._require_place(groups, waiter)
        entries = [Address(_partition(name), waiter) for name in dict.fromkeys([*refs, *groups])]
        try:
            # Counting after registering keeps the cap when waiters arrive together.
            if entries:
                self._store.write(*[Put(Item(entry, b"", waiter, until)) for entry in entries])
            self._require_place(groups, waiter)
            if any(self._others(ref, waiter) >= most for ref in refs):
                raise too_many_waiters(most)
            yield RowListener(self._store, _row_of(waiter))
        finally:
            # What cannot be deleted now stops counting at its TTL.
            with suppress(StoreUnavailable):
                self._store.write(Delete(_row_of(waiter)), *map(Delete, entries))

    def notify(self, ref: str) -> None:
        for entry in self._registered(ref):
            self._store.write(Put(Item(_row_of(entry.address.name), b"", _stamp(), entry.ttl)))

    def _require_place(self, groups: Mapping[str, int], waiter: str) -> None:
        if any(self._others(group, waiter) >= places for group, places in groups.items()):
            metrics.record({"WaitersTurnedAway": 1})
            raise Refusal("limit_reached", SERVICE_FULL)

    def _others(self, name: str, waiter: str) -> int:
        return sum(entry.address.name != waiter for entry in self._registered(name))

    def _registered(self, ref: str) -> list[Item]:
        now = self._clock()
        return [entry for entry in self._store.query(_partition(ref)) if entry.ttl and entry.ttl > now]
