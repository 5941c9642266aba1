"""An item that is an HTML element, with any table rows that continue it."""

import re
from collections.abc import Sequence
from functools import cached_property

from selectolax.lexbor import LexborNode

from wakewhen.conditions.changes.noise.dates import without_moving_dates
from wakewhen.conditions.document import Document
from wakewhen.conditions.items.item import ListItem
from wakewhen.content.json.keys import own_attributes
from wakewhen.content.markup import ancestors
from wakewhen.content.text import BREAK
from wakewhen.model.values import Json

_LINKS = "a[href]:not([href=''], [href='#'], [href^='javascript:' i])"
_HEADING_LINKS = f":is(h1, h2, h3, h4, h5, h6) {_LINKS}, {_LINKS}:has(h1, h2, h3, h4, h5, h6)"
_SHARED_LINK = re.compile(r"(?:^|/)(?:(?:u|users?|members?|authors?|tags?|category|categories)[/?][^/]+|@[\w.]+)/?$")
"""A link that many items can have in common."""


class HtmlItem(ListItem):
    def __init__(self, document: Document, node: LexborNode, more_rows: Sequence[LexborNode] = ()) -> None:
        self._document, self._node, self._nodes = document, node, [node, *more_rows]

    @cached_property
    def fields(self) -> dict[str, Json]:
        return own_attributes(self._node.attributes)

    @cached_property
    def link(self) -> str | None:
        node = self._node
        anchor = node if "href" in node.attrs else node.css_first(_HEADING_LINKS) or self._first_link()
        if anchor is None:
            anchor = next((outer for outer in ancestors(node) if outer.tag == "a"), node)
        return self._attribute(anchor, "href") or self._attribute(node, "src")

    def content(self) -> str:
        return without_moving_dates(self._first_row())

    def body(self) -> str:
        return without_moving_dates(self._text) or self.content()

    def texts(self) -> list[str]:
        return [self._text]

    def shown(self) -> Json:
        return {"text": self._text, "url": self.link}

    def title(self) -> str:
        return self._text

    def named(self, key: str) -> str | None:
        """Return the attribute of the item, or of the first element in it that has one."""
        values = (self._attribute(inner, key) for node in self._nodes for inner in node.traverse())
        return next(filter(None, values), None)

    def in_format_1(self) -> ListItem:
        return _Format1Item(self._document, self._node)

    @cached_property
    def _text(self) -> str:
        return self._text_of(self._nodes)

    def _text_of(self, nodes: list[LexborNode]) -> str:
        return self._document.text(BREAK.join(map(self._document.markup.text, nodes)))

    def _first_row(self) -> str:
        """Return the first row's text, since later rows tend to hold counts. A picture has only its markup."""
        return self._text_of([self._node]) or self._document.erased(self._node.html or "")

    def _first_link(self) -> LexborNode | None:
        """Return the first link. If that is to an author or a category, a later link with more text is preferred."""
        anchors = [anchor for row in self._nodes for anchor in row.css(_LINKS)]
        if self._node.tag == "tr":
            # Rows often start with an icon or a vote arrow.
            anchors = [anchor for anchor in anchors if anchor.text(strip=True)] or anchors
        own = next((anchor for anchor in anchors if not _SHARED_LINK.search(anchor.attrs.get("href") or "")), None)
        if own is None or own is anchors[0]:
            return next(iter(anchors), None)
        return own if len(own.text(strip=True)) > len(anchors[0].text(strip=True)) else anchors[0]

    def _attribute(self, node: LexborNode, name: str) -> str | None:
        value = self._document.markup.attribute(node, name) if node.is_element_node else None
        return value and self._document.erased(value)


class _Format1Item(HtmlItem):
    def content(self) -> str:
        return self._first_row()

    def _first_link(self) -> LexborNode | None:
        return self._node.css_first(_LINKS)
