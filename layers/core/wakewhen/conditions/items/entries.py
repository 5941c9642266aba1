"""An item that is an XML element, such as a feed's entry. Its attributes and children are its fields."""

import re
from functools import cached_property
from html import unescape

from wakewhen.conditions.document import Document
from wakewhen.conditions.items import links
from wakewhen.conditions.items.item import ListItem
from wakewhen.content.html import Html
from wakewhen.content.json.keys import own_attributes
from wakewhen.content.markup import LINK_ATTRIBUTES
from wakewhen.content.text import BREAK
from wakewhen.content.xml import Xml
from wakewhen.content.xmltree import XmlElement, attributes, local_name, lower_name, text_of
from wakewhen.model.values import Json

_TEXT_TAGS = ("title", "description", "summary", "content", "encoded", "category", "subject", "creator", "author")
"""The children that `contains` and `regex` search."""
_DATE_TAGS = ("pubdate", "published", "issued", "date", "updated", "modified")
_LINK_TAGS = ("link", "loc", "url")


class XmlItem(ListItem):
    def __init__(self, document: Document, xml: Xml, element: XmlElement) -> None:
        self._document, self._xml, self._element = document, xml, element
        self._known_children: list[tuple[str, XmlElement]] | None = None

    @cached_property
    def fields(self) -> dict[str, Json]:
        fields = own_attributes(attributes(self._element))
        for tag, child in self._children:
            if tag not in _TEXT_TAGS:
                fields.setdefault(self._xml.name(child), self._document.erased(text_of(child).strip()))
        return fields

    def field(self, name: str) -> str:
        # A quiet check needs only this one child of each entry, which lxml finds quickly.
        if ":" not in name and not self._element.keys():
            for child in self._element.iterchildren("{*}" + name):
                if self._xml.name(child) == name:
                    return self._document.erased(text_of(child).strip())
        return super().field(name)

    @property
    def link(self) -> str | None:
        candidates = [child for tag, child in self._children if tag in _LINK_TAGS]
        for child in sorted(candidates, key=self._has_prefix) if len(candidates) > 1 else candidates:
            link = child.get("href") or text_of(child).strip()
            if link and child.get("rel", "alternate") == "alternate" and self._xml.name(child) != "image:loc":
                return self._document.erased(self._xml.resolve(child, link))
        guid = self._child("guid")
        permalink = "" if guid is None or attributes(guid).get("ispermalink") == "false" else text_of(guid).strip()
        if links.is_address(permalink):
            return self._document.erased(permalink)
        enclosure = self._child("enclosure")
        other = self._element.get("href") if enclosure is None else enclosure.get("url")
        return self._xml.resolve(self._element, other) if other else None

    def content(self) -> str:
        return self._document.text(text_of(self._element)) or self._document.erased(self._xml.source(self._element))

    def body(self) -> str:
        texts = [text_of(child) for tag, child in self._children if tag not in ("guid", "id", *_LINK_TAGS)]
        return self._document.text(BREAK.join(texts)) or self.content()

    def texts(self) -> list[str]:
        is_entry = lower_name(self._element.tag) in ("item", "entry")
        texts = [self._plain_text(child) for tag, child in self._children if is_entry and tag in (*_TEXT_TAGS, "group")]
        return texts or [self._document.text(text_of(self._element))]

    def shown(self) -> Json:
        return {"text": self.title(), "url": self.link}

    def title(self) -> str:
        title = self._child("title")
        return ("" if title is None else self._plain_text(title)) or next(filter(None, self.texts()), "")

    def date(self) -> str | None:
        children = dict(reversed(self._children))
        for name in _DATE_TAGS:
            if name in children:
                return text_of(children[name]).strip()
        return None

    def named(self, key: str) -> str | None:
        child = self._child(key)
        if child is None or key.lower() in attributes(self._element):
            return next(filter(None, (self._attribute(inner, key.lower()) for inner in self._element.iter())), None)
        return self._document.text(text_of(child)) or self._attribute(child, "href")

    @property
    def _children(self) -> list[tuple[str, XmlElement]]:
        """Each child, with its local name in lower case."""
        if self._known_children is None:
            self._known_children = [(lower_name(child.tag), child) for child in self._element[:]]
        return self._known_children

    def _child(self, name: str) -> XmlElement | None:
        """Return the child with exactly this name, or else one with it in another case or with a prefix."""
        local = name.rpartition(":")[2].lower()
        found = [child for tag, child in self._children if tag == local]
        if len(found) < 2 and ":" not in name:
            return found[0] if found else None
        exact = [child for child in found if self._xml.name(child) == name]
        return next(iter(exact if exact or ":" in name else found), None)

    def _has_prefix(self, child: XmlElement) -> bool:
        return ":" in self._xml.name(child)

    def _attribute(self, element: XmlElement, name: str) -> str | None:
        value = attributes(element).get(name)
        if value is not None and name in LINK_ATTRIBUTES:
            value = self._xml.resolve(element, value)
        return value and self._document.erased(value)

    def _plain_text(self, child: XmlElement) -> str:
        """Return a child's text without markup. An untyped title is not HTML, but is often escaped twice."""
        raw, kind = text_of(child) or child.get("term") or "", child.get("type")
        is_escaped = kind in ("html", "text/html") or (child.get("mode") == "escaped" and kind != "text/plain")
        if is_escaped or (kind is None and local_name(child) in ("description", "encoded")):
            raw = Html(raw.replace(BREAK, " ").encode(), "").whole_text() if "<" in raw or "&" in raw else raw
        elif kind is None and "&" in raw:
            raw = re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), raw)
        return self._document.text(raw)
