"""Following watches: their events in order, each once, across dropped connections and restarts."""

import logging
import math
import re
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias

from wakewhen.client.connection import Unreachable, is_passing
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import EVENTS_PER_REPLY, WAIT_DEFAULT
from wakewhen.model.replies import Ending, Event, Started, WaitedMany, WatchSummary
from wakewhen.model.secrets import REF, ref_in

Watch: TypeAlias = str | Started | WatchSummary
"""A reply that describes it, its secret or its wait address. Except for waiting, its ref will do."""

Ask: TypeAlias = Callable[[Mapping[str, int], float], WaitedMany]
"""One wait, given each secret's cursor and the seconds."""

FIRST_PAUSE = 0.25
LONGEST_PAUSE = 8.0

log = logging.getLogger(__name__)


def place_of(watch: Watch) -> tuple[str | None, str]:
    """The service, if a wait address names it, and the secret."""
    text = watch.strip() if isinstance(watch, str) else str(watch.get("monitor", watch["ref"]))
    match = re.fullmatch(r"(?:(https?://.+)/m/)?(mon_\w+)(?:/stream|/help|/)?", text)
    if match and ref_in(match[2]):
        return match[1], match[2]
    if REF.fullmatch(text):
        raise ValueError(
            f"{text} is a ref, and events are given only for the secret (mon_…) that was shown at the start. "
            f"If that is lost, `wakewhen rotate {text}` gives a new one."
        )
    raise ValueError("That names no watch. A ref is like m-1a2b3c4d, and a secret is mon_ and 40 hex digits.")


def ref_of(watch: Watch) -> str:
    text = watch.strip() if isinstance(watch, str) else watch["ref"]
    return text if REF.fullmatch(text) else ref_in(place_of(text)[1]) or ""


class Events(Iterator[Event]):
    """Stops when every watch has ended, or when the time is up. After a `break` it can be iterated further."""

    def __init__(self, ask: Ask, after: Mapping[str, int], timeout: float | None = None) -> None:
        self._ask = ask
        self._cursors = dict(after)
        self._deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        self._timed_out = False
        self._fetched: deque[Event] = deque()
        self._endings: dict[str, Ending] = {}
        self.after = {ref_of(secret): cursor for secret, cursor in after.items()}
        """By ref, the number of the last event that was handed out."""
        self.missed = 0
        """How many events were too old to be kept."""

    @property
    def ready(self) -> bool:
        """Whether another event has already arrived."""
        return bool(self._fetched)

    @property
    def ended(self) -> dict[str, Ending]:
        """By ref, the watches that have ended and have had all their events handed out."""
        unread = {event["jobId"] for event in self._fetched}
        return {ref: ending for ref, ending in self._endings.items() if ref not in unread}

    def __next__(self) -> Event:
        pause = 0.0
        while not self._fetched:
            if not self._cursors or self._timed_out:
                raise StopIteration
            time.sleep(min(pause, self._left()))
            try:
                self._fetch()
                pause = FIRST_PAUSE / 2
            except (Refusal, Unreachable) as error:
                busy = isinstance(error, Refusal) and error.code == "limit_reached"
                if not (busy or is_passing(error)) or not self._left():
                    raise
                if pause < FIRST_PAUSE:
                    log.warning("%s Still trying.", error)
                pause = min(max(2 * pause, FIRST_PAUSE), LONGEST_PAUSE)
        event = self._fetched.popleft()
        self.after[event["jobId"]] = event["seq"]
        return event

    def _left(self) -> float:
        return max(self._deadline - time.monotonic(), 0)

    def _fetch(self) -> None:
        reply = self._ask(self._cursors, min(self._left(), WAIT_DEFAULT))
        self._fetched.extend(reply["events"])
        self._endings.update({ref_of(secret): ending for secret, ending in reply["ended"].items()})
        # An ended watch is not asked about again, since it will be forgotten while the others go on.
        self._cursors = {secret: cursor for secret, cursor in reply["after"].items() if secret not in reply["ended"]}
        # What is already logged is all read, however many replies it takes.
        self._timed_out = not self._left() and len(reply["events"]) < EVENTS_PER_REPLY
        if missed := reply.get("missed", 0):
            self.missed += missed
            log.warning("%d events were skipped, since they are no longer kept.", missed)
