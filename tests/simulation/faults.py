"""What can go wrong at a port, and how often it does."""

from collections import Counter

from greenlet import getcurrent

from tests.simulation.loop import Crash
from wakewhen.platforms.aws.batches import NotAccepted
from wakewhen.storage.items import StoreUnavailable

RATES = {
    "crash before a call": 0.002,
    "crash after a call": 0.002,
    "stalled call": 0.004,
    "throttled call": 0.004,
    "call that worked but reported failure": 0.006,
    "write sent twice": 0.01,
    "write that landed after its failure": 0.003,
    "write readable item by item": 0.3,
    "lagging index entry": 0.3,
    "store outage": 0.003,
    "duplicate tick": 0.08,
    "stale tick": 0.01,
    "lost tick": 0.02,
    "lost schedule": 0.002,
    "repeated stream batch": 0.1,
    "stalled stream batch": 0.05,
    "dropped stream batch": 0.1,
    "event refused by PutEvents": 0.05,
    "repeated queue message": 0.05,
    "refused webhook": 0.2,
    "killed worker": 0.01,
}
"""The usual chance of each fault, at each opportunity."""


class Unavailable(Exception):
    """What a port other than the store raises."""


INJECTED = (Crash, StoreUnavailable, Unavailable, NotAccepted)


class Faults:
    def __init__(self, loop, chance):
        self._loop, self._chance = loop, chance
        self._rates = dict.fromkeys(RATES, 0)
        self.struck = Counter()

    def storm(self):
        """Each storm leaves some faults out and makes others common, since one fault can hide another."""
        self._rates = {fault: rate * self._chance.choice((0, 1, 1, 3)) for fault, rate in RATES.items()}

    def calm(self):
        self._rates = dict.fromkeys(RATES, 0)

    def strikes(self, fault):
        if self._chance.random() >= self._rates[fault]:
            return False
        self.struck[fault] += 1
        return True

    def hold_up(self, seconds):
        getcurrent().held_up += seconds
        self._loop.sleep(seconds)

    def before(self, error=Unavailable):
        """A call is on its way, and other tasks run meanwhile."""
        self._pass("crash before a call")
        if self.strikes("throttled call"):
            raise error("throttled")

    def after(self, error=Unavailable):
        """A call has had its effect, and the reply is on its way."""
        self._pass("crash after a call")
        if self.strikes("call that worked but reported failure"):
            raise error("the reply was lost")

    def call(self, work, *arguments, error=Unavailable):
        self.before(error)
        result = work(*arguments)
        self.after(error)
        return result

    def _pass(self, crash):
        task = getcurrent()
        if task.crashed or self.strikes(crash):
            task.crashed = True
            raise Crash
        stalled = self.strikes("stalled call")
        self.hold_up(self._chance.random() ** 3 * 120 if stalled else self._chance.random() * 0.02)
