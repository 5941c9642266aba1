"""An XML document: its names, its text and its links."""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from wakewhen.content.markup import Markup, ancestors, resolve
from wakewhen.content.xmltree import PREFIX, parse_xml

_PREFIXED = re.compile(r"""\[(?:"[^"]*"|'[^']*'|[^\]])*\]|(?<![\w.#-])([\w-]+)(?:\||\\:)([\w-]+|\*)""")
_NAME = re.compile(r"[\w:-]+")


class Xml(Markup):
    def __init__(self, data: bytes, url: str) -> None:
        root, self._names = parse_xml(data)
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


@lru_cache(maxsize=256)
def _with_prefixes(selector: str) -> str:
    return _PREFIXED.sub(lambda found: f"{found[2]}[{PREFIX}='{found[1]}']" if found[1] else found[0], selector)
