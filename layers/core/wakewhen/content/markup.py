"""What HTML and XML trees have in common: selectors, attributes, links and the text around an element."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import TypeAlias
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from wakewhen.content.text import BREAK, normalised

Attributes: TypeAlias = dict[str, str | None]
"""From `node.attributes`. Making it is quicker than asking `node.attrs` for one attribute that is absent."""

LINK_ATTRIBUTES = ("href", "src")
_CONTAINS = re.compile(r""":(?:-soup-)?contains\(\s*(?:"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'|([^()"']+))\s*\)""")


@lru_cache(maxsize=256)
def validate_selector(selector: str) -> None:
    """Raise ValueError, with the reason, for a selector that does not compile."""
    try:
        LexborHTMLParser("").css(_CONTAINS.sub("[a]", selector))
    except SelectolaxError:
        if selector.lstrip().startswith(("/", "(/", "./")):
            hint = "XPath is not supported"
        elif "::" in selector or ":has-text" in selector:
            hint = "it must name elements: read their text with selector_text, and an attribute with `attribute`"
        else:
            hint = "quote attribute values, escape punctuation in a class or id with \\, and write dc:date as dc|date"
        raise ValueError(f"not a valid CSS selector; {hint}") from None


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """The elements around `node`, innermost first."""
    parent = node.parent
    while parent is not None and parent.is_element_node:
        yield parent
        parent = parent.parent


def resolve(base: str, link: str) -> str:
    link = link.strip()
    try:
        return link if link.startswith(("https://", "http://")) else urljoin(base, link)
    except ValueError:
        return link


class Markup(ABC):
    """A parsed document. Its text is raw: not normalised, and with the marks BREAK and GAP from `content.text`."""

    def __init__(self, root: LexborNode, url: str) -> None:
        self.root = root
        self.url = url
        self.lang = root.attrs.get("lang") or root.attrs.get("xml:lang") or ""

    @abstractmethod
    def whole_text(self) -> str: ...

    @abstractmethod
    def text(self, node: LexborNode) -> str:
        """Return the visible text inside the node. The node itself is read even if it is hidden."""

    @abstractmethod
    def absolute(self, node: LexborNode, link: str) -> str: ...

    def surroundings(self, node: LexborNode) -> tuple[str, str]:
        """Some of the text before an element, and some of that after it."""
        return "", ""

    def conceals(self, node: LexborNode) -> bool:
        """Whether the element's text is left out of its parent's."""
        return False

    @cached_property
    def meta_tags(self) -> list[Attributes]:
        """The attributes of each `<meta>`."""
        return [meta.attributes for meta in self.root.css("meta")]

    def select(self, selector: str) -> list[LexborNode]:
        """Return the elements that match, in document order, each once."""
        found = self._select_by_text(selector) if _CONTAINS.search(selector) else self.root.css(selector)
        return list({node.mem_id: node for node in found}.values())

    def first(self, selector: str) -> LexborNode | None:
        return next(iter(self.select(selector)), None) if "contains(" in selector else self.root.css_first(selector)

    def attribute(self, node: LexborNode, name: str) -> str | None:
        name = name.lower()
        if name not in node.attrs:
            return None
        value = node.attrs.get(name) or ""
        return self.absolute(node, value) if name in LINK_ATTRIBUTES else value

    def text_of_all(self, nodes: list[LexborNode]) -> str:
        """The text of several elements, with one that lies inside another counted once."""
        if len(nodes) == 1:
            return self.text(nodes[0])
        chosen = {node.mem_id for node in nodes}
        return BREAK.join(self.text(node) for node in nodes if not self._shows_in(chosen, node))

    def remove(self, selector: str) -> None:
        for node in self.select(selector):
            for part in list(node.iter(include_text=True)) if node.mem_id == self.root.mem_id else [node]:
                part.decompose(recursive=False)

    def _select_by_text(self, selector: str) -> list[LexborNode]:
        """Run a selector with `:contains("text")`. lexbor lacks it, so a temporary attribute marks those elements."""
        marked: list[tuple[LexborNode, str]] = []

        def by_attribute(contains: re.Match[str]) -> str:
            name = f"wakewhen-contains-{contains.start()}"
            phrase = normalised(re.sub(r"\\(.)", r"\1", contains[contains.lastindex or 0]))
            stack = [self.root]
            while stack:
                node = stack.pop()
                if phrase in normalised(self.text(node)):
                    node.attrs[name] = ""
                    marked.append((node, name))
                    stack += [child for child in node.iter() if child.is_element_node]
            return f"[{name}]"

        found = self.root.css(_CONTAINS.sub(by_attribute, selector))
        for node, name in marked:
            del node.attrs[name]
        return found

    def _shows_in(self, chosen: set[int], node: LexborNode) -> bool:
        """Whether the node's text is already part of that of a chosen ancestor."""
        between = [node]
        for parent in ancestors(node):
            if parent.mem_id in chosen:
                return not any(map(self.conceals, between))
            between.append(parent)
        return False
