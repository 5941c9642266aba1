"""A watch's definition: a source, conditions, a schedule and destinations."""

from msgspec import Struct

from wakewhen.accounts.records import Owner
from wakewhen.conditions.spec import ConditionSet
from wakewhen.model.enums import Kind
from wakewhen.schedules.timetable import Timetable
from wakewhen.sources.spec import SourceSpec


class Webhook(Struct, frozen=True):
    url: str
    sealed_secret: bytes


class Destinations(Struct, frozen=True, omit_defaults=True):
    """Who is told of events, besides waiters."""

    webhook: Webhook | None = None
    notify: tuple[str, ...] = ()
    """The names of the owner's chat destinations."""


class Definition(Struct, frozen=True, omit_defaults=True):
    ref: str
    owner: Owner
    name: str
    created_at: float
    source: SourceSpec
    schedule: Timetable
    conditions: ConditionSet = ConditionSet()
    """Empty for a source that emits events itself."""
    destinations: Destinations = Destinations()
    note: str | None = None
    parent_run_id: str | None = None
    ttl_seconds: int = 0
    """The lifetime that was last asked for. Format 1 did not store it."""
    default_name: bool = False
    """Whether the name was made from the URL. If so, only the owner is shown it."""
    revision: int = 1
    """Goes up with each edit. The state names the revision that it belongs to."""

    @property
    def kind(self) -> Kind:
        return self.source.kind

    @property
    def signature_context(self) -> dict[str, str]:
        """The vault context under which a channel's signing secret is sealed."""
        return {"org": self.owner.org, "channel": self.ref}

    @property
    def webhook_context(self) -> dict[str, str]:
        """The vault context under which the webhook's secret is sealed."""
        return {"org": self.owner.org, "webhook": self.ref}
