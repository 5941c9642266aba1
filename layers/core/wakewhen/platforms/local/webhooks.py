"""The queue of deliveries. It runs from memory, and is kept in the store so that retries outlive a restart."""

import heapq
import math
import threading
import zlib
from collections import deque
from collections.abc import Sequence
from functools import partial
from typing import TypeAlias

from wakewhen.events.deliver import Deliverer
from wakewhen.model.limits import MINUTE
from wakewhen.model.times import Clock
from wakewhen.platforms.local.threads import spawn, surviving
from wakewhen.storage import layout
from wakewhen.storage.items import Address, Delete, Due, Put
from wakewhen.storage.store import Store
from wakewhen.watches.repository import Watches, WatchNotFound

LANE = "deliveries"
POLL_SECONDS = 0.25
SENDERS_PER_ENDPOINT = 8

Sender: TypeAlias = tuple[str, int]
"""An endpoint, and the number of one of its few threads. A watch's deliveries always use the same one."""


def _parts(address: Address) -> tuple[str, int, str]:
    """The watch's ref, the event's number and the destination."""
    seq, _, to = address.name.partition("#")
    return address.partition.removeprefix("d#"), int(seq), to


class StoredWebhookQueue:
    """Each sender has its own queue and thread, so one endpoint never delays another."""

    def __init__(self, store: Store, clock: Clock, watches: Watches, deliverer: Deliverer) -> None:
        self._store = store
        self._clock = clock
        self._watches = watches
        self._deliverer = deliverer
        self._planned: list[tuple[float, Address]] = []
        self._queues: dict[Sender, deque[Address]] = {}
        self._lock = threading.Lock()
        self._wake = threading.Event()
        self._stopping = False
        self._thread: threading.Thread | None = None

    def add(self, ref: str, seqs: Sequence[int], to: str = "") -> None:
        self._plan([Address(f"d#{ref}", f"{seq:010d}#{to}" if to else f"{seq:010d}") for seq in seqs], 1, 0)
        self._wake.set()

    def start(self) -> None:
        stored = self._store.get_many(self._store.due(LANE, math.inf))
        self._planned = [(item.due.at, item.address) for item in stored if item and item.due]
        self._thread = spawn("webhooks", self._run)

    def stop(self) -> None:
        self._stopping = True
        self._wake.set()
        if self._thread:
            self._thread.join()

    def _plan(self, addresses: list[Address], attempt: int, delay: float) -> None:
        due = Due(LANE, self._clock() + delay)
        # No sync is needed: SQLite writes in order, and the outbox entry that caused this is deleted after it.
        self._store.write(*(Put(layout.pack(address, attempt, due=due)) for address in addresses), sync=False)
        for address in addresses:
            self._remember(address, due.at)

    def _remember(self, address: Address, time: float) -> None:
        with self._lock:
            heapq.heappush(self._planned, (time, address))

    def _run(self) -> None:
        while not self._stopping:
            self._wake.clear()
            while address := self._next_due():
                self._hand_over(address)
            self._wake.wait(POLL_SECONDS)

    def _next_due(self) -> Address | None:
        with self._lock:
            is_due = not self._stopping and self._planned and self._planned[0][0] <= self._clock()
            return heapq.heappop(self._planned)[1] if is_due else None

    def _hand_over(self, address: Address) -> None:
        ref, _, to = _parts(address)
        endpoint = ""
        with surviving("The webhook queue"):
            endpoint = self._endpoint(ref, to)
        sender = (endpoint, zlib.crc32(ref.encode()) % SENDERS_PER_ENDPOINT)
        with self._lock:
            is_idle = sender not in self._queues
            self._queues.setdefault(sender, deque()).append(address)
        if is_idle:
            spawn("webhook", partial(self._drain, sender))

    def _endpoint(self, ref: str, to: str) -> str:
        try:
            definition = self._watches.load(ref).definition
        except WatchNotFound:
            # A subscription's id names no watch, and has a sender to itself.
            return ref
        webhook = definition.destinations.webhook
        return webhook.url if webhook and not to else f"{definition.owner.org} {definition.owner.user} {to}"

    def _drain(self, sender: Sender) -> None:
        while True:
            with self._lock:
                if self._stopping or not self._queues[sender]:
                    del self._queues[sender]
                    return
                address = self._queues[sender].popleft()
            finished = False
            with surviving(f"A delivery of {address.partition}"):
                self._attempt(address)
                finished = True
            if not finished:
                self._remember(address, self._clock() + MINUTE)

    def _attempt(self, address: Address) -> None:
        item = self._store.get(address)
        if item is None:
            return
        (ref, seq, to), attempt = _parts(address), layout.unpack(item, int)
        delay = self._deliverer.deliver(ref, seq, attempt, to)
        if delay is None:
            self._store.write(Delete(address), sync=False)
        else:
            self._plan([address], attempt + 1, delay)
