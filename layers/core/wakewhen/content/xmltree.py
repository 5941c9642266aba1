"""Parses XML with lxml, as well as sloppy markup allows, and reads an element's name, attributes and text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from html import unescape
from html.entities import html5
from typing import Any, TypeAlias

from lxml import etree

from wakewhen.content.text import BREAK
from wakewhen.model.errors import CheckFailed

XmlElement: TypeAlias = Any

XML_NAMESPACE = "{http://www.w3.org/XML/1998/namespace}"
_MOST_PREFIXES = 100
_NOTICE_BYTES = 4096
_CDATA = rb"<!\[CDATA\[[^\]]*+(?:\](?!\]>)[^\]]*+)*+(?:\]\]>|\Z)"
_AMPERSAND = re.compile(_CDATA + rb"|&(?:#?\w{1,32};)?")
_UNUSUAL_AMPERSAND = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos|#0?3[489]|#8\d\d\d);)")
"""One that may need repair. The commonest references are known not to."""
_PROLOGUE = re.compile(rb"(?:<!--.*?-->|<\?.*?\?>|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>|\s)*+(<[^\s/>!?]+)", re.S)
_NOTICE_TAG = re.compile(rb"<(?:b|br|div|font|h\d|p|pre|span|strong|table)", re.IGNORECASE)
"""The start of an HTML notice, such as a PHP warning, that a server has put before the XML."""
_DOCUMENT_START = re.compile(rb"(?<=.)<\?xml\s|<(?:rss|feed|rdf:RDF)[\s>]", re.S)
_USED_PREFIX = re.compile(rb"<([A-Za-z_][\w.-]*+):")
_DECLARED_PREFIX = re.compile(rb"xmlns:([\w.-]++)")
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_BODY = re.compile(_CDATA + rb"|<(title|description|summary|content|content:encoded)(?:\s[^<>]*+)?(?<!/)>")


def parse_xml(data: bytes) -> tuple[XmlElement, bool]:
    """Return the root element, and whether the tags were well-formed."""
    data = _valid_utf8(_from_root(data.translate(None, _CONTROLS).lstrip()))
    root, errors = (None, set[str]()) if _UNUSUAL_AMPERSAND.search(data) else _parse(data)
    if root is None or errors:
        root, errors = _parse(_AMPERSAND.sub(_repaired, data))
    if "ERR_RESOURCE_LIMIT" in errors:
        raise CheckFailed("too_complex", "The XML is nested too deeply to read.")
    # A document that was cut off would look as if it had lost its later entries.
    if root is None or (errors - {"ERR_DOCUMENT_END"} and not _has_end_tag(data, local_name(root))):
        raise CheckFailed("unreadable", "The reply is not complete XML. Check the URL, or set contentKind.")
    return root, not errors


def with_html_balanced(data: bytes) -> bytes:
    """Close the tags of HTML that a feed failed to escape. One open `<br>` would swallow every entry after it."""
    from bs4 import BeautifulSoup

    parts, position = [], 0
    while found := _BODY.search(data, position):
        end = data.find(b"</%s>" % found[1], found.end()) if found[1] else found.end()
        if end < 0:
            break
        body = data[found.end() : end]
        if b"<" in body and b"<![CDATA[" not in body:
            body = BeautifulSoup(body.decode(errors="replace"), "html.parser").encode()
        parts += [data[position : found.end()], body]
        position = end
    return b"".join([*parts, data[position:]])


def local_name(element: XmlElement) -> str:
    return str(element.tag.rpartition("}")[2])


@lru_cache(maxsize=256)
def lower_name(tag: str) -> str:
    """Return a tag's name in lower case and without its namespace."""
    return tag.rpartition("}")[2].lower()


def attributes(element: XmlElement) -> dict[str, str]:
    """Return the attributes by their names in lower case, with their prefixes where those are declared."""
    found = {}
    for name, value in element.items():
        if name.startswith("{"):
            namespace, _, local = name[1:].rpartition("}")
            prefix = next((prefix for prefix, uri in element.nsmap.items() if prefix and uri == namespace), "xml")
            name = f"{prefix}:{local}"
        else:
            name = name.rpartition(":")[2]
        found[name.lower()] = value
    return found


def content_of(element: XmlElement) -> Iterator[str | XmlElement]:
    """Yield the children and the text around them. Children in running text are inline; all others end a line."""
    if element.text:
        yield element.text
    if len(element):
        inline = (element.text or "").strip() or any(child.tail and child.tail.strip() for child in element)
        for child in element:
            yield child
            if between := child.tail if inline else BREAK:
                yield between


def text_of(element: XmlElement) -> str:
    """Return the raw text of the element and its descendants."""
    if not len(element):
        return element.text or ""
    return "".join(part if isinstance(part, str) else text_of(part) for part in content_of(element))


def _parse(data: bytes) -> tuple[XmlElement | None, set[str]]:
    """Return the root, and the names of the fatal errors that the parser recovered from."""
    parser = etree.XMLParser(
        encoding="utf-8", recover=True, resolve_entities=False, remove_comments=True, remove_pis=True, collect_ids=False
    )
    root = etree.fromstring(data, parser) if data else None
    return root, {error.type_name for error in parser.error_log.filter_from_fatals()}


def _valid_utf8(data: bytes) -> bytes:
    text = data.decode(errors="replace")
    return text.encode() if "\ufffd" in text else data


def _from_root(data: bytes) -> bytes:
    """Drop a server's notice and the prologue, so that no DTD is read, and declare the prefixes that feeds forget."""
    root = _PROLOGUE.match(data)
    if (root is None or _NOTICE_TAG.fullmatch(root[1])) and (start := _DOCUMENT_START.search(data, 0, _NOTICE_BYTES)):
        root = _PROLOGUE.match(data, start.start())
    if root is None:
        return b""
    used = list(dict.fromkeys(_USED_PREFIX.findall(data)))[:_MOST_PREFIXES]
    declared = {b"xml", *_DECLARED_PREFIX.findall(data)}
    missing = [b' xmlns:%s="urn:%s"' % (one, one) for one in used if one not in declared]
    return b"".join([root[1], *missing, data[root.end() :]])


def _has_end_tag(data: bytes, root: str) -> bool:
    return re.search(rb"[/:]%s\s*>" % re.escape(root.rpartition(":")[2].encode()), data) is not None


def _repaired(found: re.Match[bytes]) -> bytes:
    """Rewrite a match of `_AMPERSAND`, unless it is a CDATA section."""
    return found[0] if found[0].startswith(b"<") else _by_number(found[0])


@lru_cache(maxsize=1024)
def _by_number(reference: bytes) -> bytes:
    """Write an entity or a bare ampersand as character numbers.

    Feeds use HTML's entities, and after any error libxml2 drops even XML's own. An entity that a document declares
    stays text, so none is ever expanded.
    """
    text = reference.decode()
    characters = unescape(text) if text.startswith("&#") else html5.get(text[1:], text)
    return b"".join(b"&#%d;" % ord(one) for one in characters if one >= " " or one in "\t\n\r")
