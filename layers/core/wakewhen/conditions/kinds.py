"""Whether a reply is read as HTML, JSON, XML, text, a PDF or some other file."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Sequence
from typing import Literal, TypeAlias

from wakewhen.conditions.spec import Condition, ContentKind

Kind: TypeAlias = Literal["html", "json", "xml", "text", "pdf", "binary"]

_OPENING_BYTES = 4096
_CONTROLS = bytes([*range(8), *range(14, 26), *range(28, 32)])
_ARCHIVES = (b"\x1f\x8b\x08", b"PK\x03\x04", b"\x28\xb5\x2f\xfd")
_ROOT = re.compile(rb"<!--.*?-->|<([A-Za-z_][\w:.-]*)", re.DOTALL)
_FEED_ROOT = re.compile(rb"<(?:[\w-]+:)?(?:rss|feed|rdf)[\s>]", re.IGNORECASE)


def needs_json(condition: Condition) -> bool:
    return condition.path is not None and condition.selector is None


def needs_markup(condition: Condition) -> bool:
    return condition.selector is not None or condition.type == "product"


def needs_feed(condition: Condition) -> bool:
    return condition.type == "new_items" and condition.selector is None and condition.path is None


def file_kind(body: bytes, content_type: str) -> Literal["pdf", "binary"] | None:
    """What the reply is, if it is not text in any encoding. The bytes decide, since media types are often wrong."""
    opening = body[:_OPENING_BYTES]
    if opening.lstrip().startswith(b"%PDF-") or ("pdf" in content_type.lower() and b"%PDF-" in opening):
        return "pdf"
    if opening.startswith((BOM_UTF16_BE, BOM_UTF16_LE)) or re.search("utf-?(16|32)", content_type, re.IGNORECASE):
        return None
    controls = len(opening) - len(opening.translate(None, _CONTROLS))
    # One byte in ten of compressed data is a control character. Text has a stray one at most.
    return "binary" if opening.startswith(_ARCHIVES) or controls > 2 + len(opening) // 30 else None


def names_markup_or_json(content_type: str) -> bool:
    """Whether the media type promises HTML, JSON or XML. Servers also send files as `text/plain`."""
    return _named_kind(content_type) in ("html", "json", "xml")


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
