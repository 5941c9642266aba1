"""A watch's state: the small record that every check rewrites.

Each part is stored by position to keep it small, so new fields go at the end.
"""

from msgspec import Struct

from wakewhen.conditions.readings import ConditionMemory
from wakewhen.content.page import PageMemory
from wakewhen.model.enums import Status
from wakewhen.model.errors import Failure
from wakewhen.model.limits import SETTLING_SECONDS
from wakewhen.model.warnings import WarningCode
from wakewhen.schedules.progress import Progress, final_check_at
from wakewhen.schedules.timetable import Timetable
from wakewhen.sources.memory import RecentEmits


class _Part(Struct, frozen=True, array_like=True, omit_defaults=True):
    pass


class Life(_Part, frozen=True):
    expires_at: float
    status: Status = "active"
    since: float = 0
    """When the status last changed. It goes up with each change, even if the clock goes back."""
    reason: str | None = None
    ended_at: float | None = None


class Activity(_Part, frozen=True):
    checks: int = 0
    last_checked_at: float | None = None
    triggers: int = 0
    last_triggered_at: float | None = None
    last_forced_at: float | None = None
    lease_until: float = 0
    late_seconds: int = 0
    """How long after its slot the last scheduled check was made."""


class LogPosition(_Part, frozen=True):
    last_seq: int = 0
    last_at: float = 0
    recent_seq: int = 0
    """The first event of the latest run of commits that came close together. Earlier events are readable, or gone."""

    def after(self, count: int, now: float) -> "LogPosition":
        """The position once `count` more entries are logged."""
        recent_seq = self.last_seq + 1 if now - self.last_at > SETTLING_SECONDS else self.recent_seq
        return LogPosition(self.last_seq + count, round(now, 3), recent_seq) if count else self


class HistoryPosition(_Part, frozen=True):
    rows: int = 0
    digest: str = ""
    """Of the values in the last row."""


class WatchHealth(_Part, frozen=True):
    warnings: tuple[WarningCode, ...] = ()
    failures: int = 0
    failing_since: float | None = None
    last_error: Failure | None = None
    webhook_error: str | None = None
    webhook_gone: bool = False
    """Whether the receiver answered 410, after which nothing more is sent to it."""


class State(_Part, frozen=True):
    revision: int
    secret_hash: str
    life: Life
    activity: Activity = Activity()
    log: LogPosition = LogPosition()
    progress: Progress = Progress()
    health: WatchHealth = WatchHealth()
    readings: ConditionMemory = ConditionMemory()
    page: PageMemory = PageMemory()
    emits: RecentEmits = RecentEmits()
    script_generation: int = 0
    """The number of the check that last wrote the script's record, or 0 if none has."""
    history: HistoryPosition = HistoryPosition()
    demand: int = 0
    """The tool calls that it would make in a day at its own interval."""

    @property
    def status(self) -> Status:
        return self.life.status

    @property
    def active_demand(self) -> int:
        return self.demand if self.status == "active" else 0

    @property
    def ended(self) -> bool:
        return self.life.ended_at is not None


def new_state(secret_hash: str = "", expires_at: float = 0, now: float = 0) -> State:
    return State(1, secret_hash, Life(expires_at, since=now))


def pending_final_check(schedule: Timetable, state: State) -> float | None:
    """Return the time of the check just before the watch expires, or None if that has been made."""
    time = final_check_at(schedule, state.life.expires_at)
    return time if schedule.interval and (state.activity.last_checked_at or 0) < time - 0.5 else None
