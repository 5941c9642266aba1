"""The bell, as rows in the store, because a DynamoDB stream has no room for waiters to read it.

A waiter signs in under each watch that it waits on. A ring stamps one row for each waiter signed in, and a waiter
reads only its own row, however many watches it waits on.
"""

import asyncio
import math
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from wakewhen.events.ports import Listener
from wakewhen.model.errors import too_many_waiters
from wakewhen.model.times import Clock
from wakewhen.storage.items import Address, Delete, Item, Put, StoreUnavailable
from wakewhen.storage.store import Store

LOOK_SECONDS = 0.5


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
        self._heard: str | None = None

    async def wait(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        deadline = loop.time() + seconds
        while not await asyncio.to_thread(self._has_rung):
            if (left := deadline - loop.time()) <= 0:
                return
            await asyncio.sleep(min(left, LOOK_SECONDS))

    def _has_rung(self) -> bool:
        with suppress(StoreUnavailable):
            if (row := self._store.get(self._row)) and row.stamp != self._heard:
                self._heard = row.stamp
                return True
        return False


class RowNotifier:
    def __init__(self, store: Store, clock: Clock) -> None:
        self._store = store
        self._clock = clock

    @contextmanager
    def listen(self, refs: Sequence[str], seconds: float, most: int) -> Iterator[Listener]:
        waiter, until = _stamp(), math.ceil(self._clock() + seconds)
        entries = [Address(_partition(ref), waiter) for ref in dict.fromkeys(refs)]
        try:
            # Counting after signing in keeps the cap when waiters arrive together.
            if entries:
                self._store.write(*[Put(Item(entry, b"", waiter, until)) for entry in entries])
            for ref in refs:
                if sum(entry.address.name != waiter for entry in self._signed_in(ref)) >= most:
                    raise too_many_waiters(most)
            yield RowListener(self._store, _row_of(waiter))
        finally:
            # What cannot be deleted now stops counting at its TTL.
            with suppress(StoreUnavailable):
                self._store.write(Delete(_row_of(waiter)), *map(Delete, entries))

    def notify(self, ref: str) -> None:
        for entry in self._signed_in(ref):
            self._store.write(Put(Item(_row_of(entry.address.name), b"", _stamp(), entry.ttl)))

    def _signed_in(self, ref: str) -> list[Item]:
        now = self._clock()
        return [entry for entry in self._store.query(_partition(ref)) if entry.ttl and entry.ttl > now]
