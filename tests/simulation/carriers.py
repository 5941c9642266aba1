"""The timer, the stream, the bus, the webhook queue and the notifier's clock, each as unreliable as AWS allows."""

import json
from contextlib import suppress
from functools import partial
from itertools import count

from greenlet import getcurrent

from tests.simulation.faults import INJECTED
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import HOUR, MINUTE

STREAM_ATTEMPTS = 4
VISIBILITY_TIMEOUT = 3 * MINUTE


def survives(work, *arguments):
    """False if an invocation failed as the injected faults allow. Any other error fails the run."""
    getcurrent().crashed = False
    try:
        work(*arguments)
    except INJECTED:
        return False
    except Refusal as refusal:
        if refusal.code not in ("unavailable", "not_found"):
            raise
        return False
    return True


class Carrier:
    def __init__(self, run):
        self._run, self._loop, self._faults, self._chance = run, run.loop, run.faults, run.chance


class Timer(Carrier):
    def __init__(self, run):
        super().__init__(run)
        self.schedules = {}

    def set(self, ref, timetable, due):
        self._faults.call(self._set, ref, timetable, due)

    def once(self, ref, time):
        tick = partial(survives, self._run.checker.tick, ref, time)
        self._faults.call(lambda: self._loop.spawn(tick, max(time - self._loop.now, 0)))

    def clear(self, ref):
        self._faults.call(self.schedules.pop, ref, None)

    def _set(self, ref, timetable, due):
        self.schedules[ref] = schedule = object()
        self._loop.spawn(partial(self._keep, ref, timetable, due, schedule))

    def _keep(self, ref, timetable, due, schedule):
        while not self._run.over:
            self._loop.sleep(max(due - self._loop.now, 0))
            if self.schedules.get(ref) is not schedule:
                return
            if self._faults.strikes("lost schedule"):
                del self.schedules[ref]
                return
            delays = [] if self._faults.strikes("lost tick") else [self._lateness()]
            if self._faults.strikes("duplicate tick"):
                delays.append(self._chance.choice([*delays, self._lateness()]))
            if self._faults.strikes("stale tick"):
                delays.append(self._chance.random() * 5 * MINUTE)
            for delay in delays:
                self._loop.spawn(partial(survives, self._run.checker.tick, ref, due), delay, slot_time=due)
            due = timetable.time_of(timetable.slot_at(max(due, self._loop.now)) + 1)

    def _lateness(self):
        """Even a healthy timer is up to a minute late."""
        return self._chance.choice((0, 59)) * self._chance.random()


class Stream(Carrier):
    def __init__(self, run):
        super().__init__(run)
        self._batch = []

    def feed(self, item, delay):
        self._loop.spawn(partial(self._record, item), delay)

    def _record(self, item):
        self._batch.append(item)
        self._loop.sleep(self._chance.random() * 0.3)
        batch, self._batch = self._batch, []
        if batch and not self._faults.strikes("dropped stream batch"):
            stall = self._faults.strikes("stalled stream batch") * self._chance.random() * 5 * MINUTE
            self._loop.spawn(partial(self._hand_over, batch), stall)
            if self._faults.strikes("repeated stream batch"):
                self._loop.spawn(partial(self._hand_over, batch), self._chance.random() ** 3 * MINUTE)

    def _hand_over(self, batch):
        for attempt in range(STREAM_ATTEMPTS):
            self._loop.sleep(attempt)
            while batch and survives(self._run.dispatcher.dispatch, batch[0]):
                batch = batch[1:]


class EventBridge(Carrier):
    """The client under the real bus adapter."""

    def put_events(self, **request):
        return {"Entries": self._faults.call(lambda: [self._put(entry) for entry in request["Entries"]])}

    def _put(self, entry):
        if self._faults.strikes("event refused by PutEvents"):
            return {"ErrorCode": "InternalFailure"}
        self._run.ledger.pushed("bus", json.loads(entry["Detail"]))
        return {"EventId": "accepted"}


class WebhookQueue(Carrier):
    def add(self, ref, seqs):
        for seq in seqs:
            self._faults.call(self._add, ref, seq)

    def _add(self, ref, seq):
        for _ in range(1 + self._faults.strikes("repeated queue message")):
            self._loop.spawn(partial(self._deliver, ref, seq), self._chance.random())

    def _deliver(self, ref, seq):
        for attempt in count(1):
            pause, getcurrent().crashed = VISIBILITY_TIMEOUT, False
            with suppress(*INJECTED):
                pause = self._run.deliverer.deliver(ref, seq, attempt)
            if pause is None:
                return
            assert 0 < pause <= HOUR
            self._loop.sleep(pause)


class Asyncio(Carrier):
    """What the real notifier uses of asyncio, in virtual time."""

    def get_running_loop(self):
        return self

    def time(self):
        return self._loop.now

    async def to_thread(self, work):
        return work()

    async def sleep(self, seconds):
        self._loop.sleep(seconds + 1e-6)


class Vault(Carrier):
    def seal(self, plain, context):
        return self._faults.call(lambda: repr(context).encode() + plain)

    def open(self, sealed, context):
        assert sealed.startswith(repr(context).encode())
        return self._faults.call(sealed.removeprefix, repr(context).encode())


class Metrics:
    def checked(self, *_):
        pass

    def pushed(self, lag):
        pass
