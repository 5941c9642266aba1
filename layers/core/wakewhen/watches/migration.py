"""Upgrades a watch that was stored in format 1, when it is first read.

Format 1 kept the source and the conditions in one `spec`, the state as one flat array, and baselines by position, with
a script's state at position 0. Its other records read as they are.
"""

from contextlib import suppress
from itertools import chain, repeat

import msgspec
from msgspec.structs import replace

from wakewhen.conditions.readings import FORMAT_1_MARK
from wakewhen.conditions.spec import Condition
from wakewhen.content.json.paths import from_format_1
from wakewhen.model.values import Json, encode
from wakewhen.sources.memory import RecentEmits, ScriptRecord
from wakewhen.storage import layout
from wakewhen.storage.items import Address, Change, Conflict, Delete, Item, NotYetReadable, Put
from wakewhen.storage.store import Store
from wakewhen.watches.commit import OutboxEntry, index_changes, outbox_put
from wakewhen.watches.definition import Definition
from wakewhen.watches.state import State
from wakewhen.watches.state_size import trimmed

# fmt: off
_STATE_FIELDS: dict[str, Json] = {
    "secret_hash": "", "expires_at": 0, "status": "active", "reason": None, "ended_at": None,
    "checks": 0, "triggers": 0, "last_checked_at": None, "last_triggered_at": None, "last_forced_at": None,
    "warnings": (), "last_seq": 0, "batch_seq": 0, "batch_at": 0,
    "last_slot": -1, "passed_over": None, "resume_slot": 0,
    "failures": 0, "failing_since": None, "doublings": 0, "last_error": None, "webhook_error": None,
    "marks": (), "reportable": False, "streak": 0, "validators": None, "page_digest": None,
    "lease_until": 0, "emit_times": (), "tools_used": (), "status_since": 0, "generations": (),
}
# fmt: on
"""Format 1's state fields in their stored order, with the defaults that it left out."""
_EMPTY_MARK = [None, -1, None, None]

_CONDITION_FIELDS = "id type selector path op value attribute field key contains regex negated ignore_case decimal"
_START_FIELDS = (
    "name note parent_run_id webhook url interval_seconds ttl_seconds content_kind mode fire_policy cooldown_seconds "
    "headers credentials_node_urn ignore confirm_checks script state"
)
START_FIELDS: Json = dict.fromkeys(_START_FIELDS.split(), True) | {
    "conditions": {"__all__": set(_CONDITION_FIELDS.split())}
}
"""The fields of a start request that format 1 hashed for its idempotency key."""


def is_format_1(state_item: Item) -> bool:
    """Format 1's state starts with the secret's hash, and later ones with a number."""
    return state_item.body.startswith(b'["')


def definition_of(item: Item) -> Definition:
    """Read a definition of any format. One of format 1 stays as it is stored until the watch is edited."""
    with suppress(msgspec.ValidationError):
        return layout.unpack(item, Definition)
    fields = msgspec.json.decode(item.body)
    _upgrade_paths(spec := fields["spec"])
    fields |= {"source": spec, "conditions": spec, "schedule": fields["timetable"]}
    fields["destinations"] = {"webhook": fields.get("webhook")}
    return msgspec.convert(fields, Definition)


def _upgrade_paths(spec: dict[str, Json]) -> None:
    for entry in (*spec.get("conditions", ()), *spec.get("ignore", ())):
        # Beside a selector alone, a key names an attribute and is not a path.
        is_html_key = "selector" in entry and "path" not in entry
        for name in {"path"} if is_html_key else {"path", "key"}:
            if name in entry:
                entry[name] = from_format_1(entry[name])


def upgrade(store: Store, item: Item, now: float) -> Item | None:
    """Rewrite a state and move its baselines. It is safe to interrupt, and to run twice at once."""
    found: Item | None = item
    while found and is_format_1(found):
        with suppress(Conflict):
            return _upgrade(store, found, now)
        found = store.get(item.address)
    return found


