"""Finds the items that `new_items` reads: a JSON array's members, a selector's matches or a feed's entries."""

from collections.abc import Sequence
from typing import TypeVar

from wakewhen.conditions.document import Document
from wakewhen.conditions.items import format_1
from wakewhen.conditions.items.elements import HtmlItem
from wakewhen.conditions.items.item import ListItem
from wakewhen.conditions.items.json_items import JsonItem
from wakewhen.conditions.items.rows import with_continuations
from wakewhen.conditions.results import warn_no_match
from wakewhen.conditions.spec import Condition
from wakewhen.conditions.subjects import matches_of
from wakewhen.content.html import Html
from wakewhen.content.json import paths
from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import ITEMS

T = TypeVar("T")


def items_of(document: Document, condition: Condition) -> Sequence[ListItem] | None:
    """Return the items, or None if the reply has no such list, which is not the same as an empty one."""
    if condition.path is not None:
        return _at_path(document, condition)
    if condition.selector is not None:
        return _selected(document, condition)
    items = _json_feed(document) if document.kind == "json" else _xml_feed(document)
    if items is None:
        message = "The reply is no RSS, Atom or JSON feed. Watch the feed's own URL, or give a selector or a path."
        document.warn("no_match", message, condition)
    return items


def _at_path(document: Document, condition: Condition) -> Sequence[ListItem] | None:
    path, matches = paths.compiled(condition.path or ""), matches_of(document, condition)
    if not matches:
        warn_no_match(document, condition, "The selector" if matches is None else "The path")
        return [] if path.plural and matches is not None else None
    if path.plural:
        # With `teams[*].jobs`, the items are the jobs of all the teams.
        nested = path.ends_in_key and all(isinstance(match, list) for match in matches)
        values = [value for match in matches for value in match] if nested else matches
    elif isinstance(matches[0], dict):
        values = [{"key": key, "value": value} for key, value in matches[0].items()]
    else:
        values = matches[0] if isinstance(matches[0], list) else [match for match in matches if match is not None]
    return [JsonItem(value) for value in _capped(values)]


def _selected(document: Document, condition: Condition) -> Sequence[ListItem] | None:
    markup = document.markup
    nodes = _capped(markup.select(condition.selector or ""))
    if not nodes:
        warn_no_match(document, condition, "The selector")
        return None if document.blank else []
    if isinstance(markup, Html):
        return [HtmlItem(document, *row) for row in with_continuations(markup.root, nodes)]
    from wakewhen.conditions.items.entries import XmlItem
    from wakewhen.content.xml import Xml

    assert isinstance(markup, Xml)
    return [XmlItem(document, markup, markup.element(node)) for node in nodes]


def _json_feed(document: Document) -> Sequence[ListItem] | None:
    feed = document.json
    entries = feed.get("items") if isinstance(feed, dict) else feed
    if not isinstance(entries, list):
        return None
    is_feed = isinstance(feed, dict) and "jsonfeed.org" in str(feed.get("version"))
    return [JsonItem(entry, document.page.url if is_feed else None) for entry in _capped(entries)]


def _xml_feed(document: Document) -> Sequence[ListItem] | None:
    if document.kind != "xml":
        return None
    from wakewhen.conditions.items.entries import XmlItem
    from wakewhen.content.xml import Xml

    assert isinstance(document.markup, Xml)
    xml = document.markup if document.format_1 else document.markup.balanced()
    entries = xml.entries()
    if entries and document.format_1:
        entries = [xml.element(node) for node in xml.select(format_1.ENTRIES[xml.root.tag or ""])]
    return None if entries is None else [XmlItem(document, xml, entry) for entry in _capped(entries)]


def _capped(members: list[T]) -> list[T]:
    if len(members) > ITEMS:
        raise CheckFailed("too_large", f"The list has over {ITEMS:,} items. Narrow the selector, the path or the URL.")
    return members
