"""The ops `changed`, `dropped` and `rose`: a value against its baseline."""

from collections.abc import Callable
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from wakewhen.conditions.changes import jsondiff, large_json, linediff, snapshots
from wakewhen.conditions.document import Document
from wakewhen.conditions.readings import Baseline, Reading
from wakewhen.conditions.results import DETAILS_BYTES, UNKNOWN, change, json_excerpt, shown
from wakewhen.conditions.spec import Condition
from wakewhen.conditions.subjects import DOUBTS, Subject, numbers_of
from wakewhen.content.json import jsondata
from wakewhen.model.limits import MARK_CHARS
from wakewhen.model.values import Json, digest
from wakewhen.rules.truncate import shared_start, window

_MISSING = "missing"
_PIECE = "$\t"
_SMALL_BYTES = 500
_MOST_CHANGES = 300


class Past(NamedTuple):
    """One condition's baseline: its mark, None until it has one, and a way to load its body."""

    mark: str | None
    load: Callable[[], bytes]


class JsonChange(NamedTuple):
    previous: Json
    changes: list[dict[str, Json]]
    complete: bool
    """False if the baseline was too large to store whole, or if there are more changes than these."""
    body: bytes
    """The baseline body for the new value."""

    def excerpt(self) -> str:
        return json_excerpt(self.changes[0]["path"], self.changes[0]["value"]) if self.changes else ""


def json_snapshot(value: Json, data: bytes) -> bytes:
    """Return a baseline body for the value, of which `data` is the canonical JSON."""
    if packed := snapshots.pack(snapshots.JSON, data):
        return packed
    return snapshots.sketch(_pieces(value)) if isinstance(value, str) else large_json.Sketch(value).body()


def json_change(old_body: bytes, value: Json, data: bytes) -> JsonChange:
    if old_body.startswith(large_json.TAG):
        sketch = large_json.Sketch(value)
        changes = list(islice(sketch.changes_since(old_body), _MOST_CHANGES))
        return JsonChange(None, changes, False, snapshots.pack(snapshots.JSON, data) or sketch.body())
    body = json_snapshot(value, data)
    if old_body.startswith(snapshots.SKETCH):
        return JsonChange(None, _new_pieces(old_body, value) if isinstance(value, str) else [], False, body)
    old = jsondata.parse(snapshots.unpack(old_body).decode()) if old_body.startswith(snapshots.JSON) else None
    changes = list(islice(jsondiff.changes(old, value), _MOST_CHANGES))
    return JsonChange(old, changes, len(changes) < _MOST_CHANGES, body)


def value_mark(subject: Subject) -> str:
    return digest(jsondata.canonical(subject.value)) if subject.values else _MISSING


def is_small(value: Json) -> bool:
    return len(jsondata.canonical(value)) <= _SMALL_BYTES


def changed(subject: Subject, past: Past) -> Reading:
    if not subject.known:
        return UNKNOWN
    value, mark = subject.value, value_mark(subject)
    if mark == past.mark:
        return Reading(False, shown(value))
    data = jsondata.canonical(value)
    if past.mark is None:
        return Reading(False, shown(value), tracked=Baseline(mark, json_snapshot(value, data)))

    found = json_change(past.load(), value, data)
    baseline, previous = Baseline(mark, found.body), found.previous
    if found.complete and not found.changes and _MISSING not in (mark, past.mark):
        return Reading(False, shown(value), tracked=baseline)
    details = {"value": value, "previous": previous}
    size = len(data) + len(jsondata.canonical(previous))
    structured = isinstance(value, dict | list) and type(value) is type(previous)
    if (structured and size > _SMALL_BYTES) or (isinstance(value, dict | list) and not found.complete):
        details = {**(details if size < DETAILS_BYTES // 4 else {}), "changes": found.changes}
        return change(value, details, found.excerpt(), baseline, not found.complete)
    focus = shared_start(value, previous) if isinstance(value, str) and isinstance(previous, str) else 0
    if isinstance(value, str) and not found.complete and found.changes:
        # The old text was too large to store, so only the place of the change is known.
        focus = max(value.find(str(found.changes[0]["value"])), 0)
        details = {"value": window(value, DETAILS_BYTES // 4, focus), "previous": None}
    return change(value, details, subject.excerpt(value, focus), baseline, not found.complete)


def moved(document: Document, condition: Condition, subject: Subject, past: Past) -> Reading:
    """Read `dropped` or `rose`. The mark is the peak: the highest, or lowest, reading since the last report."""
    numbers = numbers_of(document, condition, subject) if subject.known else []
    if not numbers:
        return UNKNOWN
    if len(numbers) > 1:
        document.warn("several_numbers", DOUBTS["several_numbers"], condition)
    dropping = condition.op == "dropped"
    exact = min(numbers) if dropping else max(numbers)
    mark = str(exact) if len(str(exact)) <= MARK_CHARS else f"{exact:.20e}"
    number, value = Decimal(mark), jsondata.from_decimal(exact)
    peak = number if past.mark is None else Decimal(past.mark)
    distance = peak - number if dropping else number - peak
    if past.mark is None or distance < 0:
        return Reading(False, value, tracked=Baseline(mark))
    amount = str(condition.value).strip()
    needed = abs(peak) * Decimal(amount[:-1]) / 100 if amount.endswith("%") else Decimal(amount)
    if distance == 0 or distance < needed:
        return Reading(False, value)
    details = {"value": value, "previous": jsondata.from_decimal(peak)}
    return change(value, details, subject.excerpt(value, 0), Baseline(mark))


def _pieces(text: str) -> list[str]:
    """Cut a text that is too large to store into the entries of a sketch."""
    return [_PIECE + jsondata.canonical(piece).decode() for piece in linediff.pieces(text)]


def _new_pieces(sketch: bytes, text: str) -> list[dict[str, Json]]:
    pieces = _pieces(text)
    added = snapshots.estimate(sketch, pieces).added[:_MOST_CHANGES]
    return [{"path": "$", "value": jsondata.parse(pieces[index].removeprefix(_PIECE))} for index in added]
