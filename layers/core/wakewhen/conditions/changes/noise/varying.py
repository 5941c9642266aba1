"""Lines that differ between two requests made a moment apart, such as a request id or a rotating teaser.

A real change can also fall between two requests. So a line is only taken to vary for as long as it goes on
changing, until it has had enough values to leave no doubt.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from itertools import groupby, zip_longest
from typing import NamedTuple
from zlib import crc32

from msgspec import Struct
from msgspec.structs import replace

from wakewhen.rules.truncate import shared_start

_MOST_LINES = 200
"""If more lines than this differ, the two replies are different pages."""
_RANDOM_LETTERS = 12
_REMEMBERED = 12
_TOKEN = re.compile(r"([0-9A-Za-z]+(?:[-_.:,+/=]+[0-9A-Za-z]+)*=*)")
_ID = r"(?=[!-~]*\d|[!-~]{8})[0-9A-Za-z_.:,+/=-]+"
_LABEL = re.compile(r".*[:.!?|·•—：。] ?")
_ENDING = re.compile(r"(?: [|·•—]|[.!?]) .*")


class Variation(Struct, frozen=True, array_like=True):
    """What is known about a line that seems to change by itself."""

    pattern: str
    """A regex for the line, whatever its varying part is."""
    seen: tuple[int, ...]
    """The hashes of its latest values, oldest first. A reply without the line counts as the empty text."""

    @property
    def certain(self) -> bool:
        """Whether it has had enough different values to be taken for noise from now on."""
        return len(set(self.seen)) >= (3 if len(self.seen) >= _REMEMBERED else 4)

    @property
    def stopped(self) -> bool:
        """Whether the latest value has come more times in a row than the line has changed."""
        runs = [len(list(run)) for _, run in groupby(self.seen)]
        return runs[-1] >= len(runs)

    @property
    def is_whole_line(self) -> bool:
        """Whether the pattern has no fixed words."""
        return self.pattern.startswith(".") and self.pattern.endswith("}")

    def with_values(self, seen: tuple[int, ...]) -> "Variation":
        """Add more values. A certain variation stays as it is, so that its baseline need not be written again."""
        return self if self.certain else Variation(self.pattern, (self.seen + seen)[-_REMEMBERED:])


class Line(Struct, frozen=True, array_like=True, omit_defaults=True):
    text: str
    undated: str | None = None
    """The text without relative times and copyright years, if it has any."""
    variation: Variation | None = None

    @property
    def key(self) -> str:
        """What is compared."""
        return self.undated or self.text


_ABSENT = Line("")


def learn(first: list[Line], second: list[Line]) -> tuple[list[Line], bool]:
    """Return the second reply's lines with their variations, and whether the lines come in another order."""
    common = {line.key for line in first} & {line.key for line in second}
    if sum(line.key not in common for line in (*first, *second)) > 2 * _MOST_LINES:
        return second, False
    one, other = ([line.key for line in lines if line.key in common] for lines in (first, second))
    shuffled = one != other and sorted(one) == sorted(other)
    lines = []
    for shared, before, after in _aligned(first, second, shuffled):
        lines += shared
        for old, new in zip_longest(before, after, fillvalue=_ABSENT):
            lines.append(replace(new, variation=Variation(_pattern(old.key, new.key), (_hash(old), _hash(new)))))
    return lines, shuffled


class Matched(NamedTuple):
    """Two versions of a page, without the lines that differ only where they vary."""

    old: list[Line]
    new: list[Line]
    baseline: list[Line]
    """The new version as it is to be remembered. A varying line keeps the text that was last reported."""


def match(old: list[Line], new: list[Line], shuffled: bool) -> Matched:
    """Drop from both versions the lines whose differences a variation explains."""
    if not any(line.variation for line in (*old, *new)):
        return Matched(old, new, new)
    baseline, explained = [], set()
    for shared, before, after in _aligned(old, new, shuffled):
        baseline += shared
        for was, now in _paired(before, after):
            variation = _explanation(was, now)
            if variation is None:
                baseline.append(now)
            else:
                baseline.append(replace(was, variation=variation))
                explained |= {id(was), id(now)}
    old, new = ([line for line in lines if line.text and id(line) not in explained] for lines in (old, new))
    return Matched(old, new, [line for line in baseline if line.text or line.variation])


