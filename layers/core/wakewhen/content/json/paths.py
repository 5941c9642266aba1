"""Paths into JSON: RFC 9535 queries, in which plain keys need no quotes. jsonpath-ng is loaded on first use."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from wakewhen.model.values import Json

if TYPE_CHECKING:
    from jsonpath_ng import DatumInContext, JSONPath

Location: TypeAlias = tuple[str | int, ...]
"""The keys and indexes that lead from the root to a value."""

_DIFFERS_WHEN_LAX = re.compile(r"""[=<>]\s*[-\d@$]|['"][-+\d.]+['"]|\[[^\]?]*,|\s[.\[]|[.\[]0\d""")


class Match(NamedTuple):
    value: Json
    location: Location
    record: Json
    """The member that the path's last wildcard, filter, slice or list chose. For `..key`, the object with the key."""
    record_location: Location


class Path:
    """A path that starts with `lax $` takes numbers and strings of digits for the same, as format 1 always did."""

    def __init__(self, path: str) -> None:
        from wakewhen.content.json import path_segments

        lax = path.startswith("lax $")
        self.steps: list[JSONPath] = path_segments.parse_segments(path.removeprefix("lax ") if lax else path, lax)
        self.is_root = not self.steps
        self.plural = any(map(path_segments.selects_several, self.steps))
        """Whether it may match more than one value."""
        self._keys_after_record = 0
        for segment in reversed(self.steps):
            if path_segments.selects_several(path_segments.selector_of(segment)):
                break
            self._keys_after_record += 1
            if path_segments.selects_several(segment):
                break
        self.ends_in_key = self.is_root or self._keys_after_record > 0

    def find(self, root: Json) -> list[Json]:
        return [datum.value for datum in self._found(root)]

    def matches(self, root: Json) -> list[Match]:
        from wakewhen.content.json.path_segments import location_of

        matches = []
        for datum in self._found(root):
            location, record = location_of(datum), datum
            for _ in range(self._keys_after_record):
                record = record.context or record
            matches.append(
                Match(datum.value, location, record.value, location[: len(location) - self._keys_after_record])
            )
        return matches

    def remove(self, root: Json) -> None:
        from wakewhen.content.json.path_segments import location_of

        holders = {location_of(datum): datum.context.value for datum in self._found(root) if datum.context}
        # From the end of each array, so that the indexes still to come stay right.
        for location in sorted(holders, reverse=True):
            del holders[location][location[-1]]

    def _found(self, root: Json) -> list["DatumInContext"]:
        from jsonpath_ng import DatumInContext

        found = [DatumInContext(root)]
        for segment in self.steps:
            found = [match for datum in found for match in segment.find(datum)]
        return found


@lru_cache(maxsize=256)
def compiled(path: str) -> Path:
    """Raises ValueError, with the reason, for a path that does not compile."""
    try:
        return Path(path)
    except ValueError as error:
        examples = "items[0].price, ['a.b'] or rows[?(@.id==7)].name"
        raise ValueError(f"not a valid path ({error}); write it like {examples}") from None


def from_format_1(path: str) -> str:
    """Return a path that finds what this one found in format 1."""
    if not _DIFFERS_WHEN_LAX.search(path):
        return path
    rest = re.sub(r"^\$(?=[.\[])", "", path.strip())
    return f"lax ${'' if rest[0] in '.[' else '.'}{rest}"
