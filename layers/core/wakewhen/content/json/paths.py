"""Paths into JSON, as people type them: dots and brackets with any key spelled plainly."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple, TypeAlias

from wakewhen.content.json import jsondata
from wakewhen.model.values import Json

Key: TypeAlias = str | int
Step: TypeAlias = Callable[[Json, Json], Iterable[Key]]
"""From a value and the whole document to the keys of the members that are chosen."""

QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_PLAIN = re.compile(rf"(?P<quoted>{QUOTED})(?=$|[.\[])|[^.\[\]]+")
_BRACKET_PART = re.compile(rf"{QUOTED}|[\[\]]")
_INDEX = re.compile(r"-?\d{1,18}", re.ASCII)
_SLICE = re.compile(r"(-?\d{1,18})?\s*:\s*(-?\d{1,18})?(?:\s*:\s*(-?[1-9]\d{0,17})?)?", re.ASCII)
_LISTED = re.compile(rf"""\s*({QUOTED}|[^,'"()\[\]]+?)\s*(?:,(?!\s*$)|$)""")


class Path(NamedTuple):
    steps: tuple[tuple[bool, Step], ...]
    """Each with whether it applies at every depth (`..`)."""
    plural: bool
    """Whether it may match more than one value."""
    ends_in_key: bool

    def find(self, root: Json) -> list[Json]:
        return [holder[key] for holder, key in self._places(root)]

    def remove(self, root: Json) -> None:
        places = {(id(holder), key): holder for holder, key in self._places(root)}
        # From the end of each array, so that the indexes still to come stay right.
        for (_, key), holder in sorted(places.items(), key=lambda place: place[0], reverse=True):
            del holder[key]

    def _places(self, root: Json) -> list[tuple[Json, Key]]:
        places: list[tuple[Json, Key]] = [([root], 0)]
        for deep, step in self.steps:
            values: Iterable[Json] = [holder[key] for holder, key in places]
            if deep:
                values = {id(inner): inner for value in values for inner in _containers(value)}.values()
            places = [(value, key) for value in values for key in step(value, root)]
        return places


@lru_cache(maxsize=256)
def compiled(path: str) -> Path:
    """Raises ValueError, with the reason, for a path that does not compile."""
    rest = re.sub(r"^\$(?=$|[.\[])", "", path.strip())
    if rest == ".":
        rest = ""
    elif rest and rest[0] not in ".[":
        rest = "." + rest
    steps: list[tuple[bool, Step]] = []
    plural = many = False
    while rest:
        dots = len(rest) - len(rest := rest.lstrip("."))
        if dots <= 2 and rest.startswith("["):
            end = _closing_bracket(rest)
            (step, many), rest = _bracketed(rest[1:end].strip()), rest[end + 1 :]
        elif dots in (1, 2) and (plain := _PLAIN.match(rest)):
            many, rest = plain[0] == "*", rest[plain.end() :]
            step = _every if many else partial(_named, (unquoted(plain[0]) if plain["quoted"] else plain[0],))
        else:
            raise _invalid("a key is missing or out of place")
        steps.append((dots == 2, step))
        plural = plural or many or dots == 2
    return Path(tuple(steps), plural, not many)


def unquoted(quoted: str) -> str:
    """A string in either kind of quotes, with JSON's escapes. Any other backslash is kept, as a regex needs."""
    respelled = {"\\'": "'", '"': '\\"'}
    inner = re.sub(
        r"""(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\'|["\\]""",
        lambda found: found[1] or respelled.get(found[0], "\\\\"),
        quoted[1:-1],
    )
    return str(jsondata.parse(f'"{inner}"'))


def _invalid(reason: str) -> ValueError:
    return ValueError(f"not a valid path ({reason}); write it like items[0].price, ['a.b'] or rows[?(@.id==7)].name")


def _closing_bracket(text: str) -> int:
    depth = 0
    for part in _BRACKET_PART.finditer(text):
        depth += {"[": 1, "]": -1}.get(part[0], 0)
        if depth == 0:
            return part.start()
    raise _invalid("a bracket is not closed")


def _bracketed(inside: str) -> tuple[Step, bool]:
    """The step, and whether it may choose several members."""
    if inside in ("*", ""):
        return _every, True
    if inside.startswith("?"):
        from wakewhen.content.json.filters import filter_step

        try:
            return filter_step(inside), True
        except ValueError as error:
            raise _invalid(str(error)) from None
    if bounds := _SLICE.fullmatch(inside):
        chosen = slice(*(int(bound) if bound else None for bound in bounds.groups()))
        return lambda value, _: range(len(value))[chosen] if isinstance(value, list) else (), True
    keys, position = [], 0
    while position < len(inside):
        listed = _LISTED.match(inside, position)
        if listed is None:
            raise _invalid("brackets take an index, a quoted key, *, a slice or a filter")
        keys.append(unquoted(listed[1]) if listed[1][0] in "'\"" else listed[1])
        position = listed.end()
    if any(re.search("[=<>]", key) for key in re.sub(QUOTED, "", inside).split(",")):
        raise _invalid("a filter starts with ?")
    return partial(_named, tuple(keys)), len(keys) > 1


def _named(keys: tuple[str, ...], value: Json, _root: Json) -> list[Key]:
    """Digits name a member of an object, or a position in an array: `2027` and `items.0` both work."""
    if isinstance(value, dict):
        return [key for key in keys if key in value]
    size = len(value) if isinstance(value, list) else 0
    return [int(key) % size for key in keys if _INDEX.fullmatch(key) and -size <= int(key) < size]


def _every(value: Json, _root: Json) -> list[Key]:
    return [key for key, _ in jsondata.members(value)]


def _containers(value: Json) -> Iterator[Json]:
    stack = [value]
    while stack:
        top = stack.pop()
        yield top
        stack += reversed([member for _, member in jsondata.members(top) if isinstance(member, dict | list)])
