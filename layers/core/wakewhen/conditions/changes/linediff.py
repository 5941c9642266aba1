"""What was added to a text and what was removed, in time close to linear."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple
from zlib import crc32

from wakewhen.conditions.changes.pairing import aligned
from wakewhen.content.text import Span
from wakewhen.rules.truncate import shared_start

LINE_BYTES = 320
"""A longer line is reported by the parts of it that differ."""
MOST_LINES = 2000
"""More than any event has room for."""
_CONTEXT = 40
_SENTENCE_END = re.compile(r"(?<=[.!?;] )|(?<=[。！？；])")


class Difference(NamedTuple):
    added: list[str]
    removed: list[str]
    cut: bool
    """Whether any lines, or parts of lines, are left out."""


def difference(old: Sequence[str], new: Sequence[str]) -> Difference:
    """Compare two lists of lines. An edited line has the same index in `added` and `removed`."""
    old_only, new_only = unmatched(old, new)
    removed, added = aligned([old[index] for index in old_only], [new[index] for index in new_only])
    if not (removed and added and any(map(_is_long, removed + added))):
        return Difference(added[:MOST_LINES], removed[:MOST_LINES], max(len(added), len(removed)) > MOST_LINES)
    old_pieces, new_pieces = [pieces(line) for line in removed], [pieces(line) for line in added]
    old_only, new_only = unmatched(joined(old_pieces), joined(new_pieces))
    old_parts, new_parts = aligned(parts(old_pieces, old_only), parts(new_pieces, new_only))
    for index, pair in enumerate(zip(old_parts, new_parts, strict=False)):
        old_parts[index], new_parts[index] = _without_shared_ends(*pair)
    return Difference(new_parts, old_parts, (old_parts, new_parts) != (removed, added))


def unmatched(old: Sequence[str], new: Sequence[str]) -> tuple[list[int], list[int]]:
    """Return the positions of the removed entries and of the added ones. If there are none, of those that moved."""
    most = min(len(old), len(new))
    start = next((index for index in range(most) if old[index] != new[index]), most)
    tail = next((index for index in range(most - start) if old[~index] != new[~index]), most - start)
    old, new = old[start : len(old) - tail], new[start : len(new) - tail]
    old_only, new_only = _surplus(old, new), _surplus(new, old)
    if not old_only and not new_only:
        old_only, new_only = _moved(old, new)
    return [start + index for index in old_only], [start + index for index in new_only]


def pieces(line: str) -> list[str]:
    """Cut a long line at places chosen by its words' hashes, so that an edit leaves the other pieces as they were."""
    if not _is_long(line):
        return [line]
    found = []
    for sentence in _SENTENCE_END.split(line):
        if not _is_long(sentence):
            found.append(sentence)
            continue
        start = end = 0
        for word in sentence.split(" "):
            end += len(word) + 1
            if crc32(word.encode()) % 8 == 0:
                found.append(sentence[start:end])
                start = end
        found.append(sentence[start:])
    return [piece for piece in found if piece]


def parts(lines: Sequence[list[str]], chosen: Iterable[int]) -> list[str]:
    """Return the chosen pieces, counted across all the lines, each run of them with a few words on either side."""
    wanted, first = set(chosen), 0
    found: list[str] = []
    for line in lines:
        indexes = [index for index in range(len(line)) if first + index in wanted]
        first += len(line)
        if indexes:
            text, ends = "".join(line), [0, *accumulate(map(len, line))]
            found += [_part(text, span) for span in _merged((ends[index], ends[index + 1]) for index in indexes)]
        if len(found) > MOST_LINES:
            break
    return found


def _is_long(text: str) -> bool:
    return len(text) > LINE_BYTES // 4 and len(text.encode()) > LINE_BYTES


def joined(lines: Iterable[list[str]]) -> list[str]:
    """Return all the lines' pieces in one list, without final spaces, which a piece lacks when it ends a line."""
    return [piece.rstrip() for line in lines for piece in line]


def _surplus(these: Sequence[str], others: Sequence[str]) -> list[int]:
    """Return the positions in `these` of the entries that `others` lacks, or has fewer of."""
    spare = Counter(others)
    found = []
    for index, entry in enumerate(these):
        if spare.get(entry):
            spare[entry] -= 1
        else:
            found.append(index)
    return found


def _moved(old: Sequence[str], new: Sequence[str]) -> tuple[list[int], list[int]]:
    """Given the same entries in two orders, return the positions of the fewest that must have moved."""
    places: defaultdict[str, deque[int]] = defaultdict(deque)
    for index, entry in enumerate(old):
        places[entry].append(index)
    sources = [places[entry].popleft() for entry in new]
    # The entries that stayed are a longest increasing subsequence of `sources`.
    tails: list[int] = []
    ranks = []
    for source in sources:
        ranks.append(rank := bisect_left(tails, source))
        tails[rank : rank + 1] = [source]
    moved, rank = [], len(tails) - 1
    for index in reversed(range(len(new))):
        if ranks[index] == rank:
            rank -= 1
        else:
            moved.append(index)
    return sorted(sources[index] for index in moved), moved[::-1]


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in spans:
        if merged and start - merged[-1][1] <= 2 * _CONTEXT:
            merged[-1] = merged[-1][0], end
        else:
            merged.append((start, end))
    return merged


def _part(text: str, span: Span) -> str:
    """Return a span with some context, cut between words where there are any."""
    start, end = max(span[0] - _CONTEXT, 0), span[1] + _CONTEXT
    if start:
        start = text.find(" ", start, span[0]) + 1 or start
    if end < len(text) and (space := text.rfind(" ", span[1], end)) >= 0:
        end = space
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")


def _without_shared_ends(old: str, new: str) -> tuple[str, str]:
    """Cut two long texts down to the part in which they differ."""
    if old == new or not (_is_long(old) or _is_long(new)):
        return old, new
    start = shared_start(old, new)
    tail = shared_start(old[start:][::-1], new[start:][::-1])
    return _part(old, (start, len(old) - tail)), _part(new, (start, len(new) - tail))
