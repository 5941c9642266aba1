"""Pairs each edited line of a diff with what it was before."""

import re

_WORD = re.compile(r"[^\W\u2e80-\u9fff]+|\w")
"""A word, or one character of a script that has no spaces."""
_LEAST_SIMILARITY = 0.25
_MOST_LINES = 200
"""More than an event has room for, unless they are very short."""
_COMPARED_CHARS = 2000


def aligned(removed: list[str], added: list[str]) -> tuple[list[str], list[str]]:
    """Reorder the longer list so that similar lines have the same index. Other lines keep their order."""
    if len(added) > len(removed):
        return removed, _in_order_of(removed, added)
    return _in_order_of(added, removed), added


def _in_order_of(guide: list[str], lines: list[str]) -> list[str]:
    """Move each line to the index of the most similar line of `guide`, the closest pairs first."""
    guide_words, line_words = _words(guide), _words(lines)
    candidates = [
        (-similarity, abs(place - index), place, index)
        for place, one in enumerate(guide_words)
        for index, other in enumerate(line_words)
        if (shared := len(one & other))
        and (similarity := shared / (len(one) + len(other) - shared)) >= _LEAST_SIMILARITY
    ]
    partners: dict[int, int] = {}
    taken = set()
    for _, _, place, index in sorted(candidates):
        if place not in partners and index not in taken:
            partners[place] = index
            taken.add(index)
    others = (line for index, line in enumerate(lines) if index not in taken)
    return [lines[partners[place]] if place in partners else next(others) for place in range(len(lines))]


def _words(lines: list[str]) -> list[set[str]]:
    return [set(_WORD.findall(line[:_COMPARED_CHARS].casefold())) for line in lines[:_MOST_LINES]]
