"""What a source remembers between checks."""

from itertools import accumulate, pairwise
from typing import Self

from msgspec import Struct

from wakewhen.content.page import PageMemory
from wakewhen.model.limits import HOUR


class PageRequest(Struct, frozen=True, array_like=True, omit_defaults=True):
    """A request that a rendered page made, and the reply that it got."""

    url: str
    status: int
    reply: PageMemory
    headers: dict[str, str] = {}
    body: bytes | None = None
    is_json: bool = False


class ScriptRecord(Struct, frozen=True, omit_defaults=True):
    """What a script, a tool watch or a rendered page remembers. It can be several KB, so it is not in the state."""

    state: bytes | None = None
    """The script's `state` as JSON. None until a run changes it."""
    tools_used: tuple[str, ...] = ()
    requests: tuple[PageRequest, ...] = ()
    """What a rendered page loaded, the document first."""


class RecentEmits(Struct, frozen=True, array_like=True, omit_defaults=True):
    """When the last hour's events were emitted, for the hourly limit."""

    gaps: tuple[int, ...] = ()
    """The first time, and then the seconds from each to the next. This is far shorter than the times themselves."""

    def times(self, now: float) -> list[int]:
        return [time for time in accumulate(self.gaps) if abs(now - time) < HOUR]

    def after(self, count: int, now: float) -> Self:
        """Add `count` emits made now, and forget those older than an hour."""
        times = [0, *self.times(now), *[int(now)] * count]
        return type(self)(tuple(later - earlier for earlier, later in pairwise(times)))
