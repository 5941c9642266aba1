"""Describes a change in JSON that is too large to keep, from a sketch of fixed size.

The value is split into entries, each named so that it stays the same when its neighbours come and go. The sketch is
three hash tables, in which each cell is the XOR of its entries. XOR the old sketch with the new one, and all that did
not change cancels out. Two changes in one cell hide each other.

    hashes      short hashes, placed by hash: which of the present entries are new
    positions   short hashes, placed by array index: which entry a new one replaced, if nothing has shifted
    texts       the entries themselves, placed by hash: which entries are gone
"""

import json
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from wakewhen.conditions.changes import jsondiff
from wakewhen.content.json.jsondata import canonical, path_to
from wakewhen.content.json.keys import key_fields
from wakewhen.model.limits import BASELINE_BYTES
from wakewhen.model.values import Json, digest

TAG = b"k"
"""The first byte of a baseline body that is such a sketch."""

_HASH_CELLS = 1 << 15
_POSITION_CELLS = 4093
_HASHES_END = len(TAG) + 4 * (_HASH_CELLS + _POSITION_CELLS)
_CELL_BYTES = 320
_TEXT_CELLS = (BASELINE_BYTES - _HASHES_END) // _CELL_BYTES
_CHECKSUM_BITS = 64
_TEXT_BYTES = _CELL_BYTES - _CHECKSUM_BITS // 8
_WHOLE_BYTES = 200
"""A larger object or array is split into its members."""
_SHORT_ARRAY = 16
_MOST_ENTRIES = 200_000
_ANY_INDEX = "[*]"
_NOT_KEPT = object()


class _Entry(NamedTuple):
    name: str
    """Its path. A member of a long array without ids has `[*]` for its index, and is known by its content."""
    position: int | None
    """That member's index, if no other member is equal to it."""
    value: Json
    text: bytes
    """The name, a number that tells equal members apart, and the value as JSON or `#`, with tabs between."""


class Sketch:
    """The three tables for one value. They are empty if it has too many entries."""

    def __init__(self, value: Json) -> None:
        entries = list(islice(_entries(value, ""), _MOST_ENTRIES + 1))
        if len(entries) > _MOST_ENTRIES:
            entries = []
        self._hashed = [(entry, xxh3_64_intdigest(entry.text)) for entry in entries]
        self._hash_cells, self._text_cells = [0] * (_HASH_CELLS + _POSITION_CELLS), [0] * _TEXT_CELLS
        for entry, hashed in self._hashed:
            self._hash_cells[hashed % _HASH_CELLS] ^= hashed >> 32
            if entry.position is not None:
                self._hash_cells[_position_cell(entry.position)] ^= hashed >> 32
            self._text_cells[hashed % _TEXT_CELLS] ^= _cell(entry.text, hashed)

    def body(self) -> bytes:
        cells = b"".join(cell.to_bytes(_CELL_BYTES, "little") for cell in self._text_cells)
        return TAG + array("I", self._hash_cells).tobytes() + cells if self._hashed else TAG

    def changes_since(self, body: bytes) -> Iterator[dict[str, Json]]:
        """Yield the changes that can be told. `previous` is left out where it is not known."""
        if not self._hashed or body == TAG:
            return
        old_hashes = array("I", body[len(TAG) : _HASHES_END])
        hashes = [old ^ new for old, new in zip(old_hashes, self._hash_cells, strict=True)]
        added = [(entry, hashed) for entry, hashed in self._hashed if hashes[hashed % _HASH_CELLS] == hashed >> 32]
        gone = self._gone(body, added)
        reported: list[str] = []
        for entry, hashed in added:
            path = (
                entry.name if entry.position is None else path_to(entry.name.removesuffix(_ANY_INDEX), entry.position)
            )
            if not _is_inside(path, reported):
                reported.append(path)
                replaced = None if entry.position is None else hashes[_position_cell(entry.position)] ^ hashed >> 32
                old = _take_earlier(entry, gone[entry.name], replaced)
                unknown = [{"path": path or "$", "value": entry.value}]
                yield from unknown if old is _NOT_KEPT else jsondiff.changes(old, entry.value, path)
        present = {entry.name for entry, _ in self._hashed}
        for name in sorted(gone):
            if gone[name] and (name.endswith(_ANY_INDEX) or name not in present) and not _is_inside(name, reported):
                reported.append(name)
                for old in gone[name].values():
                    yield {"path": name, **({} if old is _NOT_KEPT else {"previous": old}), "value": None}

    def _gone(self, body: bytes, added: list[tuple[_Entry, int]]) -> defaultdict[str, dict[int, Json]]:
        """Return the values of the entries that are gone, by name and short hash."""
        starts = range(_HASHES_END, len(body), _CELL_BYTES)
        old_cells = (int.from_bytes(body[start : start + _CELL_BYTES], "little") for start in starts)
        cells = [old ^ new for old, new in zip(old_cells, self._text_cells, strict=True)]
        for entry, hashed in added:
            cells[hashed % _TEXT_CELLS] ^= _cell(entry.text, hashed)
        gone: defaultdict[str, dict[int, Json]] = defaultdict(dict)
        present = {hashed for _, hashed in self._hashed}
        for cell in filter(None, cells):
            text = (cell >> _CHECKSUM_BITS).to_bytes(_TEXT_BYTES, "little").rstrip(b"\0")
            if (hashed := xxh3_64_intdigest(text)) not in present and _cell(text, hashed) == cell:
                name, _, data = text.decode().split("\t")
                gone[name][hashed >> 32] = _NOT_KEPT if data.startswith("#") else json.loads(data)
        return gone


