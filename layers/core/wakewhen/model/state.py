"""A watch's state: the small record that every check rewrites. It is stored by position, so only append fields."""

from typing import Literal, TypeAlias

from msgspec import Struct

from wakewhen.model.errors import Failure
from wakewhen.model.pages import Validators
from wakewhen.model.readings import WarningCode
from wakewhen.model.values import Json

Status: TypeAlias = Literal["active", "paused", "done", "cancelled", "expired"]


class Mark(Struct, frozen=True, array_like=True, omit_defaults=True):
    """What a watch remembers of one condition."""

    memo: str | None = None
    """A change condition's baseline mark, or the digest of the value that an absolute one last reported."""
    unknowns: int = -1
    """Checks running in which it was unknown; -1 until it has had a value."""
    holds: bool | None = None
    value: Json = None


class State(Struct, frozen=True, array_like=True, omit_defaults=True):
    secret_hash: str
    expires_at: float
    status: Status = "active"
    reason: str | None = None
    ended_at: float | None = None

    checks: int = 0
    triggers: int = 0
    last_checked_at: float | None = None
    last_triggered_at: float | None = None
    last_forced_at: float | None = None
    warnings: tuple[WarningCode, ...] = ()

    last_seq: int = 0
    batch_seq: int = 0
    """The first event of the latest run of commits that came close together. All before it are readable, or gone."""
    batch_at: float = 0
    """When the last event was logged."""

    last_slot: int = -1
    passed_over: int | None = None
    """The slot before `last_slot`, if its tick was overtaken and may still come."""
    resume_slot: int = 0
    """Earlier slots are skipped: this is the backoff."""

    failures: int = 0
    failing_since: float | None = None
    doublings: int = 0
    last_error: Failure | None = None
    webhook_error: str | None = None

    marks: tuple[Mark, ...] = ()
    reportable: bool = False
    """Whether the marks hold all that the last check report said, so that it can be repeated."""
    streak: int = 0
    validators: Validators | None = None
    page_digest: str | None = None

    lease_until: float = 0
    emit_times: tuple[int, ...] = ()
    tools_used: tuple[str, ...] = ()

    status_since: float = 0
    """Later with each change of status, whatever the clocks say."""
    generations: tuple[int, ...] = ()
    """How often each baseline body has been written, so that an earlier body is never taken for this state's."""

    @property
    def ended(self) -> bool:
        return self.ended_at is not None
