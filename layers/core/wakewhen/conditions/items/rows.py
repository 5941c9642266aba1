"""Finds the table rows that continue the row before them, such as a line of details under a title."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from statistics import median_low
from typing import NamedTuple

from selectolax.lexbor import LexborNode

_MOST_ROWS = 4


class ContinuedRow(NamedTuple):
    first: LexborNode
    more: list[LexborNode]


def with_continuations(root: LexborNode, nodes: list[LexborNode]) -> list[ContinuedRow]:
    """Return each match with the rows that continue it. A match that continues another is left out."""
    if any(node.tag != "tr" for node in nodes):
        return [ContinuedRow(node, []) for node in nodes]
    matched = {node.mem_id for node in nodes}
    spanning = {cell.parent.mem_id for cell in root.css("[colspan], [rowspan]") if cell.parent}
    without_spans = matched - spanning
    taken: set[int] = set()
    rows = []
    for node in nodes:
        following = next(_rows_after(node), None)
        if node.mem_id in taken:
            continue
        if following is None or (node.mem_id in without_spans and following.mem_id in without_spans):
            rows.append(ContinuedRow(node, []))
        else:
            rows.append(ContinuedRow(node, list(_continuing(node, matched))))
            taken.update(row.mem_id for row in rows[-1].more)
    # Only a pattern that most items follow counts. A lone wide row is a heading, a notice or a link to the next page.
    usual = median_low([len(row.more) for row in rows])
    result = []
    for first, more in rows:
        kept = max(usual, _rows_spanned(first)) if more else 0
        result.append(ContinuedRow(first, more[:kept]))
        result += [ContinuedRow(row, []) for row in more[kept:] if row.mem_id in matched]
    return result


def _continuing(first: LexborNode, matched: set[int]) -> Iterator[LexborNode]:
    width, spanned = len(_cells(first)), _rows_spanned(first)
    for distance, row in enumerate(islice(_rows_after(first), _MOST_ROWS), 1):
        cells = _cells(row)
        if any(cell.tag == "th" for cell in cells) and distance > spanned:
            return
        wide = any(_span(cell, "colspan") > 1 for cell in cells)
        # A row that the selector matches needs stronger signs, since one date cell may span several separate items.
        clearly_continues = wide or not row.text(strip=True) or _is_mostly_spanned(first, distance)
        if len(cells) >= width or (row.mem_id in matched and not clearly_continues):
            return
        yield row


def _rows_after(row: LexborNode) -> Iterator[LexborNode]:
    node = row.next
    while node is not None:
        if node.tag == "tr":
            yield node
        node = node.next


def _cells(row: LexborNode) -> list[LexborNode]:
    return [cell for cell in row.iter() if cell.tag in ("td", "th")]


def _span(cell: LexborNode, name: str) -> int:
    value = cell.attrs.get(name) or ""
    return int(value) if value.isdecimal() and len(value) < 5 else 1


def _rows_spanned(row: LexborNode) -> int:
    """Return how many of the following rows its cells reach into."""
    return max((_span(cell, "rowspan") for cell in _cells(row)), default=1) - 1


def _is_mostly_spanned(row: LexborNode, distance: int) -> bool:
    """Return whether most of the row's cells reach this many rows down."""
    reaches = Counter(_span(cell, "rowspan") > distance for cell in _cells(row))
    return reaches[True] > reaches[False]
