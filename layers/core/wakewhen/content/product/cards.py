"""Tells which parts of a page are about other products than the one in its heading."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborNode

from wakewhen.content.markup import ancestors
from wakewhen.content.numbers.amounts import amounts_in
from wakewhen.content.numbers.elements import names_of
from wakewhen.content.text import normalised

_NAMED_CARD = re.compile(r"\b(?:card|tile|item|product|plan)\b")
_CARD_CHARS = 600


class Cards:
    """Recognises cards: similar elements in a row, each with the name and price of a product."""

    def __init__(self, heading: LexborNode | None) -> None:
        self._around_heading = {outer.mem_id for outer in ancestors(heading)} if heading else set()
        self._known: dict[int, bool] = {}

    def wrappers(self, node: LexborNode, most: int) -> list[LexborNode]:
        """The element and those around it, innermost first, up to the one that also holds the heading."""
        return [one for one in (node, *islice(ancestors(node), most - 1)) if one.mem_id not in self._around_heading]

    def in_card(self, node: LexborNode) -> bool:
        """Whether the element is in a card."""
        for outer in self.wrappers(node, 8):
            if outer.mem_id not in self._known:
                self._known[outer.mem_id] = any(map(_is_card, _similar_siblings(outer))) and _is_card(outer)
            if self._known[outer.mem_id]:
                return True
        return False

    def links_away(self, node: LexborNode) -> bool:
        """Whether the element is in a link to another page."""
        links = (one.attrs.get("href") or "#" for one in self.wrappers(node, 8) if one.tag == "a")
        return any(not link.startswith(("#", "javascript:")) for link in links)


def _similar_siblings(node: LexborNode) -> Iterator[LexborNode]:
    """The elements just before and after it, if they have its tag and its first class."""

    def shape(one: LexborNode) -> tuple[str | None, list[str]]:
        return one.tag, (one.attrs.get("class") or "").split()[:1]

    for direction in ("prev", "next"):
        sibling = getattr(node, direction)
        while sibling is not None and not sibling.is_element_node:
            sibling = getattr(sibling, direction)
        if sibling is not None and shape(sibling) == shape(node):
            yield sibling


def _is_card(node: LexborNode) -> bool:
    is_entry = node.tag in ("li", "article", "tr") or _NAMED_CARD.search(names_of(node))
    name = node.css_first("h2, h3, h4, a[href]" if is_entry else "h2, h3, h4, a[href] img")
    if name is None or len(text := normalised(node.text(separator=" "))) > _CARD_CHARS:
        return False
    # A link after the price is small print, not a product's name.
    return any(text.find(normalised(name.text(separator=" "))) <= amount.start for amount in amounts_in(text)[:1])
