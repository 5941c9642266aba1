"""Finds and removes the values at a compiled path."""

from itertools import takewhile
from typing import NamedTuple, TypeAlias

from jsonpath_ng import DatumInContext, JSONPath

from wakewhen.content.json.path_segments import location_of, parse_segments, selector_of, selects_several
from wakewhen.model.values import Json

Location: TypeAlias = tuple[str | int, ...]
"""The keys and indexes that lead from the root to a value."""


class Match(NamedTuple):
    value: Json
    location: Location
    record: Json
    """The member that the path's last wildcard, filter, slice or list chose. For `..key`, the object with the key."""
    record_location: Location


class Path:
    """A compiled path. One that starts with `lax $` treats 7 and "7" as equal, as every path did in format 1."""

    def __init__(self, path: str) -> None:
        lax = path.startswith("lax $")
        self._segments: list[JSONPath] = parse_segments(path.removeprefix("lax ") if lax else path, lax)
        self.is_root = not self._segments
        self.plural = any(map(selects_several, self._segments))
        """Whether it may match more than one value."""
        self._keys_after_record = 0
        """How many plain keys lead from a match's record to its value."""
        for segment in reversed(self._segments):
            if selects_several(selector_of(segment)):
                break
            self._keys_after_record += 1
            if selects_several(segment):
                break
        self.ends_in_key = self.is_root or self._keys_after_record > 0

    def find(self, root: Json) -> list[Json]:
        return [datum.value for datum in _found(self._segments, root)]

    def matches(self, root: Json) -> list[Match]:
        return [self._match(datum) for datum in _found(self._segments, root)]

    def records(self, root: Json) -> list[Match] | None:
        """As `matches`, but a record that lacks the field has the value None. None if the list itself is missing."""
        if not _found(list(takewhile(lambda segment: not selects_several(segment), self._segments)), root):
            return None
        split = len(self._segments) - self._keys_after_record
        to_record, to_field = self._segments[:split], self._segments[split:]
        if any(map(selects_several, to_field)):
            return self.matches(root)
        matches = []
        for record in _found(to_record, root):
            where = location_of(record)
            field = next(iter(_found(to_field, record.value)), None)
            value, keys = (field.value, location_of(field)) if field else (None, ())
            matches.append(Match(value, where + keys, record.value, where))
        return matches

    def remove(self, root: Json) -> None:
        holders = {location_of(datum): datum.context.value for datum in _found(self._segments, root) if datum.context}
        # From the end of each array, so that the indexes still to come stay right.
        for location in sorted(holders, reverse=True):
            del holders[location][location[-1]]

    def _match(self, datum: DatumInContext) -> Match:
        location, record = location_of(datum), datum
        for _ in range(self._keys_after_record):
            record = record.context or record
        return Match(datum.value, location, record.value, location[: len(location) - self._keys_after_record])


def _found(segments: list[JSONPath], root: Json) -> list[DatumInContext]:
    found = [DatumInContext(root)]
    for segment in segments:
        found = [match for datum in found for match in segment.find(datum)]
    return found
