"""Iterators that yield events in order, each once, across dropped connections and restarts."""

import logging
import math
import re
import time
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import TypeAlias, TypeVar

from wakewhen.client.connection import Unreachable, is_temporary
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import EVENTS_PER_REPLY, WAIT_DEFAULT
from wakewhen.model.replies import Ending, Event, InboxReply, Started, WaitedMany, WatchSummary
from wakewhen.model.secrets import ref_in

Watch: TypeAlias = str | Started | WatchSummary
"""Any way to name a watch: a reply that describes it, its secret, its wait address, its ref or its name."""

LongPoll: TypeAlias = Callable[[Mapping[str, int], float], WaitedMany]
"""Waits once, given the cursor of each secret or ref, and the seconds."""

Reply = TypeVar("Reply")

FIRST_PAUSE = 0.25
LONGEST_PAUSE = 8.0

log = logging.getLogger(__name__)


def locate(watch: Watch) -> tuple[str | None, str]:
    """Return the service's address, if a wait address gives one, and the watch's secret, ref or name."""
    text = watch.strip() if isinstance(watch, str) else str(watch.get("monitor", watch["ref"]))
    match = re.fullmatch(r"(?:(https?://.+)/m/)?(mon_\w+)(?:/stream|/help|/)?", text)
    if match and ref_in(match[2]):
        return match[1], match[2]
    if match and (match[1] or re.fullmatch(r"mon_[0-9a-f]{12,}", text)):
        raise ValueError("That is not a whole secret. A secret is mon_ and 40 hex digits.")
    return None, text


def name_of(watch: Watch) -> str:
    """A watch's ref, or its name if that is all that is given. Never its secret."""
    text = locate(watch)[1]
    return ref_in(text) or text


class TimeLimit:
    def __init__(self, timeout: float | None) -> None:
        self._at = time.monotonic() + (math.inf if timeout is None else timeout)

    def left(self) -> float:
        return max(self._at - time.monotonic(), 0)

    def retry(self, request: Callable[[], Reply]) -> Reply:
        """Repeat a request after each temporary failure, until it succeeds or the time is up."""
        pause = 0.0
        while True:
            try:
                return request()
            except (Refusal, Unreachable) as error:
                busy = isinstance(error, Refusal) and error.code == "limit_reached"
                if not (busy or is_temporary(error)) or not self.left():
                    raise
                if not pause:
                    log.warning("%s Still trying.", error)
            pause = min(max(2 * pause, FIRST_PAUSE), LONGEST_PAUSE)
            time.sleep(min(pause, self.left()))


class EventIterator(Iterator[Event]):
    """Hands out events one at a time, and long-polls for more. After a `break` it can be iterated further."""

    def __init__(self, timeout: float | None) -> None:
        self._time_limit = TimeLimit(timeout)
        self._finished = False
        self._fetched: deque[Event] = deque()
        self.missed = 0
        """How many events were too old to be kept."""

    @property
    def ready(self) -> bool:
        """Whether another event has already arrived."""
        return bool(self._fetched)

    def __next__(self) -> Event:
        while not self._fetched:
            if self._finished:
                raise StopIteration
            reply = self._time_limit.retry(lambda: self._fetch(min(self._time_limit.left(), WAIT_DEFAULT)))
            self._fetched.extend(reply["events"])
            # Events that are already logged are all read, however many replies that takes.
            self._finished |= not self._time_limit.left() and not self._may_have_more(reply)
            if missed := reply.get("missed", 0):
                self.missed += missed
                log.warning("%d events were skipped, since they are no longer kept.", missed)
            if not self._fetched and not self._finished:
                time.sleep(min(FIRST_PAUSE / 2, self._time_limit.left()))
        return self._fetched.popleft()

    def _may_have_more(self, reply: WaitedMany | InboxReply) -> bool:
        return len(reply["events"]) >= EVENTS_PER_REPLY

    @abstractmethod
    def _fetch(self, seconds: float) -> WaitedMany | InboxReply: ...


class Inbox(EventIterator):
    """The events of all of a person's watches. It stops only when the time is up."""

    def __init__(self, poll: Callable[[int, float], InboxReply], after: int, timeout: float | None = None) -> None:
        super().__init__(timeout)
        self._poll = poll
        self._reply_from = self._reply_to = after

    @property
    def after(self) -> int:
        """A cursor to resume from. It skips no unread event, but while `ready` it repeats some that were read."""
        return self._reply_from if self.ready else self._reply_to

    def _may_have_more(self, reply: WaitedMany | InboxReply) -> bool:
        # A reply can be short although more follows, if events were filtered out.
        return self._reply_to > self._reply_from

    def _fetch(self, seconds: float) -> InboxReply:
        reply = self._poll(self._reply_to, seconds)
        self._reply_from, self._reply_to = self._reply_to, reply["cursor"]
        return reply


class Events(EventIterator):
    """The events of some watches. It stops when all of them have ended, or when the time is up."""

    def __init__(self, poll: LongPoll, after: Mapping[str, int], timeout: float | None = None) -> None:
        super().__init__(timeout)
        self._poll = poll
        self._cursors = dict(after)
        self._endings: dict[str, Ending] = {}
        self.after = {name_of(watch): cursor for watch, cursor in after.items()}
        """By ref, the number of the last event that was handed out."""

    @property
    def ended(self) -> dict[str, Ending]:
        """By ref, the watches that have ended and have had all their events handed out."""
        unread = {event["jobId"] for event in self._fetched}
        return {ref: ending for ref, ending in self._endings.items() if ref not in unread}

    def __next__(self) -> Event:
        event = super().__next__()
        self.after[event["jobId"]] = event["seq"]
        return event

    def _fetch(self, seconds: float) -> WaitedMany:
        reply = self._poll(self._cursors, seconds)
        self._endings.update({name_of(watch): ending for watch, ending in reply["ended"].items()})
        # Stop asking about an ended watch: the service will delete it, and would then refuse the whole request.
        self._cursors = {watch: cursor for watch, cursor in reply["after"].items() if watch not in reply["ended"]}
        self._finished = not self._cursors
        return reply
