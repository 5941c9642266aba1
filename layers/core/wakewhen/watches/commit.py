"""Turns an update into the store changes that commit it."""

from msgspec import Struct
from msgspec.structs import replace

from wakewhen.accounts.records import Owner
from wakewhen.conditions.wording.summary import summary
from wakewhen.model.enums import Kind, SourceType
from wakewhen.model.limits import ENDED_KEPT, EVENT_KEPT, HISTORY_KEPT
from wakewhen.model.replies import Event
from wakewhen.model.times import iso
from wakewhen.model.values import encode
from wakewhen.schedules.timetable import Timetable
from wakewhen.storage import layout
from wakewhen.storage.items import ABSENT, PENDING, Add, Address, Change, Delete, Due, Item, Put
from wakewhen.watches.definition import Definition
from wakewhen.watches.state import State
from wakewhen.watches.state_size import trimmed
from wakewhen.watches.update import PendingEvent, Update, Watch


class Listing(Struct, frozen=True):
    """A watch's entry in its organisation's index. It is rewritten with each revision of the definition."""

    ref: str
    kind: Kind
    name: str
    owner: Owner
    created_at: float
    timetable: Timetable
    page_url: str | None
    note: str | None = None
    default_name: bool = False
    source: SourceType | None = None
    """None in format 1, where the kind said it."""

    @property
    def public_name(self) -> str:
        """The name as others are shown it. A default name holds the URL's path, which only the owner may see."""
        return self.name.split("/")[0] if self.default_name else self.name

    @classmethod
    def of(cls, watch: Definition) -> "Listing":
        return cls(
            watch.ref,
            watch.kind,
            watch.name,
            watch.owner,
            watch.created_at,
            watch.schedule,
            watch.source.shown_url,
            watch.note,
            watch.default_name,
            watch.source.type_name,
        )


class OutboxEntry(Struct, frozen=True):
    """Work that a commit leaves for the dispatcher: the events after `after` up to `last`, and the timer."""

    after: int
    last: int
    status_changed: bool
    status_since: float = 0
    """With `revision`, this tells the dispatcher when the state that was committed with this entry is readable."""
    revision: int = 0
    """The new revision, if the commit was an edit."""
    backfill: bool = False
    """Whether to file the watch's earlier events in the inbox, as after a migration."""


def outbox_put(ref: str, entry: OutboxEntry, now: float) -> Put:
    return Put(layout.pack(layout.new_outbox_entry(ref), entry, due=Due(PENDING, now)))


def changes_for(definition: Definition, before: Watch | None, update: Update, now: float) -> tuple[Watch, list[Change]]:
    """Return the watch as it will be, and the changes. The first is the state, conditional on `before`."""
    definition, old = update.definition or definition, before.state if before else None
    ref, after = definition.ref, update.state.log.last_seq
    state, body = trimmed(replace(update.state, log=update.state.log.after(len(update.events), now)))
    if state.life.ended_at is None:
        item = layout.pack(layout.state(ref), body, due=Due(layout.live_lane(ref), state.life.expires_at))
    else:
        item = layout.pack(layout.state(ref), body, state.life.ended_at + ENDED_KEPT)
    changes: list[Change] = [Put(item, before.stamp if before else ABSENT)]

    for seq, event in enumerate(update.events, after + 1):
        changes.append(Put(layout.pack(layout.event(ref, seq), _event(definition, seq, event, now), now + EVENT_KEPT)))
    changes += _record_changes(definition, before, update, now)
    if added := state.active_demand - (old.active_demand if old else 0):
        changes.append(Add(layout.demand_counter(definition.owner.org, definition.owner.user), added))

    revised = old is None or update.definition is not None
    if revised:
        changes.append(Put(layout.pack(layout.definition(ref), definition)))
    status_changed = old is None or old.status != state.status
    if revised or (status_changed and state.ended):
        changes += index_changes(definition, state, was_live=old is not None)
    if update.events or revised or status_changed or (old and old.secret_hash != state.secret_hash):
        revision = state.revision if update.definition else 0
        entry = OutboxEntry(after, state.log.last_seq, status_changed, state.life.since, revision)
        changes.append(outbox_put(ref, entry, now))
    return Watch(definition, state, item.stamp), changes


def _record_changes(definition: Definition, before: Watch | None, update: Update, now: float) -> list[Change]:
    """Write the baselines, the script's record and the history row, and delete the baselines of removed conditions."""
    ref, generation = definition.ref, str(update.state.activity.checks)
    changes: list[Change] = [
        Put(Item(layout.baseline(ref, condition_id), body, generation))
        for condition_id, body in update.baselines.items()
    ]
    if update.script_record:
        changes.append(Put(Item(layout.script_record(ref), encode(update.script_record), generation)))
    if row := update.history_row:
        changes.append(Put(layout.pack(layout.history_row(ref, row.number), row, now + HISTORY_KEPT)))
    if before and update.definition:
        kept = {condition.id for condition in definition.conditions.conditions}
        removed = [each.id for each in before.definition.conditions.conditions if each.id not in kept]
        changes += [Delete(layout.baseline(ref, condition_id)) for condition_id in removed]
    return changes


def index_changes(definition: Definition, state: State, was_live: bool) -> list[Change]:
    """List a watch as live or as ended. Ending one gives its place in the quota back."""
    listing, owner = Listing.of(definition), definition.owner
    live, every = (
        layout.listing(layout.watch_index(owner.org, definition.kind, only_live), definition.created_at, definition.ref)
        for only_live in (True, False)
    )
    text = " ".join(filter(None, (listing.name, listing.ref, owner.user, listing.page_url, listing.note))).casefold()

    def listed(address: Address, ttl: float | None = None) -> Put:
        return Put(replace(layout.pack(address, listing, ttl), text=text))

    if state.life.ended_at is None:
        return [listed(live), listed(every)]
    kept = listed(every, state.life.ended_at + ENDED_KEPT)
    if not was_live:
        return [kept]
    return [kept, Delete(live), Add(layout.live_counter(owner.org, owner.user, definition.kind), -1)]


def _event(definition: Definition, seq: int, event: PendingEvent, now: float) -> Event:
    return {
        "id": f"{definition.ref}:{seq}",
        "seq": seq,
        "kind": event.kind,
        "time": iso(now),
        "jobId": definition.ref,
        "name": definition.name,
        "note": definition.note,
        "run": {"triggerKind": "INTEGRATION", "parentRunId": definition.parent_run_id},
        "untrusted": True,
        "summary": summary(definition.name, event.kind, event.data, definition.conditions.conditions),
        "data": event.data,
    }
