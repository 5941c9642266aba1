"""The webhook queue, kept in the store so that retries outlive a restart."""

import threading
from collections import Counter
from collections.abc import Sequence
from functools import partial

from wakewhen.events.deliver import Deliverer
from wakewhen.model.times import Clock
from wakewhen.platforms.local.threads import spawn, surviving
from wakewhen.rules.masking import origin
from wakewhen.storage import layout
from wakewhen.storage.items import Address, Delete, Due, Put
from wakewhen.storage.store import Store
from wakewhen.watches.repository import Watches, WatchNotFound

LANE = "deliveries"
POLL_SECONDS = 0.5
PER_RECEIVER = 8
IN_ALL = 512


class StoredWebhookQueue:
    """A watch has one delivery under way at a time and a receiver only a few, so a dead one holds up nobody else."""

    def __init__(self, store: Store, clock: Clock, watches: Watches, deliverer: Deliverer) -> None:
        self._watches = watches
        self._store = store
        self._clock = clock
        self._deliverer = deliverer
        self._under_way: dict[str, str] = {}
        self._nudge = threading.Event()
        self._stopping = False
        self._thread: threading.Thread | None = None

    def add(self, ref: str, seqs: Sequence[int]) -> None:
        # No sync is needed: the log is written in order, and the notice that caused this is deleted after it.
        self._store.write(*(self._planned(Address(f"d#{ref}", f"{seq:010d}"), 1, 0) for seq in seqs), sync=False)
        self._nudge.set()

    def start(self) -> None:
        self._thread = spawn("webhooks", self._run)

    def stop(self) -> None:
        self._stopping = True
        self._nudge.set()
        if self._thread:
            self._thread.join()

    def _planned(self, address: Address, attempt: int, delay: float) -> Put:
        return Put(layout.pack(address, attempt, due=Due(LANE, self._clock() + delay)))

    def _run(self) -> None:
        while not self._stopping:
            self._nudge.clear()
            with surviving("The webhook queue"):
                self._hand_out()
            self._nudge.wait(POLL_SECONDS)

    def _hand_out(self) -> None:
        busy = dict(self._under_way)
        load = Counter(busy.values())
        for address in self._store.due(LANE, self._clock()):
            ref = address.partition.removeprefix("d#")
            if ref not in busy and len(busy) < IN_ALL and load[receiver := self._receiver(ref)] < PER_RECEIVER:
                busy[ref] = self._under_way[ref] = receiver
                load[receiver] += 1
                spawn("webhook", partial(self._attempt, ref, address))

    def _receiver(self, ref: str) -> str:
        try:
            webhook = self._watches.latest_definition(ref).destinations.webhook
        except WatchNotFound:
            return ""
        return origin(webhook.url) if webhook else ""

    def _attempt(self, ref: str, address: Address) -> None:
        finished = False
        with surviving(f"A webhook of {ref}"):
            if item := self._store.get(address):
                attempt = layout.unpack(item, int)
                delay = self._deliverer.deliver(ref, int(address.name), attempt)
                change = Delete(address) if delay is None else self._planned(address, attempt + 1, delay)
                self._store.write(change, sync=False)
            finished = True
        del self._under_way[ref]
        if finished:
            self._nudge.set()
