"""One seed's run: a storm of users and faults, a calm in which all must come right, and the end of every watch."""

import logging
import random
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import NamedTuple
from unittest import mock

from tests.simulation import carriers
from tests.simulation.faults import Faults
from tests.simulation.ledger import Ledger
from tests.simulation.loop import Loop
from tests.simulation.sites import Sandbox, Web
from tests.simulation.store import UnreliableStore
from tests.simulation.users import USERS, Users
from tests.simulation.waiters import InboxReader, Waiter
from wakewhen.api.service import Service
from wakewhen.events.deliver import Deliverer
from wakewhen.events.dispatch import Dispatcher
from wakewhen.events.sweep import Sweeper
from wakewhen.model.limits import DAY, ENDED_KEPT, EVENT_KEPT, MINUTE
from wakewhen.model.settings import Settings
from wakewhen.platforms.aws.bus import EventBridgeBus
from wakewhen.platforms.aws.notifier import RowNotifier
from wakewhen.platforms.local.sqlite import SqliteStore
from wakewhen.sources.registry import build_sources
from wakewhen.watches.checking.check import Checker
from wakewhen.watches.repository import Watches

WEEKS = 241
"""The pace at which a storm lasts longer than events are kept."""
CALM_SWEEPS = 36
"""Enough for every lane to be searched for lost schedules, and for a stray one to give itself away."""


class Size(NamedTuple):
    watches: int
    sweeps: int
    """How long the storm lasts."""
    pace: int = 1
    """Intervals, lifetimes and the time between sweeps are this many times longer. It is odd, to reach every lane."""


def size_of(seed, store):
    """moto is slow, so its runs are small. One seed in four covers weeks."""
    pace = WEEKS if seed % 4 == 3 else 1
    return Size(3, 12, pace) if store == "dynamo" else Size(40, 240, pace)