def _position_cell(index: int) -> int:
    return _HASH_CELLS + index % _POSITION_CELLS


def _cell(text: bytes, hashed: int) -> int:
    """Return an entry with its checksum, as a number. One whose name is too long for a cell is left out."""
    return int.from_bytes(text, "little") << _CHECKSUM_BITS | hashed if len(text) <= _TEXT_BYTES else 0


def _entries(value: Json, path: str) -> Iterator[_Entry]:
    """Split a value into entries. An object or array that is split also gets one of its own, with `#` for its value."""
    data = canonical(value)
    if len(data) <= _WHOLE_BYTES or not isinstance(value, dict | list):
        yield _Entry(path, None, value, _text(path, 0, data))
        return
    yield _Entry(path, None, value, _text(path, 0, b"#"))
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _entries(member, path_to(path, key))
    elif (fields := key_fields(value)) or len(value) <= _SHORT_ARRAY:
        for index, member in enumerate(value):
            yield from _entries(member, jsondiff.member_path(path, index, member, fields))
    elif len(value) < _MOST_ENTRIES:
        yield from _entries_by_content(value, path + _ANY_INDEX)


def _entries_by_content(members: list[Json], name: str) -> Iterator[_Entry]:
    serialised = [canonical(member) for member in members]
    left = Counter(serialised)
    repeated = {data for data, count in left.items() if count > 1}
    for index, (member, data) in enumerate(zip(members, serialised, strict=True)):
        left[data] -= 1
        yield _Entry(name, None if data in repeated else index, member, _text(name, left[data], data))


def _text(name: str, occurrence: int, data: bytes) -> bytes:
    start = f"{name}\t{occurrence}\t".encode()
    return start + (data if len(start) + len(data) <= _TEXT_BYTES else b"#" + digest(data).encode())


def _is_inside(path: str, others: Sequence[str]) -> bool:
    return any(path.startswith((f"{other}.", f"{other}[")) or not other for other in others)


def _take_earlier(entry: _Entry, gone: dict[int, Json], replaced: int | None) -> Json:
    """Remove and return the value that the entry replaced, given those of its name that are gone."""
    if not entry.name.endswith(_ANY_INDEX):
        return gone.popitem()[1] if gone else _NOT_KEPT
    if replaced in gone:
        return gone.pop(replaced)
    # The array has shifted. A record that shares most of its fields with one that is gone is taken to be that one.
    fields = entry.value if isinstance(entry.value, dict) else {}
    for hashed, old in gone.items():
        if isinstance(old, dict) and 2 * sum(old.get(key) == value for key, value in fields.items()) > len(fields):
            return gone.pop(hashed)
    return _NOT_KEPT
