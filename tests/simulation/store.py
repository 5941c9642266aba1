"""A real store, seen as DynamoDB at its worst: unreliable calls, a lagging index, late TTLs and piecemeal commits."""

from collections import Counter
from contextlib import suppress

from greenlet import getcurrent

from wakewhen.model.limits import DAY
from wakewhen.storage.items import PENDING, Add, Conflict, Delete, Put, StoreUnavailable

LONGEST_LAG = 20
"""Of an item behind its commit, and of the index behind an item."""


class UnreliableStore:
    def __init__(self, real, loop, faults, chance, committed, feed):
        """`committed` is told of each write as it lands and when it will all be readable; `feed`, of pending items."""
        self.real, self._loop, self._faults, self._chance = real, loop, faults, chance
        self._committed, self._feed = committed, feed
        self.partitions = {}
        self.down_until = 0
        self._lanes = Counter()
        self._items = {}
        """The TTL and the index entry of each item."""
        self._unreadable = {}
        """Until when an address still reads as an earlier item."""
        self._unindexed = {}
        """Until when the index still has an earlier entry for an address."""

    def get(self, address):
        return self._call(lambda: self._as_readable(address, self.real.get(address)))

    def get_many(self, addresses):
        return self._call(lambda: list(map(self._as_readable, addresses, self.real.get_many(addresses))))

    def count(self, address):
        return self._call(self.real.count, address)

    def search(self, partition, words, after, limit):
        return self.query(partition, "", after, limit)

    def query(self, partition, prefix="", after="", limit=None):
        return self._call(self._query, partition, prefix, after, limit)

    def due(self, lane, until, limit=None):
        return self._call(self._due, lane, until, limit)

    def retire(self, partition, ttl):
        self._call(self._retire, partition, ttl)

    def write(self, *changes, sync=True):
        self._call(self._write, changes)

    def delete_expired(self, surely_after=3 * DAY):
        """As DynamoDB's TTL does: in no order, and up to days late."""
        for address, (ttl, _) in list(self._items.items()):
            if ttl is not None and self._loop.now - ttl >= self._chance.random() * surely_after:
                self.real.write(Delete(address), sync=False)
                del self._items[address]

    def _call(self, work, *arguments):
        self._faults.before(StoreUnavailable)
        if self._loop.now < self.down_until:
            raise StoreUnavailable("out of reach")
        result = work(*arguments)
        self._faults.after(StoreUnavailable)
        return result

    def _current(self, lags):
        for address in [address for address, (until, _) in lags.items() if until <= self._loop.now]:
            del lags[address]
        return lags

    def _as_readable(self, address, item):
        until, earlier = self._unreadable.get(address, (0, None))
        return earlier if self._loop.now < until else item

    def _query(self, partition, prefix, after, limit):
        lagging = [address for address in self._current(self._unreadable) if address.partition == partition]
        items = {
            item.address: item for item in self.real.query(partition, prefix, after, limit and limit + len(lagging))
        }
        for address in lagging:
            if address.name.startswith(prefix) and address.name > after:
                items[address] = self._unreadable[address][1]
        return [item for _, item in sorted(items.items()) if item][:limit]

    def _due(self, lane, until, limit):
        # Most lanes are empty, and moto is slow to say so.
        indexed = self.real.due(lane, until) if self._lanes[lane] else ()
        entries = {address: self._items[address][1] for address in indexed}
        entries.update((address, earlier) for address, (_, earlier) in self._current(self._unindexed).items())
        found = sorted((due.at, at) for at, due in entries.items() if due and due.lane == lane and due.at <= until)
        return [address for _, address in found][:limit]

    def _retire(self, partition, ttl):
        unseen = [
            at
            for at, (_, earlier) in self._current(self._unreadable).items()
            if at.partition == partition and not earlier
        ]
        unseen = [item for item in self.real.get_many(unseen) if item]
        self.real.retire(partition, ttl)
        # What a query could not see yet gets no TTL.
        for item in unseen:
            self.real.write(Put(item), sync=False)
        for item in self.real.query(partition):
            self._items[item.address] = (item.ttl, item.due)

    def _write(self, changes):
        if self._faults.strikes("write that landed after its failure"):
            self._loop.spawn(lambda: self._land_late(changes), self._chance.random() * 5, **vars(getcurrent()))
            raise StoreUnavailable("timed out")
        self._faults.hold_up(self._land(changes) - self._loop.now)
        if len(changes) == 1 and isinstance(changes[0], Put) and self._faults.strikes("write sent twice"):
            self._faults.hold_up(self._chance.random())
            self._land(changes)

    def _land_late(self, changes):
        with suppress(Conflict):
            self._land(changes)

    def _land(self, changes):
        """When all of it is readable."""
        after = {
            _address(change): getattr(change, "item", None) for change in changes if isinstance(change, Put | Delete)
        }
        touched = [_address(change) for change in changes if not isinstance(change, Add)]
        # An item that a transaction still holds makes another write wait.
        while (busy := max((self._unreadable.get(at, (0,))[0] for at in touched), default=0)) > self._loop.now:
            self._faults.hold_up(busy - self._loop.now + 1e-6)

        now = self._loop.now
        torn = len(after) > 1 and self._faults.strikes("write readable item by item")
        before = self.real.get_many(list(after)) if torn else ()
        self.real.write(*changes, sync=False)
        readable = dict.fromkeys(after, now)
        for address, earlier in zip(after, before, strict=False):
            readable[address] = now + self._chance.choice((0, 0.05, 2, LONGEST_LAG)) * self._chance.random()
            self._unreadable[address] = (readable[address], earlier)
        for address, item in after.items():
            self._note(address, item, readable[address])
        settled = max(readable.values(), default=now)
        self._committed(changes, settled)
        return settled

    def _note(self, address, item, readable):
        _, was_due = self._items.pop(address, (None, None))
        due = item and item.due
        if item:
            self._items[address] = (item.ttl, due)
            self.partitions[address.partition] = None
        if due != was_due:
            self._lanes[due and due.lane] += 1
            self._lanes[was_due and was_due.lane] -= 1
            lag = self._faults.strikes("lagging index entry") * self._chance.random() * LONGEST_LAG
            self._unindexed[address] = (readable + lag, self._current(self._unindexed).get(address, (0, was_due))[1])
            if due and due.lane == PENDING:
                self._feed(item, readable - self._loop.now)


def _address(change):
    return change.item.address if isinstance(change, Put) else change.address
