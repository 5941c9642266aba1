"""Whether a reply is read as HTML, JSON, XML or text."""

import re
from collections.abc import Sequence
from typing import Literal, TypeAlias

from wakewhen.conditions.spec import Condition, ContentKind

Kind: TypeAlias = Literal["html", "json", "xml", "text"]

_OPENING_BYTES = 4096
_ROOT = re.compile(rb"<!--.*?-->|<([A-Za-z_][\w:.-]*)", re.DOTALL)
_FEED_ROOT = re.compile(rb"<(?:[\w-]+:)?(?:rss|feed|rdf)[\s>]", re.IGNORECASE)


def needs_json(condition: Condition) -> bool:
    return condition.path is not None and condition.selector is None


def needs_markup(condition: Condition) -> bool:
    return condition.selector is not None or condition.type == "product"


def needs_feed(condition: Condition) -> bool:
    return condition.type == "new_items" and condition.selector is None and condition.path is None


def kind_of(data: bytes, content_type: str, asked: ContentKind, conditions: Sequence[Condition]) -> Kind:
    if asked != "auto":
        return asked
    if any(map(needs_json, conditions)):
        return "json"
    opening = data[:_OPENING_BYTES].lstrip()
    if opening.startswith(b"<?xml") and _root(opening) != b"html":
        return "xml"
    # Feeds are served under every media type there is, and sometimes after a server's notice.
    if not conditions or any(map(needs_feed, conditions)):
        if opening.startswith((b"{", b"[")):
            return "json"
        if _FEED_ROOT.search(opening) and _root(opening) != b"html":
            return "xml"
    named = _named_kind(content_type)
    wants_markup = any(map(needs_markup, conditions))
    if named is None or (named == "text" and wants_markup and opening.startswith(b"<")):
        return "html" if wants_markup or opening.startswith(b"<") else "text"
    return named


def _root(opening: bytes) -> bytes:
    name: bytes = next((tag[1] for tag in _ROOT.finditer(opening) if tag[1]), b"")
    return name.rpartition(b":")[2].lower()


def _named_kind(content_type: str) -> Kind | None:
    media_type = re.split("[;,]", content_type)[0].strip().lower()
    if media_type in ("text/html", "application/xhtml+xml"):
        return "html"
    if media_type.endswith(("/json", "+json", "/x-json")):
        return "json"
    if media_type.endswith(("/xml", "+xml")):
        return "xml"
    return "text" if media_type.startswith("text/") else None
