"""An index of a page's elements, built in one pass, that gives each a short selector of its own."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from selectolax.lexbor import LexborNode

from wakewhen.conditions.suggestions.names import lasting_names
from wakewhen.content.markup import Markup
from wakewhen.content.text import cleaned, folded

_MOST_ELEMENTS = 25_000
_DEEPEST = 100
_MOST_SUBSTRINGS = 300
_MOST_SIBLINGS = 2000
_PLAIN_TAG = re.compile(r"[a-z][a-z0-9_-]*")
_LANDMARKS = ("html", "head", "body", "main", "article", "h1", "table")
_MARGIN_TAGS = ("nav", "footer", "aside", "select")
_MARGIN_NAME = re.compile(r"nav|menu|footer|sidebar|breadcrumb|cookie|social|share|pagina|minicart", re.IGNORECASE)


@dataclass(slots=True, eq=False)
class IndexedElement:
    node: LexborNode
    parent: "IndexedElement | None"
    tag: str
    names: list[str]
    """Simple selectors that match it, the most lasting first."""
    nth: int
    """Its place among the siblings with its tag, from 1."""
    visible: bool
    position: int
    """Its index in document order."""
    text_start: int
    end: int = 0
    """The position after that of its last descendant."""
    text_end: int = 0
    children: list["IndexedElement"] = field(default_factory=list)

    @property
    def text_length(self) -> int:
        return self.text_end - self.text_start

    def ancestors(self) -> Iterator["IndexedElement"]:
        outer = self.parent
        while outer is not None:
            yield outer
            outer = outer.parent


def searchable(text: str) -> str:
    """Return text in lower case and without white space, so that markup between its parts makes no difference."""
    return "".join(folded(cleaned(text)).split())


class PageIndex:
    """A very large page is indexed only up to a limit, so that suggestions never make its check fail."""

    def __init__(self, markup: Markup) -> None:
        self.markup = markup
        self.elements: list[IndexedElement] = []
        self._positions: dict[str, list[int]] = defaultdict(list)
        self._by_substring: dict[str, list[int]] = {}
        self._position_of: dict[int, int] = {}
        self._selectors: dict[IndexedElement, str] = {}
        self._pieces: list[str] = []
        self._length = 0
        self.is_complete = True
        self.root = self._add(markup.root, None, 1, 0)
        self.text = "".join(self._pieces)
        """The visible text, made `searchable`. Each element's `text_start` and `text_end` point into it."""

    def count(self, name: str, scope: IndexedElement) -> int:
        """Return how many elements inside `scope` have this name or tag."""
        positions = self._matching(name)
        return bisect_left(positions, scope.end) - bisect_left(positions, scope.position + 1)

    def selector(self, element: IndexedElement) -> str:
        if element not in self._selectors:
            self._selectors[element] = self._own_selector(element) or self._selector_within(element)
        return self._selectors[element]

    @cached_property
    def can_select_by_position(self) -> bool:
        """Whether `:nth-of-type` is quick here. Its time grows with the square of the number of siblings."""
        return all(len(element.children) <= _MOST_SIBLINGS for element in self.elements)

    def is_in_margin(self, element: IndexedElement) -> bool:
        """Return whether it lies in a menu, a footer or the like. Nothing that holds most of the page is one."""
        return any(
            outer.tag in _MARGIN_TAGS
            or (outer.tag == "header" and not any(one.tag in ("main", "article") for one in outer.ancestors()))
            or (2 * outer.text_length < len(self.text) and any(map(_MARGIN_NAME.search, outer.names)))
            for outer in (element, *element.ancestors())
        )

    def _matching(self, name: str) -> list[int]:
        """Return the positions of the elements that a name or tag selects."""
        if "*=" not in name:
            return self._positions[name.lower()]
        if name not in self._by_substring and len(self._by_substring) < _MOST_SUBSTRINGS:
            positions = (self._position_of.get(node.mem_id) for node in self.markup.select(name))
            self._by_substring[name] = [position for position in positions if position is not None]
        return self._by_substring.get(name, [])

    def _own_selector(self, element: IndexedElement) -> str | None:
        """Return a simple selector that matches no other element, if there is one."""
        if element.tag in ("html", "body"):
            return element.tag
        names = [*element.names, element.tag] if element.tag in _LANDMARKS else element.names
        unique = (name for name in names if len(self._matching(name)) == 1)
        return next(unique, None if element.parent else ":root")

    def _selector_within(self, element: IndexedElement) -> str:
        """Name the element within an ancestor in which it is the only one of its kind, or else by its position."""
        assert element.parent is not None
        names = element.names or [element.tag]
        scopes = []
        for outer in element.ancestors():
            name = next((name for name in names if self.count(name, outer) == 1), None)
            if name is None:
                break
            if own := self._own_selector(outer):
                return f"{own} {name}"
            scopes.append((outer, name))
        if scopes:
            return f"{self.selector(scopes[-1][0])} {scopes[-1][1]}"
        is_only = element.nth == 1 and sum(one.tag == element.tag for one in element.parent.children) == 1
        place = "" if is_only else f":nth-of-type({element.nth})"
        return f"{self.selector(element.parent)} > {element.tag}{place}"

    def _add(self, node: LexborNode, parent: IndexedElement | None, nth: int, depth: int) -> IndexedElement:
        tag = node.tag if node.tag and _PLAIN_TAG.fullmatch(node.tag) else _escaped(node.tag or "")
        visible = (parent is None or parent.visible) and not self.markup.conceals(node)
        names = list(dict.fromkeys(lasting_names(node.attributes)))
        element = IndexedElement(node, parent, tag, names, nth, visible, len(self.elements), self._length)
        self.elements.append(element)
        self._position_of[node.mem_id] = element.position
        for name in (tag, *names):
            self._positions[name.lower()].append(element.position)
        tags: Counter[int] = Counter()
        for child in node.iter(include_text=True, skip_empty=True):
            if len(self.elements) >= _MOST_ELEMENTS or depth > _DEEPEST:
                self.is_complete = False
                break
            if child.is_element_node:
                tags[child.tag_id] += 1
                element.children.append(self._add(child, element, tags[child.tag_id], depth + 1))
            elif visible and child.is_text_node:
                self._pieces.append(searchable(child.text_content or ""))
                self._length += len(self._pieces[-1])
        element.end, element.text_end = len(self.elements), self._length
        return element


def _escaped(tag: str) -> str:
    return re.sub(r"[^\w-]", lambda found: f"\\{ord(found[0]):x} ", tag)
