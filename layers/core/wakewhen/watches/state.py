"""A watch's state: the small record that every check rewrites.

Each part is stored by position to keep it small, so new fields go at the end.
"""

from msgspec import Struct

from wakewhen.conditions.readings import ConditionMemory
from wakewhen.content.page import PageMemory
from wakewhen.model.enums import Status
from wakewhen.model.errors import Failure
from wakewhen.model.warnings import WarningCode
from wakewhen.schedules.progress import Progress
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


class LogPosition(_Part, frozen=True):
    last_seq: int = 0
    last_at: float = 0
    recent_seq: int = 0
    """The first event of the latest run of commits that came close together. Earlier events are readable, or gone."""


class Health(_Part, frozen=True):
    warnings: tuple[WarningCode, ...] = ()
    failures: int = 0
    failing_since: float | None = None
    last_error: Failure | None = None
    webhook_error: str | None = None


class State(_Part, frozen=True):
    revision: int
    secret_hash: str
    life: Life
    activity: Activity = Activity()
    log: LogPosition = LogPosition()
    progress: Progress = Progress()
    health: Health = Health()
    readings: ConditionMemory = ConditionMemory()
    page: PageMemory = PageMemory()
    emits: RecentEmits = RecentEmits()
    script_generation: int = 0
    """The number of the check that last wrote the script's record, or 0 if none has."""

    @property
    def status(self) -> Status:
        return self.life.status

    @property
    def ended(self) -> bool:
        return self.life.ended_at is not None


def new_state(secret_hash: str = "", expires_at: float = 0, now: float = 0) -> State:
    return State(1, secret_hash, Life(expires_at, since=now))