class Run:
    def __init__(self, seed, real_store, size):
        self.size, self.chance, self.loop = size, random.Random(seed), Loop(1_798_848_000.0 + seed % DAY)
        self.faults = Faults(self.loop, self.chance)
        self.storming, self.ending, self.over = True, False, False
        quotas = {"page": size.watches * 3 // 4, "script": 1 + size.watches // 16}
        settings = Settings(
            browser="off", max_watches=quotas["page"], max_monitors=quotas["script"], max_daily_tool_calls=10**6
        )
        self.ledger = Ledger(self.loop, quotas)
        feed = carriers.Stream(self).feed
        self.store = UnreliableStore(real_store, self.loop, self.faults, self.chance, self._committed, feed)
        self.web, self.timer, self.users = Web(self), carriers.Timer(self), Users(self)
        self._awaited = 0

        watches, notifier = Watches(self.store, self.loop.clock), RowNotifier(self.store, self.loop.clock)
        shared, metrics = {"web": self.web, "apps": None, "vault": carriers.Vault(self)}, carriers.Metrics()
        core, sandbox = (self.store, self.loop.clock, watches), Sandbox(self)
        sources = build_sources(self.store, self.loop.clock, settings, sandbox=sandbox, **shared)
        self.checker = Checker(watches, sources, sandbox, self.web, metrics, self.loop.clock)
        self.service = Service(
            *core, settings, check_runner=self.checker, notifier=notifier, is_allowed_host=bool, **shared
        )
        bus, queue = EventBridgeBus("bus"), carriers.WebhookQueue(self)
        self.dispatcher = Dispatcher(*core, notifier, self.timer, bus, queue, metrics)
        self.sweeper = Sweeper(*core, self.dispatcher)
        self.deliverer = Deliverer(*core, self.web, shared["vault"])
        self._period = MINUTE * size.pace

    def play(self):
        eventbridge = carriers.EventBridge(self)
        stand_ins = {
            "secrets.token_bytes": self.chance.randbytes,
            "wakewhen.platforms.aws.notifier.asyncio": carriers.Asyncio(self),
            "wakewhen.platforms.aws.notifier.LOOK_SECONDS": 4,
            "wakewhen.platforms.aws.bus.client": lambda _: eventbridge,
            "wakewhen.watches.starting.idempotency.POLL_SECONDS": 2,
            "wakewhen.watches.starting.idempotency.time": SimpleNamespace(sleep=self.loop.sleep),
            "wakewhen.watches.checking.receive._LOCKS": [nullcontext()],
            "wakewhen.events.sweep.log": mock.Mock(logging.Logger),
            **{
                f"wakewhen.{name}.monotonic": self.loop.clock
                for name in ("watches.managing.revocation", "events.sweep")
            },
            **{
                f"wakewhen.{name}.random": random.Random(self.chance.random())
                for name in (
                    "accounts.audit",
                    "storage.layout",
                    "watches.starting.start",
                    "events.destinations.endpoints",
                )
            },
        }
        with ExitStack() as patches:
            for target, stand_in in stand_ins.items():
                patches.enter_context(mock.patch(target, stand_in))
            self.loop.spawn(self._direct)
            self.loop.run()
        self._audit_leftovers()

    def nap(self, seconds):
        """Cut short by the ending."""
        until = self.loop.now + seconds
        assert not self.over, "a waiter never saw the end"
        while not self.ending and self.loop.now < until:
            self.loop.sleep(min(until - self.loop.now, 5 * self._period))

    def _committed(self, changes, settled_at):
        """A commit that is only partly readable is always met by a waiter."""
        self.ledger.committed(changes, settled_at)
        if settled_at > self.loop.now and (record := self.ledger.latest) and record.settled_at == settled_at:
            self.loop.spawn(Waiter(self, [record]).drop_in, self.chance.random() * (settled_at - self.loop.now))

    def _direct(self):
        self.users.sign_up()
        inboxes = {user: InboxReader(self, user) for user in USERS}
        for inbox in inboxes.values():
            self.loop.spawn(inbox.work)
        for _ in range(self.size.watches):
            self.users.start()
        for sweep in range(self.size.sweeps):
            if sweep % 40 == 0:
                self.faults.storm()
            if self.faults.strikes("store outage"):
                self.store.down_until = self.loop.now + self.chance.random() * 5 * MINUTE
            for _ in range(2):
                self.loop.spawn(self.users.act, self.chance.random() * self._period)
            self._pass(1)
        self.storming = False
        self.faults.calm()
        self._pass(CALM_SWEEPS)
        self._audit_recovery()
        for record in self.ledger.by_ref.values():
            if record.live:
                self.users.manage(record, "cancel")
        self.ending = True
        self._pass(7)
        self.over = True
        self.loop.sleep(11 * self._period)
        for inbox in inboxes.values():
            while inbox.read(0):
                pass
        for record in self.ledger.by_ref.values():
            inboxes[record.definition.owner.user].judge_skipped(record, len(record.events) + 1)

    def _pass(self, sweeps):
        for _ in range(sweeps):
            self.loop.spawn(lambda: carriers.survives(self.sweeper.sweep))
            self.loop.sleep(self._period)
            if self.chance.random() < 0.1:
                self.store.delete_expired()
                self.sweeper.watches._definition.cache_clear()
            new = list(self.ledger.by_ref.values())[self._awaited :]
            while len(new) >= 3 or (new and not self.storming):
                self.loop.spawn(Waiter(self, new[:3]).work)
                self.loop.spawn(Waiter(self, new[:1]).work)
                self._awaited, new = self._awaited + len(new[:3]), new[3:]

    def _audit_recovery(self):
        now = self.loop.now
        for ref, record in self.ledger.by_ref.items():
            active = record.expected.status == "active" and not record.is_channel
            # A schedule that is lost during a backoff is missed only when that ends.
            backing_off = active and record.expected.not_before
            if now - record.turned_at > MINUTE and not backing_off:
                assert (ref in self.timer.schedules) == active, f"{ref} is {record.expected.status}, unlike its timer"
            slack = 4 * MINUTE + 16 * self._period if backing_off else 2 * MINUTE
            assert not active or now < record.expected.due_by + slack, f"{ref} is not being checked"
            if record.live:
                assert now < record.state.life.expires_at + self._period + MINUTE, f"{ref} has not expired"
                assert record.definition.owner.key_id not in self.ledger.deleted_keys, f"{ref} outlived its key"
        for counter, live in self.ledger.live.items():
            assert self.store.real.count(counter) == live, f"{counter} is wrong"

    def _audit_leftovers(self):
        real = self.store.real
        for ref, record in self.ledger.by_ref.items():
            logged = set(range(1, len(record.events) + 1))
            assert not record.live
            assert record.pushed["bus"] == logged, f"events of {ref} never reached the bus"
            assert record.pushed["webhook"] == (logged if record.definition.destinations.webhook else set()), (
                f"{ref}'s webhook"
            )
            assert not real.query(f"w#{ref}", "notice#"), f"{ref} still has something pending"
            assert all(item.ttl <= self.loop.now + MINUTE for item in real.query(f"b#{ref}")), "a waiter is signed in"
        assert not self.timer.schedules, "a schedule is left over"
        assert not any(real.count(counter) for counter in self.ledger.live), "some quota was not given back"
        self.loop.now += ENDED_KEPT + DAY
        self.store.delete_expired(surely_after=0)
        # A count of filed events can be written after the rest was given its TTL, and has a longer one of its own.
        assert {item.address.name for ref in self.ledger.by_ref for item in real.query(f"w#{ref}")} <= {"filed"}
        self.loop.now += EVENT_KEPT
        self.store.delete_expired(surely_after=0)
        lasting = ("a#", "k#", "o#", "n#")
        left = [item.address for each in self.store.partitions if each[:2] not in lasting for item in real.query(each)]
        assert not left, f"{left} outlived their watches"
        assert not real.query("o#acme", "revoked#")


@contextmanager
def _empty(store):
    if store == "dynamo":
        from tests.dynamo import dynamo_store

        with dynamo_store() as opened:
            yield opened
    else:
        with TemporaryDirectory() as folder, closing(SqliteStore(Path(folder, "simulation.db"))) as opened:
            yield opened


def simulate(seed, store="sqlite", size=None):
    """The finished Run. Whatever goes wrong says how to replay it."""
    with _empty(store) as real:
        run = Run(seed, real, size or size_of(seed, store))
        try:
            run.play()
        except Exception as error:
            options = f"--store {store} --seed {seed} --size {' '.join(map(str, run.size))}"
            error.add_note(f"Seed {seed} failed. Replay it: .venv/bin/python -m tests.simulation {options}")
            raise
    return run
