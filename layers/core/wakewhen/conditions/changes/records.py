"""`changed` on a field of many records. Each is compared by its key, so adding or removing one is no change."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from wakewhen.conditions.changes import snapshots
from wakewhen.conditions.changes.values import Past, changed, is_small, json_snapshot, value_mark
from wakewhen.conditions.document import Document
from wakewhen.conditions.readings import Baseline, Reading
from wakewhen.conditions.results import UNKNOWN, change, shown, warn_no_match
from wakewhen.conditions.spec import Condition
from wakewhen.conditions.subjects import Subject, matches_of
from wakewhen.content.json import jsondata, paths
from wakewhen.content.json.keys import key_fields, key_text, tell_apart
from wakewhen.content.text import excerpt
from wakewhen.model.limits import MARK_CHARS
from wakewhen.model.values import Json, digest, encode

if TYPE_CHECKING:
    from wakewhen.content.json.queries import Match

_TAG = b"r"
_HALF_MARK = MARK_CHARS // 2
_KEY_DIGEST_CHARS = 12
_MOST_CHANGES = 300


class _Stored(msgspec.Struct, array_like=True):
    """A baseline's body. Its mark is the mark of the list of values, and then a digest of the keys with the values."""

    fields: tuple[str, ...]
    """The fields that made the keys. Empty if the condition has a `key`, or the records are an object's members."""
    values: dict[str, Json]
    """By the digest of the key."""
    digested: bool = False
    """Whether each value is only a digest, because the values did not fit."""


def changed_records(document: Document, condition: Condition, subject: Subject, past: Past) -> Reading:
    """Compare record by record. Without keys, or without a baseline that has them, compare the list of values."""
    records = _records(document, condition) if subject.known else None
    was_keyed = len(past.mark or "") == MARK_CHARS
    stored = cache(lambda: msgspec.json.decode(snapshots.unpack(past.load()), type=_Stored))
    as_list = past
    if past.mark and was_keyed:
        as_list = Past(past.mark[:_HALF_MARK].rstrip("."), lambda: _list_snapshot(stored()))
    if records is None:
        return changed(subject, as_list)

    fields = () if condition.key else _key_fields(records)
    keyed = _keyed(records, condition.key, fields)
    if keyed is None and condition.key:
        warn_no_match(document, condition, "The key")
        return UNKNOWN
    if keyed is None:
        return changed(subject, as_list)
    mark = value_mark(subject).ljust(_HALF_MARK, ".") + digest(jsondata.canonical(keyed))
    # A list that is empty for a while keeps its baseline, or its records would look new when they return.
    if mark == past.mark or (was_keyed and not records):
        return Reading(False, shown(subject.value))

    if was_keyed and stored().values and stored().fields != fields:
        # Keep the stored key fields for as long as they tell the records apart.
        was_keyed = bool(stored().fields) and _tells_apart(records, stored().fields)
        if was_keyed:
            fields = stored().fields
            keyed = _keyed(records, None, fields) or {}
    body = _pack(fields, keyed)
    if body is None:
        return changed(subject, as_list)
    if was_keyed:
        return _compare(condition, subject, keyed, stored(), Baseline(mark, body))
    reading = changed(subject, as_list)
    return replace(reading, **{"reported" if reading.holds else "tracked": Baseline(mark, body)})


def _records(document: Document, condition: Condition) -> "list[Match] | None":
    """Return the records, if the path names a field of them or there is a `key`. A slice like `[:3]` names none."""
    source = condition.path or ""
    path = paths.compiled(source)
    if not condition.key and not (path.ends_in_key and any(sign in source for sign in ("*", "?", ".."))):
        return None
    return matches_of(document, condition, path.records)


def _key_fields(records: "Sequence[Match]") -> tuple[str, ...]:
    """Return the fields that identify the records, less the watched field."""
    fields = key_fields([match.record for match in records])
    watched = {match.location[len(match.record_location) :] for match in records}
    return tuple(field for field in fields if (field,) not in watched)


def _tells_apart(records: "Sequence[Match]", fields: Sequence[str]) -> bool:
    items = [match.record for match in records]
    return all(isinstance(item, dict) for item in items) and tell_apart(items, fields)


def _keyed(records: "Sequence[Match]", key: str | None, fields: Sequence[str]) -> dict[str, tuple[Json, Json]] | None:
    """Return each record's key and value, by the key's digest. None if the records have no keys."""
    if key:
        keys = [next(iter(paths.compiled(key).find(match.record)), None) for match in records]
    elif fields:
        keys = [_key_of(match.record, fields) for match in records]
    else:
        # An object's members are known by their names.
        keys = [name if isinstance(name := (match.record_location or (0,))[-1], str) else None for match in records]
        if None in keys or len(set(keys)) < len(keys):
            return None
    groups: defaultdict[str, list[tuple[Json, Json]]] = defaultdict(list)
    for each, match in zip(keys, records, strict=True):
        if (text := key_text(each)) is not None:
            groups[digest(text.encode())[:_KEY_DIGEST_CHARS]].append((each, match.value))
    # Records that share a key are one record, whose value is the list of theirs.
    keyed = {
        name: group[0] if len(group) == 1 else (group[0][0], sorted((one for _, one in group), key=jsondata.canonical))
        for name, group in groups.items()
    }
    return keyed if keyed or not records else None


def _key_of(record: dict[str, Json], fields: Sequence[str]) -> Json:
    return record[fields[0]] if len(fields) == 1 else " ".join(jsondata.as_text(record[field]) for field in fields)


def _pack(fields: tuple[str, ...], keyed: dict[str, tuple[Json, Json]]) -> bytes | None:
    values = {name: value for name, (_, value) in keyed.items()}
    return snapshots.pack(_TAG, encode(_Stored(fields, values))) or snapshots.pack(
        _TAG, encode(_Stored(fields, {name: _value_digest(value) for name, value in values.items()}, True))
    )


def _value_digest(value: Json) -> str:
    return digest(jsondata.canonical(value))[:8]


def _list_snapshot(stored: _Stored) -> bytes:
    values = list(stored.values.values())
    return b"" if stored.digested else json_snapshot(values, jsondata.canonical(values))


def _compare(
    condition: Condition, subject: Subject, keyed: dict[str, tuple[Json, Json]], old: _Stored, baseline: Baseline
) -> Reading:
    changes = [
        {"key": key, **({} if old.digested else {"previous": old.values[name]}), "value": value}
        for name, (key, value) in keyed.items()
        if name in old.values and not jsondata.same(old.values[name], _value_digest(value) if old.digested else value)
    ]
    if not changes:
        return Reading(False, shown(subject.value), tracked=baseline)
    lists = {"value": subject.value, "previous": list(old.values.values())}
    details = {**(lists if is_small(lists) and not old.digested else {}), "changes": changes[:_MOST_CHANGES]}
    news = (f"{jsondata.as_text(one['key'])}: {jsondata.as_text(shown(one['value']))}" for one in changes[:20])
    words = excerpt(f"{condition.path} of {', '.join(news)}")
    return change(subject.value, details, words, baseline, cut=old.digested or len(changes) > _MOST_CHANGES)
