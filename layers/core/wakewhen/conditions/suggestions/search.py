"""Suggests conditions on whatever holds a given text, or has a name like the one that a condition failed to find."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice

from wakewhen.conditions.spec import Condition
from wakewhen.conditions.suggestions.json_values import JsonSource, JsonValue, values_where
from wakewhen.conditions.suggestions.page_index import IndexedElement, PageIndex, searchable
from wakewhen.conditions.suggestions.proposals import Proposal
from wakewhen.content.html import Html
from wakewhen.content.json import jsondata
from wakewhen.content.text import normalised

_MOST_OCCURRENCES = 200
_LONGEST_VALUE = 200
_LONGEST_LABEL = 60


def elements_with_text(index: PageIndex, text: str) -> Iterator[Proposal]:
    """Yield the smallest elements that show the text. Short ones in the page's own content come first."""
    wanted = searchable(text)
    found: dict[IndexedElement, tuple[bool, ...]] = {}
    for occurrence in islice(re.finditer(re.escape(wanted), index.text), _MOST_OCCURRENCES):
        start, end = occurrence.span()
        element = _smallest_around(index.root, start, end)
        before, after = index.text[element.text_start : start][-1:], index.text[end : element.text_end][:1]
        in_longer_number = any(re.fullmatch(r"\d\d", edge) for edge in (before + wanted[0], wanted[-1] + after))
        is_long, by_position = element.text_length > len(wanted) + _LONGEST_LABEL, ":nth-" in index.selector(element)
        found.setdefault(element, (in_longer_number, is_long, index.is_in_margin(element), by_position))
    for element in sorted(found, key=found.__getitem__):
        yield _on_change(index, element)


def attributes_with_text(index: PageIndex, text: str) -> Iterator[Proposal]:
    """Yield the attributes that hold the text: in HTML those that carry data, and in XML any."""
    wanted, is_html = searchable(text), isinstance(index.markup, Html)
    for element in index.elements:
        for name, value in element.node.attributes.items():
            is_data = not is_html or (element.tag, name) in (("meta", "content"), ("input", "value"))
            if is_data and wanted in searchable(value or ""):
                condition = Condition("value", "selector_text", index.selector(element), op="changed", attribute=name)
                yield Proposal(f"This element's {name} attribute changes", condition)


def values_with_text(sources: list[JsonSource], text: str) -> Iterator[Proposal]:
    """Yield the JSON values that are the text, or the same number, and then those that include it."""
    wanted, number = searchable(text), jsondata.as_number(text)

    def is_same(found: JsonValue) -> bool:
        if number is not None:
            return jsondata.as_number(found.value) == number
        return searchable(jsondata.as_text(found.value)) == wanted

    yield from values_where(sources, is_same)
    yield from values_where(sources, lambda found: wanted in searchable(jsondata.as_text(found.value)))


def elements_named_like(index: PageIndex, selector: str) -> Iterator[Proposal]:
    """Yield the short elements whose id or class includes the selector's last word."""
    word = _last_word(selector)
    for element in index.elements if word else ():
        is_named = any(word in name.lower() for name in element.names)
        if is_named and 0 < element.text_length <= _LONGEST_VALUE and not index.is_in_margin(element):
            yield _on_change(index, element)


def values_named_like(sources: list[JsonSource], path: str) -> Iterator[Proposal]:
    word = _last_word(path)
    return values_where(sources if word else [], lambda found: word in str(found.key).lower())


def _last_word(expression: str) -> str:
    words: list[str] = re.findall(r"[^\W\d_]{4,}", expression.lower())
    return words[-1] if words else ""


def _smallest_around(element: IndexedElement, start: int, end: int) -> IndexedElement:
    while place := bisect_right(element.children, start, key=lambda child: child.text_start):
        if element.children[place - 1].text_end < end:
            break
        element = element.children[place - 1]
    return element


def _on_change(index: PageIndex, element: IndexedElement) -> Proposal:
    selector = index.selector(element)
    if ":nth-of-type" in selector and index.can_select_by_position:
        selector = _by_row_label(index, element) or selector
    return Proposal("This element's text changes", Condition("text", "selector_text", selector, op="changed"))


def _by_row_label(index: PageIndex, element: IndexedElement) -> str | None:
    """Select a table's cell by the text that starts its row, which stays right when rows are added."""
    cell = next((one for one in (element, *element.ancestors()) if one.tag == "td"), None)
    row = cell and cell.parent
    if cell is None or row is None or row.children[0] is cell or cell.text_length != element.text_length:
        return None
    label = normalised(index.markup.text(row.children[0].node))
    if not 0 < len(label) <= _LONGEST_LABEL or not label.isprintable() or label.rstrip(".").isdecimal():
        return None
    selector = f"tr:contains({json.dumps(label, ensure_ascii=False)}) > td:nth-of-type({cell.nth})"
    return selector if [node.mem_id for node in index.markup.select(selector)] == [cell.node.mem_id] else None
