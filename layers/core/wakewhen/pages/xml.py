"""An XML document: parsed by lxml, then copied into a lexbor tree so that selectors mean the same as on HTML."""

import re
from functools import lru_cache
from html import unescape
from html.entities import html5
from typing import Any

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from wakewhen.model.errors import CheckFailed
from wakewhen.pages.markup import Markup, ancestors, resolve
from wakewhen.pages.text import BREAK

_PREFIX = "xml-prefix"
"""An attribute of our own: lexbor ignores the namespace in a selector."""
_PREFIXED = re.compile(r"""\[(?:"[^"]*"|'[^']*'|[^\]])*\]|(?<![\w.#-])([\w-]+)(?:\||\\:)([\w-]+|\*)""")
_NAME = re.compile(r"[\w:-]+")
_AMPERSAND = re.compile(rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?:#?\w{1,32};)?", re.S)
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))


class Xml(Markup):
    def __init__(self, data: bytes, url: str) -> None:
        tree = LexborHTMLParser("", options=LexborDocumentOptions.WO_EVENTS)
        self._names: dict[int, str] = {}
        root = self._copy(_parse(data), tree)
        placeholder = tree.css("html")[0]
        placeholder.insert_before(root, move=True)
        placeholder.unwrap()
        super().__init__(root, url)
        self._has_base = b"xml:base" in data

    def name(self, node: LexborNode) -> str:
        """As written, with its prefix."""
        return self._names[node.mem_id]

    def whole_text(self) -> str:
        return self.root.text()

    def text(self, node: LexborNode) -> str:
        return node.text()

    def select(self, selector: str) -> list[LexborNode]:
        """lexbor matches local names in any case, so `link` finds `atom:link` too. The exact name is preferred."""
        found = super().select(_with_prefixes(selector))
        written = set(_NAME.findall(selector.replace("|", ":").replace("\\:", ":")))
        written |= {part for name in written for part in name.split(":")[:1]}
        exact = {node.tag_id for node in found if self.name(node) in written}
        return [node for node in found if node.tag_id not in exact or self.name(node) in written]

    def first(self, selector: str) -> LexborNode | None:
        return next(iter(self.select(selector)), None)

    def absolute(self, node: LexborNode, link: str) -> str:
        for element in (node, *ancestors(node)) if self._has_base else ():
            if base := element.attrs.get("xml:base"):
                link = resolve(base, link)
        return resolve(self.url, link)

    def _copy(self, element: Any, tree: LexborHTMLParser) -> LexborNode:
        name = element.tag.rpartition("}")[2]
        prefix, _, local = name.rpartition(":")
        prefix = prefix or element.prefix
        node = tree.create_node(local or name)
        self._names[node.mem_id] = f"{prefix}:{local}" if prefix else local
        if prefix:
            node.attrs[_PREFIX] = prefix
        for key, value in element.items():
            node.attrs[_attribute_name(key, element)] = value
        if element.text:
            node.insert_child(element.text)
        if len(element):
            # Elements in running text are inline; all others are blocks.
            inline = (element.text or "").strip() or any((child.tail or "").strip() for child in element)
            for child in element:
                node.insert_child(self._copy(child, tree), move=True)
                if tail := child.tail if inline else BREAK:
                    node.insert_child(tail)
        return node


@lru_cache(maxsize=256)
def _with_prefixes(selector: str) -> str:
    return _PREFIXED.sub(lambda found: f"{found[2]}[{_PREFIX}='{found[1]}']" if found[1] else found[0], selector)


def _attribute_name(key: str, element: Any) -> str:
    if not key.startswith("{"):
        return key.lower()
    namespace, _, local = key[1:].rpartition("}")
    prefix = next((prefix for prefix, uri in element.nsmap.items() if prefix and uri == namespace), "xml")
    return f"{prefix}:{local}".lower()


def _repaired(found: re.Match[bytes]) -> bytes:
    return found[0] if found[0].startswith(b"<") else _by_number(found[0])


@lru_cache(maxsize=1024)
def _by_number(reference: bytes) -> bytes:
    """Feeds use bare ampersands and HTML's entities, and after any error libxml2 drops even XML's own.

    An entity that a document declares stays text, so none is ever expanded.
    """
    text = reference.decode()
    characters = unescape(text) if text.startswith("&#") else html5.get(text[1:], text)
    return b"".join(b"&#%d;" % ord(one) for one in characters if one >= " " or one in "\t\n\r")


def _parse(data: bytes) -> Any:
    from lxml import etree

    data = _AMPERSAND.sub(_repaired, data.translate(None, _CONTROLS)).lstrip()
    parser = etree.XMLParser(
        encoding="utf-8", recover=True, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(data.decode(errors="replace").encode(), parser)
    except etree.XMLSyntaxError:
        root = None
    faults = {error.type_name for error in parser.error_log.filter_from_fatals()} - {"ERR_DOCUMENT_END"}
    if "ERR_RESOURCE_LIMIT" in faults:
        raise CheckFailed("too_complex", "The XML is nested too deeply to read.")
    # Sloppy markup is read as well as can be, but half a document is not content.
    if root is None or (faults and not re.search(rb"[/:]%s\s*>" % re.escape(_local(root.tag).encode()), data)):
        found = "not complete XML" if data else "empty"
        raise CheckFailed("unreadable", f"The reply is {found}. Check the URL, or set contentKind.")
    return root


def _local(tag: str) -> str:
    return tag.rpartition("}")[2].rpartition(":")[2]