def _aligned(old: list[Line], new: list[Line], shuffled: bool) -> Iterator[tuple[list[Line], list[Line], list[Line]]]:
    """Yield, in the order of `new`: shared lines, the old-only lines after them, and the new-only lines after them."""
    common = {line.key for line in old if not line.variation} & {line.key for line in new if not line.variation}

    def sections(lines: list[Line]) -> list[tuple[list[Line], list[Line]]]:
        found: list[tuple[list[Line], list[Line]]] = [([], [])]
        for line in lines:
            if line.variation or line.key not in common:
                found[-1][1].append(line)
            elif shuffled:
                found[0][0].append(line)
            else:
                found.append(([line], []))
        return found

    following: defaultdict[str, deque[list[Line]]] = defaultdict(deque)
    for shared, alone in sections(old):
        following["" if shuffled or not shared else shared[0].key].append(alone)
    for shared, alone in sections(new):
        waiting = following["" if shuffled or not shared else shared[0].key]
        yield shared, waiting.popleft() if waiting else [], alone


def _paired(before: list[Line], after: list[Line]) -> list[tuple[Line, Line]]:
    """Pair each new line with the old one that it varies from. A line without a partner is paired with `_ABSENT`."""
    if len(before) + len(after) > 4 * _MOST_LINES:
        return [(_ABSENT, line) for line in after]
    partners, left = [_ABSENT] * len(after), list(before)
    for old_varies, new_varies in ((True, True), (True, False), (False, True)):
        for index, now in enumerate(after):
            if partners[index] is _ABSENT and bool(now.variation) == new_varies:
                fitting = (was for was in left if bool(was.variation) == old_varies and _fit(was, now))
                if (partner := next(fitting, None)) is not None:
                    partners[index] = partner
                    left.remove(partner)
    return [*zip(partners, after, strict=True), *((was, _ABSENT) for was in left)]


def _fit(was: Line, now: Line) -> bool:
    """Return whether either line matches the other's pattern."""
    pairs = ((was.variation, now), (now.variation, was))
    return any(variation and re.fullmatch(variation.pattern, line.key) for variation, line in pairs)


def _explanation(was: Line, now: Line) -> Variation | None:
    """Return the variation that explains how the two lines differ, or None if the difference is a real change."""
    variation = now.variation
    if was.variation:
        variation = was.variation.with_values(variation.seen if variation else (_hash(now),))
        if now.variation and not re.fullmatch(variation.pattern, now.key):
            variation = replace(variation, pattern=now.variation.pattern)
    if variation is None or (variation.stopped and not variation.certain):
        return None
    # A line that comes or goes is a real change if any of its words are fixed.
    return variation if variation.is_whole_line or _ABSENT not in (was, now) else None


def _pattern(one: str, other: str) -> str:
    """Return a regex that fits both lines, and keeps as much as is safe of what they share."""
    parts, others = _TOKEN.split(one), _TOKEN.split(other)
    if len(parts) == len(others) and parts[::2] == others[::2]:
        differing = [pair for pair in zip(parts, others, strict=True) if pair[0] != pair[1]]
        if all(re.search(r"\d", a + b) or min(len(a), len(b)) >= _RANDOM_LETTERS for a, b in differing):
            return "".join(re.escape(a) if a == b else _ID for a, b in zip(parts, others, strict=True))
    # Two sentences can start or end alike by chance, so only a label or a separate clause is kept.
    label = _LABEL.match(one[: shared_start(one, other)])
    start = label[0] if label else ""
    shared_end = shared_start(one[len(start) :][::-1], other[len(start) :][::-1])
    ending = _ENDING.search(one, len(one) - shared_end)
    longest = 3 * max(len(one), len(other)) + 60
    return f"{re.escape(start)}.{{0,{longest}}}{re.escape(ending[0]) if ending else ''}"


def _hash(line: Line) -> int:
    return crc32(line.key.encode())
