"""Runs each minute, and finishes whatever a timer, a stream or a crashed process left undone."""

import logging
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import TypeAlias

from wakewhen.events.dispatch import FINAL_CHECK_HORIZON, Dispatcher
from wakewhen.events.subscriptions.termination import terminate_revoked
from wakewhen.model.limits import DAY, MINUTE, PAGE_TTL
from wakewhen.model.times import Clock
from wakewhen.schedules.progress import FINAL_CHECK_LEAD, is_overdue
from wakewhen.storage import layout
from wakewhen.storage.items import PENDING, Address
from wakewhen.storage.store import Store
from wakewhen.watches.managing.revocation import REVOKING_SECONDS, Revoker
from wakewhen.watches.repository import Watches, WatchNotFound
from wakewhen.watches.state import State
from wakewhen.watches.update import with_lease

MOST = 500
"""The most items of each kind that one sweep handles. The rest wait for the next."""
OUTBOX_GRACE = 30

Task: TypeAlias = Callable[[], "list[Task] | None"]
"""A task may return further tasks, which are run next."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sweeper:
    store: Store
    clock: Clock
    watches: Watches
    dispatcher: Dispatcher

    def sweep(self) -> None:
        """One task that fails holds up no other; the first error is raised at the end."""
        errors = []
        now = self.clock()
        tasks: deque[Task] = deque([partial(self._dispatches, now)])
        tasks.extend(partial(self._expiries, lane, now) for lane in layout.LIVE_LANES)
        tasks.extend([partial(self._revocations, now), partial(self._lost_timers, now)])
        while tasks:
            try:
                tasks.extendleft(reversed(tasks.popleft()() or []))
            except Exception as error:  # noqa: BLE001
                errors.append(error)
        if errors:
            log.error("%d of the sweep's tasks failed", len(errors))
            raise errors[0]

    def expire(self, horizon: float) -> None:
        """Do only the sweep's expiry, for a platform that can afford it more often than every `horizon` seconds."""
        for lane in layout.LIVE_LANES:
            for task in self._expiries(lane, self.clock(), horizon):
                task()

    def restart(self) -> None:
        """Release all leases, set all timers and empty the outbox. Only for the start of the sole checking process."""
        for lane in layout.LIVE_LANES:
            for ref, state in self._live(lane):
                if state.activity.lease_until:
                    self.watches.change(ref, lambda watch, _: with_lease(watch.state, 0))
                self.dispatcher.retime(ref)
        for address in self.store.due(PENDING, self._far_future()):
            self._dispatch(address)

    def _dispatches(self, now: float) -> list[Task]:
        return [partial(self._dispatch, each) for each in self.store.due(PENDING, now - OUTBOX_GRACE, MOST)]

    def _expiries(self, lane: str, now: float, horizon: float = FINAL_CHECK_HORIZON) -> list[Task]:
        ending = self.store.due(lane, now + horizon + FINAL_CHECK_LEAD, MOST)
        return [partial(self._expire, address, horizon) for address in ending]

    def _revocations(self, now: float) -> list[Task]:
        tasks = self.store.due(layout.REVOKED_LANE, now - OUTBOX_GRACE, MOST)
        deadline = monotonic() + 2 * REVOKING_SECONDS
        orgs = {address.partition.removeprefix("o#") for address in tasks}
        return [
            *(partial(terminate_revoked, self.store, self.clock, org) for org in sorted(orgs)),
            *(partial(Revoker(self.store, self.watches).finish, address, deadline) for address in tasks),
        ]

    def _lost_timers(self, now: float) -> list[Task]:
        """A quiet check changes no index, so a lost schedule can only be found by looking: one lane each minute."""
        lane = layout.LIVE_LANES[int(now // MINUTE) % len(layout.LIVE_LANES)]
        return [partial(self._restore_timer, ref, state, now) for ref, state in self._live(lane)]

    def _expire(self, address: Address, horizon: float) -> None:
        """Loading a watch expires it if its time has run out. One that expires soon gets its final check."""
        with suppress(WatchNotFound):
            definition, state, _ = self.watches.load(layout.ref_at(address))
            self.dispatcher.plan_final_check(definition.ref, definition.schedule, state, horizon)

    def _dispatch(self, address: Address) -> None:
        if item := self.store.get(address):
            self.dispatcher.dispatch(item)

    def _restore_timer(self, ref: str, state: State, now: float) -> None:
        if state.status == "active" and is_overdue(self.watches.latest_definition(ref).schedule, state.progress, now):
            self.dispatcher.retime(ref)

    def _live(self, lane: str) -> list[tuple[str, State]]:
        refs = [layout.ref_at(address) for address in self.store.due(lane, self._far_future())]
        return [(ref, state) for ref, state in zip(refs, self.watches.states(refs), strict=True) if state]

    def _far_future(self) -> float:
        """A time after every expiry, even if the clock has been set back."""
        return self.clock() + PAGE_TTL + 3650 * DAY
