"""The items that `new_items` reads: a JSON array's members, a selector's matches or a feed's entries."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from html import unescape
from typing import TYPE_CHECKING

from selectolax.lexbor import LexborNode

from wakewhen.conditions.document import Document
from wakewhen.conditions.items.keys import key_text
from wakewhen.conditions.results import warn_no_match
from wakewhen.conditions.spec import Condition
from wakewhen.conditions.subjects import matches_of
from wakewhen.content.html import Html
from wakewhen.content.json import jsondata, paths
from wakewhen.content.markup import ancestors, resolve
from wakewhen.content.text import BREAK, normalised
from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import ITEMS
from wakewhen.model.values import Json

if TYPE_CHECKING:
    from wakewhen.content.xml import Xml

_LINK_FIELDS = ("url", "link", "href", "html_url", "permalink", "web_url", "uri", "external_url")
_OTHER_LINK = re.compile(r"(?!.*(?:image|img|photo|avatar|icon|thumb|logo)).*(?:url|link)")
_NOT_OF_THE_ITEM = re.compile("test|track|analytics|impression|request|session|react")
"""Attributes that name the kind of element, or this one rendering of it."""
_LINKS = "a[href]:not([href=''], [href='#'], [href^='javascript:' i])"
_HEADING_LINKS = f":is(h1, h2, h3, h4, h5, h6) {_LINKS}, {_LINKS}:has(h1, h2, h3, h4, h5, h6)"
_ENTRY_WORDS = ("title", "description", "summary", "content", "encoded", "category", "subject", "creator", "author")
_FEED_ENTRIES = {"rss": "channel > item", "feed": "feed > entry", "rdf": "item"}


class Item(ABC):
    fields: dict[str, Json]

    @property
    @abstractmethod
    def link(self) -> str | None: ...

    @abstractmethod
    def content(self) -> str:
        """All of it, for when nothing else tells it from the others."""

    @abstractmethod
    def texts(self) -> list[str]:
        """What `contains` and `regex` search."""

    @abstractmethod
    def shown(self) -> Json: ...

    def named(self, key: str) -> str | None:
        """The value of the condition's `key`."""
        return key_text(self.fields.get(key))


class JsonItem(Item):
    def __init__(self, value: Json, feed_url: str | None = None) -> None:
        self._value, self._feed_url = value, feed_url
        self.fields = value if isinstance(value, dict) else {}

    @property
    def link(self) -> str | None:
        fields = {name.lower(): value for name, value in self.fields.items() if isinstance(value, str) and value}
        names = [*_LINK_FIELDS, *(name for name in fields if _OTHER_LINK.fullmatch(name))]
        return next((fields[name] for name in names if name in fields), None)

    def content(self) -> str:
        return jsondata.canonical(self._value).decode()

    def texts(self) -> list[str]:
        return [normalised(value) for value in jsondata.scalars(self._value) if isinstance(value, str)]

    def shown(self) -> Json:
        if self._feed_url is None or not self.fields:
            return self._value
        title = self.fields.get("title") or self.fields.get("summary") or self.fields.get("content_text") or ""
        link = self.fields.get("url") or self.fields.get("external_url")
        url = resolve(self._feed_url, link) if isinstance(link, str) else None
        return {"text": "", "url": url, **self.fields} | {"text": normalised(jsondata.as_text(title)), "url": url}

    def named(self, key: str) -> str | None:
        found = paths.compiled(key).find(self._value)
        return key_text(found[0] if len(found) == 1 else found or None)


class Element(Item):
    def __init__(self, document: Document, node: LexborNode) -> None:
        self._document, self._node = document, node
        self.fields = {name: value for name, value in node.attributes.items() if not _NOT_OF_THE_ITEM.search(name)}

    @cached_property
    def link(self) -> str | None:
        node = self._node
        anchor = node if "href" in node.attrs else node.css_first(_HEADING_LINKS) or node.css_first(_LINKS)
        if anchor is None:
            anchor = next((outer for outer in ancestors(node) if outer.tag == "a"), node)
        return self._attribute(anchor, "href") or self._attribute(node, "src")

    def content(self) -> str:
        # An item without words, such as a picture, has only its markup.
        return self._text or self._document.erased(self._node.html or "")

    def texts(self) -> list[str]:
        return [self._text]

    def shown(self) -> Json:
        return {"text": self._text, "url": self.link}

    def named(self, key: str) -> str | None:
        """The attribute of the item, or of the first element in it that has one."""
        return next(filter(None, (self._attribute(node, key) for node in self._node.traverse())), None)

    @cached_property
    def _text(self) -> str:
        return self._document.text(self._document.markup.text(self._node))

    def _attribute(self, node: LexborNode, name: str) -> str | None:
        value = self._document.markup.attribute(node, name) if node.is_element_node else None
        return value and self._document.erased(value)


