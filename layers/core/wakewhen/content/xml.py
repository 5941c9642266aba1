"""An XML document: its names, its text, its links and a feed's entries."""

import re
from functools import cached_property, lru_cache

from lxml import etree
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from wakewhen.content import xmltree
from wakewhen.content.markup import Markup, resolve
from wakewhen.content.xmltree import XML_NAMESPACE, XmlElement, local_name, lower_name

_PREFIX = "xml-prefix"
"""An attribute of our own, since lexbor ignores the namespace in a selector."""
_REMOVED = "{wakewhen}removed"
"""A tag for ignored elements, by which lxml can strip them and keep the text that follows."""
_PREFIXED = re.compile(r"""\[(?:"[^"]*"|'[^']*'|[^\]])*\]|"[^"]*"|'[^']*'|(?<![\w.#-])([\w-]+)(?:\||\\:)([\w-]+|\*)""")
"""In a selector, a name like `dc|date`. Brackets and strings match too, so that nothing inside them does."""
_NAME = re.compile(r"[\w:-]+")
_ENTRY_NAMES = {"rss": "item", "rdf": "item", "feed": "entry"}
"""What a feed's entries are called, by the name of its root."""


class Xml(Markup):
    """Feeds are read from lxml's tree. Only a selector needs the much slower copy of it in lexbor."""

    def __init__(self, data: bytes, url: str) -> None:
        self.top, self._well_formed = xmltree.parse_xml(data)
        self.url, self._data = url, data
        self.lang = self.top.get("lang") or self.top.get(XML_NAMESPACE + "lang") or ""
        self._default_namespace = f"{{{self.top.nsmap.get(None)}}}"
        self._elements: dict[int, XmlElement] = {}
        self._nodes: dict[XmlElement, LexborNode] = {}
        self._removed: list[str] = []

    @cached_property
    def root(self) -> LexborNode:  # type: ignore[override]
        """The copy in lexbor, made on first use."""
        tree = LexborHTMLParser("", options=LexborDocumentOptions.WO_EVENTS)
        root, placeholder = self._copy(tree, self.top), tree.css("html")[0]
        placeholder.insert_before(root, move=True)
        placeholder.unwrap()
        return root

    def element(self, node: LexborNode) -> XmlElement:
        """Return the lxml element of which this node is the copy."""
        return self._elements[node.mem_id]

    def source(self, element: XmlElement) -> str:
        """Return the element as markup."""
        return (self.root and self._nodes[element].html) or ""

    def name(self, element: XmlElement) -> str:
        """Return the name as written, with its prefix."""
        tag: str = element.tag
        if not tag.startswith("{"):
            return tag
        prefix = self._prefix(element)
        return f"{prefix}:{local_name(element)}" if prefix else local_name(element)

    def entries(self) -> list[XmlElement] | None:
        """Return the entries of an RSS or Atom feed, or None for any other document."""
        wanted = _ENTRY_NAMES.get(lower_name(self.top.tag))
        if wanted is None:
            return None
        holders = [self.top, *(child for child in self.top if lower_name(child.tag) == "channel")]
        found = [child for holder in holders for child in holder if lower_name(child.tag) == wanted]
        return [entry for entry in found if self.name(entry) == wanted] or found

    def balanced(self) -> "Xml":
        """Return the document with any unescaped HTML in it closed."""
        if self._well_formed:
            return self
        xml = Xml(xmltree.with_html_balanced(self._data), self.url)
        for selector in self._removed:
            xml.remove(selector)
        return xml

    def whole_text(self) -> str:
        return self.root.text() if self._nodes else xmltree.text_of(self.top)

    def text(self, node: LexborNode) -> str:
        return node.text()

    def select(self, selector: str) -> list[LexborNode]:
        """Return the matches, preferring exact names. lexbor alone would find `Link` and `atom:link` for `link`."""
        found = super().select(_with_prefixes(selector))
        written = set(_NAME.findall(selector.replace("|", ":").replace("\\:", ":")))
        written |= {part for name in written for part in name.split(":")[:1]}
        exact = {node.mem_id: node.tag_id for node in found if self.name(self.element(node)) in written}
        exact_tags = set(exact.values())
        return [node for node in found if node.tag_id not in exact_tags or node.mem_id in exact]

    def first(self, selector: str) -> LexborNode | None:
        return next(iter(self.select(selector)), None)

    def remove(self, selector: str) -> None:
        elements = [self.element(node) for node in self.select(selector)]
        super().remove(selector)
        for element in elements:
            element.clear(keep_tail=True)
            if element is not self.top:
                element.tag = _REMOVED
        etree.strip_elements(self.top, _REMOVED, with_tail=False)
        self._removed.append(selector)

    def absolute(self, node: LexborNode, link: str) -> str:
        return self.resolve(self.element(node), link)

    def resolve(self, element: XmlElement, link: str) -> str:
        """Make a link absolute, by the `xml:base` of the element and of those around it, and the document's URL."""
        if link.startswith(("https://", "http://")):
            return link.strip()
        for outer in (element, *element.iterancestors()) if self._has_base else ():
            if base := outer.get(XML_NAMESPACE + "base"):
                link = resolve(base, link)
        return resolve(self.url, link)

    @cached_property
    def _has_base(self) -> bool:
        return b"xml:base" in self._data

    def _prefix(self, element: XmlElement) -> str | None:
        return element.prefix and (None if element.tag.startswith(self._default_namespace) else str(element.prefix))

    def _copy(self, tree: LexborHTMLParser, element: XmlElement) -> LexborNode:
        """Copy an element into lexbor. Most have no prefix, attribute or child, so each is tested for first."""
        node = self._nodes[element] = tree.create_node(element.tag.rpartition("}")[2])
        self._elements[node.mem_id] = element
        if element.prefix and (prefix := self._prefix(element)):
            node.attrs[_PREFIX] = prefix
        if element.keys():
            for name, value in xmltree.attributes(element).items():
                node.attrs[name] = value
        if len(element):
            for part in xmltree.content_of(element):
                if isinstance(part, str):
                    node.insert_child(part)
                else:
                    node.insert_child(self._copy(tree, part), move=True)
        elif text := element.text:
            node.insert_child(text)
        return node


@lru_cache(maxsize=256)
def _with_prefixes(selector: str) -> str:
    return _PREFIXED.sub(lambda found: f"{found[2]}[{_PREFIX}='{found[1]}']" if found[1] else found[0], selector)
