"""From XML bytes to a lexbor tree, by way of Beautiful Soup, so that selectors mean the same as on HTML."""

import re
from collections.abc import Mapping
from functools import lru_cache
from html import unescape
from html.entities import html5
from typing import Any

from bs4 import BeautifulSoup
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from wakewhen.content.text import BREAK
from wakewhen.model.errors import CheckFailed

PREFIX = "xml-prefix"
"""An attribute of our own: lexbor ignores the namespace in a selector."""
_DEEPEST = 256
_MOST_PREFIXES = 100
_AMPERSAND = re.compile(rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?:#?\w{1,32};)?", re.S)
_PROLOGUE = re.compile(rb"(?:<!--.*?-->|<\?.*?\?>|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>|\s)*+(<[^\s/>!?]+)", re.S)
_USED_PREFIX = re.compile(rb"<([A-Za-z_][\w.-]*):")
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))


def parse_xml(data: bytes) -> tuple[LexborNode, dict[int, str]]:
    """The root, and each element's name as written, by its `mem_id`. Sloppy markup is read as well as can be."""
    data = _AMPERSAND.sub(_repaired, data.translate(None, _CONTROLS)).lstrip()
    soup = _Soup(_from_root(data).decode(errors="replace").encode())
    # Half a document is not content.
    if soup.top is None or not (soup.is_sound() or _closes(data, soup.names[soup.top.mem_id])):
        found = "not complete XML" if data else "empty"
        raise CheckFailed("unreadable", f"The reply is {found}. Check the URL, or set contentKind.")
    placeholder = soup.tree.css("html")[0]
    placeholder.insert_before(soup.top, move=True)
    placeholder.unwrap()
    return soup.top, soup.names


class _Soup(BeautifulSoup):
    """Takes the tree builder's events itself. Building Tags first would put a feed of 20,000 entries over the limit."""

    def __init__(self, data: bytes) -> None:
        self.tree = LexborHTMLParser("", options=LexborDocumentOptions.WO_EVENTS)
        self.names: dict[int, str] = {}
        self.top: LexborNode | None = None
        # Each open element, with its children and the text before, between and after them.
        self._open: list[tuple[LexborNode, list[LexborNode], list[list[str]]]] = []
        self._text: list[str] = []
        self._default_namespace: str | None = None
        super().__init__(data, "xml", from_encoding="utf-8")
        while self._open:
            self.handle_endtag("")

    def is_sound(self) -> bool:
        errors = self.builder.parser.feed_error_log.filter_from_fatals()  # type: ignore[attr-defined]
        return all(error.type_name == "ERR_DOCUMENT_END" for error in errors)

    def handle_starttag(
        self, name: str, namespace: str | None, nsprefix: str | None, attrs: Mapping[Any, Any], *_: Any, **__: Any
    ) -> None:
        if len(self._open) >= _DEEPEST:
            raise CheckFailed("too_complex", "The XML is nested too deeply to read.")
        if self.top is None:
            self._default_namespace = attrs.get("xmlns")
        # The builder guesses a prefix from the namespace, which may also be the default one.
        nsprefix = None if namespace == self._default_namespace else nsprefix
        node = self.tree.create_node(name)
        self.names[node.mem_id] = f"{nsprefix}:{name}" if nsprefix else name
        if nsprefix:
            node.attrs[PREFIX] = nsprefix
        for key, value in attrs.items():
            if not key.startswith("xmlns"):
                node.attrs[key.lower()] = value
        self.endData()
        if self._open:
            self._open[-1][1].append(node)
            self._open[-1][2].append([])
        elif self.top is None:
            self.top = node
        self._open.append((node, [], [[]]))

    def handle_data(self, data: str) -> None:
        self._text.append(data)

    def endData(self, containerClass: type | None = None) -> None:  # noqa: N802, N803
        """Only comments, doctypes and processing instructions come with a class."""
        if containerClass is None and self._open:
            self._open[-1][2][-1] += self._text
        self._text.clear()

    def handle_endtag(self, name: str, nsprefix: str | None = None) -> None:
        node, children, pieces = self._open.pop()
        first, *tails = texts = ["".join(each) for each in pieces]
        if first:
            node.insert_child(first)
        # Elements in running text are inline; all others are blocks.
        inline = children and any(text.strip() for text in texts)
        for child, tail in zip(children, tails, strict=True):
            node.insert_child(child, move=True)
            if between := tail if inline else BREAK:
                node.insert_child(between)


def _from_root(data: bytes) -> bytes:
    """Without the prologue, so that no DTD is read, and with the prefixes declared that feeds often forget to."""
    root = _PROLOGUE.match(data)
    if root is None:
        return b""
    used = list(dict.fromkeys(_USED_PREFIX.findall(data)))[:_MOST_PREFIXES]
    missing = [b' xmlns:%s="urn:%s"' % (one, one) for one in used if b"xmlns:%s" % one not in data and one != b"xml"]
    return b"".join([root[1], *missing, data[root.end() :]])


def _closes(data: bytes, root: str) -> bool:
    return re.search(rb"[/:]%s\s*>" % re.escape(root.rpartition(":")[2].encode()), data) is not None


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
