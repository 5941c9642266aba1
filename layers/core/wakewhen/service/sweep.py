"""The minutely safety net: whatever a timer, a stream or a crashed process left undone."""

import logging
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from time import monotonic
from typing import TypeAlias

from msgspec.structs import replace

from wakewhen.model.items import PENDING, Address
from wakewhen.model.limits import DAY, MINUTE, PAGE_TTL
from wakewhen.model.state import State
from wakewhen.model.steps import Step
from wakewhen.rules.timetable import is_overdue
from wakewhen.service import layout
from wakewhen.service.dispatch import Dispatching
from wakewhen.service.revocation import REVOKING_SECONDS, finish_revoking
from wakewhen.service.watches import Watches

MOST = 500
"""Of each kind of leftover in one sweep. The rest wait for the next."""
NOTICE_GRACE = 30

Chore: TypeAlias = Callable[[], "list[Chore] | None"]
"""It may find others, which are done next."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Sweeping:
    watches: Watches
    dispatching: Dispatching

    def sweep(self) -> None:
        """One chore that fails holds up no other; the first error is raised at the end."""
        errors = []
        now = self.watches.clock()
        chores: deque[Chore] = deque([partial(self._dispatches, now)])
        chores.extend(partial(self._expiries, lane, now) for lane in layout.LIVE_LANES)
        chores.extend([partial(self._revocations, now), partial(self._revivals, now)])
        while chores:
            try:
                chores.extendleft(reversed(chores.popleft()() or []))
            except Exception as error:  # noqa: BLE001
                errors.append(error)
        if errors:
            log.error("%d of the sweep's chores failed", len(errors))
            raise errors[0]

    def restart(self) -> None:
        """For a process that alone runs all the checks, as it starts: no lease has a holder, and no timer is set."""
        for lane in layout.LIVE_LANES:
            for ref, state in self._live(lane):
                if state.lease_until:
                    self.watches.change(ref, lambda watch, _: Step(replace(watch.state, lease_until=0)))
                self.dispatching.retime(ref)
        for address in self.watches.store.due(PENDING, self._far_future()):
            self._dispatch(address)

    def _dispatches(self, now: float) -> list[Chore]:
        return [partial(self._dispatch, each) for each in self.watches.store.due(PENDING, now - NOTICE_GRACE, MOST)]

    def _expiries(self, lane: str, now: float) -> list[Chore]:
        return [partial(self._expire, address) for address in self.watches.store.due(lane, now, MOST)]

    def _revocations(self, now: float) -> list[Chore]:
        tasks = self.watches.store.due(layout.REVOKED_LANE, now - NOTICE_GRACE, MOST)
        deadline = monotonic() + 2 * REVOKING_SECONDS
        return [partial(finish_revoking, self.watches, address, deadline) for address in tasks]

    def _revivals(self, now: float) -> list[Chore]:
        """A quiet check changes no index, so a lost schedule can only be found by looking: one lane each minute."""
        lane = layout.LIVE_LANES[int(now // MINUTE) % len(layout.LIVE_LANES)]
        return [partial(self._revive, ref, state, now) for ref, state in self._live(lane)]

    def _expire(self, address: Address) -> None:
        self.watches.states([layout.ref_at(address)])

    def _dispatch(self, address: Address) -> None:
        if item := self.watches.store.get(address):
            self.dispatching.dispatch(item)

    def _revive(self, ref: str, state: State, now: float) -> None:
        if is_overdue(self.watches.definition(ref).timetable, state, now):
            self.dispatching.retime(ref)

    def _live(self, lane: str) -> list[tuple[str, State]]:
        refs = [layout.ref_at(address) for address in self.watches.store.due(lane, self._far_future())]
        return [(ref, state) for ref, state in zip(refs, self.watches.states(refs), strict=True) if state]

    def _far_future(self) -> float:
        """Past every expiry, even if the clock has been set back."""
        return self.watches.clock() + PAGE_TTL + 3650 * DAY