def _upgrade(store: Store, item: Item, now: float) -> Item | None:
    ref = layout.ref_at(item.address)
    stored = store.get(layout.definition(ref))
    if stored is None:
        return None
    definition = definition_of(stored)
    conditions = definition.conditions.conditions
    old = _STATE_FIELDS | dict(zip(_STATE_FIELDS, msgspec.json.decode(item.body), strict=False))
    # An ended watch never reads its baselines again, and their TTL may be about to remove them.
    generations = [] if old["ended_at"] else old["generations"]
    changes: list[Change] = []

    if conditions:
        for position, (condition, generation) in enumerate(zip(conditions, generations, strict=False)):
            if generation:
                _move_baseline(store, item, position, layout.baseline(ref, condition.id), generation)
        state = _with_old_baselines(_state(old, generations), conditions)
    else:
        script_state = _old_baseline(store, ref, 0, generations[0]).body if generations else None
        record = encode(ScriptRecord(script_state, tuple(old["tools_used"])))
        state = replace(_state(old, []), script_generation=old["checks"])
        changes += [Put(Item(layout.script_record(ref), record, str(old["checks"]), item.ttl))]
        changes += [Delete(_old_address(ref, 0))]

    if not state.ended:
        changes += index_changes(definition, state, was_live=True)
        if last := state.log.last_seq:
            changes.append(outbox_put(ref, OutboxEntry(last, last, status_changed=False, backfill=True), now))
    upgraded = replace(item, body=trimmed(state)[1], stamp=layout.new_stamp())
    store.write(Put(upgraded, item.stamp), *changes)
    return upgraded


def _old_address(ref: str, position: int) -> Address:
    return layout.of_watch(ref, f"baseline#{position}")


def _old_baseline(store: Store, ref: str, position: int, generation: int) -> Item:
    item = store.get(_old_address(ref, position))
    if item is None or int(item.stamp) < generation:
        raise NotYetReadable
    return item


def _move_baseline(store: Store, state_item: Item, position: int, address: Address, generation: int) -> None:
    """Each baseline moves in a write of its own, because ten would not fit in one.

    Rewriting the state unchanged makes the move conditional on it, and stops older versions from using the watch.
    """
    if store.get(address) is None:
        old = _old_baseline(store, layout.ref_at(address), position, generation)
        store.write(Put(state_item, state_item.stamp), Put(replace(old, address=address)), Delete(old.address))


def _with_old_baselines(state: State, conditions: tuple[Condition, ...]) -> State:
    """Flag the baselines, so that the next check compares them with the page as format 1 read it."""
    marks = [
        replace(mark, memo=FORMAT_1_MARK + mark.memo) if condition.is_change and mark.memo is not None else mark
        for condition, mark in zip(conditions, state.readings.marks, strict=False)
    ]
    return replace(state, readings=replace(state.readings, marks=tuple(marks)))


def _state(old: dict[str, Json], generations: list[int]) -> State:
    """The validators and the page's digest are dropped, so that the next check reads the page afresh."""

    def part(names: str) -> list[Json]:
        return [old[name] for name in names.split()]

    padded = chain(generations, repeat(0))
    marks = [[*mark, *_EMPTY_MARK[len(mark) :], next(padded)] for mark in old["marks"]]
    state = msgspec.convert(
        [
            1,
            old["secret_hash"],
            part("expires_at status status_since reason ended_at"),
            part("checks last_checked_at triggers last_triggered_at last_forced_at lease_until"),
            part("last_seq batch_at batch_seq"),
            part("last_slot resume_slot doublings passed_over"),
            part("warnings failures failing_since last_error webhook_error"),
            [marks, *part("reportable streak")],
        ],
        State,
    )
    emits = RecentEmits()
    for time in old["emit_times"]:
        emits = emits.after(1, time)
    return replace(state, emits=emits)