class Entry(Element):
    """An element of XML. Its children are its fields, as in a feed's entry."""

    def __init__(self, document: Document, xml: "Xml", node: LexborNode) -> None:
        super().__init__(document, node)
        self._xml = xml
        self._children = [(xml.name(child), child) for child in node.iter()]
        for name, child in self._children:
            if name not in self.fields and child.tag not in _ENTRY_WORDS:
                self.fields[name] = document.erased(child.text().strip())

    @cached_property
    def link(self) -> str | None:
        for name, child in sorted(self._children, key=lambda named: ":" in named[0]):
            if child.tag in ("link", "loc", "url") and child.attrs.get("rel", "alternate") == "alternate":
                link = child.attrs.get("href") or (child.text().strip() if child.first_child else "")
                if link and name != "image:loc":
                    return self._document.erased(self._xml.absolute(child, link))
        guid = self._child("guid")
        if guid is not None and guid.attrs.get("ispermalink") != "false" and re.match(r"\s*https?://", guid.text()):
            return str(self.fields.get("guid") or guid.text().strip())
        enclosure = self._child("enclosure")
        other = self._node.attrs.get("href") if enclosure is None else enclosure.attrs.get("url")
        return self._xml.absolute(self._node, other) if other else None

    def texts(self) -> list[str]:
        if self._node.tag not in ("item", "entry"):
            return [self._text]
        words = [self._words(child) for _, child in self._children if child.tag in (*_ENTRY_WORDS, "group")]
        return words or [self._text]

    def shown(self) -> Json:
        title = self._child("title")
        return {"text": (title and self._words(title)) or next(filter(None, self.texts()), ""), "url": self.link}

    def named(self, key: str) -> str | None:
        child = self._child(key)
        if child is None or key.lower() in self._node.attrs:
            return super().named(key)
        return self._document.text(child.text()) or self._attribute(child, "href")

    def _child(self, name: str) -> LexborNode | None:
        exact = (child for written, child in self._children if written == name)
        return next(exact, None) or next((child for _, child in self._children if child.tag == name.lower()), None)

    def _words(self, child: LexborNode) -> str:
        """Feeds carry HTML as text. A title is plain unless it says otherwise, though often escaped twice."""
        raw, spelled = child.text() or child.attrs.get("term") or "", child.attrs.get("type")
        if spelled == "html" or (spelled is None and child.tag in ("description", "encoded")):
            raw = Html(raw.replace(BREAK, " ").encode(), "").whole_text()
        elif spelled is None:
            raw = re.sub(r"&#?\w+;", lambda entity: unescape(entity[0]), raw)
        return self._document.text(raw)


def items_of(document: Document, condition: Condition) -> Sequence[Item] | None:
    """None if the reply has no such list, which is not the same as an empty one."""
    if condition.path is not None:
        return _at_path(document, condition)
    if condition.selector is not None:
        nodes = document.markup.select(condition.selector)
        if not nodes:
            warn_no_match(document, condition, "The selector")
        return _elements(document, nodes) if nodes or not document.blank else None
    if document.kind == "json":
        feed = document.json
        entries = feed.get("items") if isinstance(feed, dict) else feed
        if isinstance(entries, list):
            is_feed = isinstance(feed, dict) and "jsonfeed.org" in str(feed.get("version"))
            return [JsonItem(entry, document.page.url if is_feed else None) for entry in _capped(entries)]
    elif document.kind == "xml" and (selector := _FEED_ENTRIES.get(document.markup.root.tag or "")):
        return _elements(document, document.markup.select(selector))
    message = "The reply is no RSS, Atom or JSON feed. Watch the feed's own URL, or give a selector or a path."
    document.warn("no_match", message, condition)
    return None


def _at_path(document: Document, condition: Condition) -> Sequence[Item] | None:
    path, matches = paths.compiled(condition.path or ""), matches_of(document, condition)
    if not matches:
        warn_no_match(document, condition, "The selector" if matches is None else "The path")
        return [] if path.plural and matches is not None else None
    if path.plural:
        nested = path.ends_in_key and all(isinstance(match, list) for match in matches)
        values = [value for match in matches for value in match] if nested else matches
    elif isinstance(matches[0], dict):
        values = [{"key": key, "value": value} for key, value in matches[0].items()]
    else:
        values = matches[0] if isinstance(matches[0], list) else [match for match in matches if match is not None]
    return [JsonItem(value) for value in _capped(values)]


def _elements(document: Document, nodes: list[LexborNode]) -> Sequence[Item]:
    if isinstance(document.markup, Html):
        return [Element(document, node) for node in _capped(nodes)]
    return [Entry(document, document.markup, node) for node in _capped(nodes)]  # type: ignore[arg-type]


def _capped(members: list[Json]) -> list[Json]:
    if len(members) > ITEMS:
        raise CheckFailed("too_large", f"The list has over {ITEMS:,} items. Narrow the selector, the path or the URL.")
    return members
