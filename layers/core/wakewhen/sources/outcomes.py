"""The possible outcomes of one check."""

from typing import NamedTuple, TypeAlias

from msgspec import Struct

from wakewhen.conditions.readings import Readings
from wakewhen.content.page import PageMemory
from wakewhen.model.errors import Failure
from wakewhen.model.values import Json
from wakewhen.model.warnings import CheckWarning
from wakewhen.sources.memory import ScriptRecord


class Pace(NamedTuple):
    """How much a monitor is slowed, so that its owner's daily quota of tool calls lasts."""

    demand: int = 0
    """The calls that it would make in a day at full speed."""
    stride: int = 1
    """Its interval is multiplied by this."""
    warning: CheckWarning | None = None


class _Outcome(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The fields of every outcome. Only a source that calls tools or renders a page sets them."""

    record: ScriptRecord | None = None
    """The new record, if the check changed it."""
    pace: Pace | None = None
    rendered: bool = False


class Read(_Outcome, frozen=True, tag="read"):
    """The conditions read the content."""

    readings: Readings
    page: PageMemory
    url: str
    """The watched address, unmasked, so that its secrets can be masked wherever the content repeats them."""


class Unchanged(_Outcome, frozen=True, tag="unchanged"):
    """The content is the same as when it was last read."""

    page: PageMemory


class Ran(_Outcome, frozen=True, tag="ran"):
    """A script ran. If it failed, it has emitted nothing and its `state` is unchanged."""

    emitted: list[Json] = []
    stop: str | None = None
    logs: list[str] = []
    failure: Failure | None = None
    rate_limit: Failure | None = None
    """A rate limit that a tool reported, even if the script caught it."""
    warnings: list[CheckWarning] = []
    samples: dict[str, Json] = {}
    """The start of each tool's first result, for reports."""


class Failed(_Outcome, frozen=True, tag="failed"):
    failure: Failure


Outcome: TypeAlias = Read | Unchanged | Ran | Failed


def failure_of(outcome: Outcome) -> Failure | None:
    return outcome.failure if isinstance(outcome, Failed | Ran) else None
