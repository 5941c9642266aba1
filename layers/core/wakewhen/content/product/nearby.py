"""The text that a shopper sees just before and after a product's heading, with the element behind each part."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from selectolax.lexbor import LexborNode

from wakewhen.content.markup import Attributes, Markup, ancestors
from wakewhen.content.numbers.elements import name_words, replacement_text
from wakewhen.content.numbers.numbers import CENTS
from wakewhen.content.product import words
from wakewhen.content.text import BREAK, GAP, cleaned, folded

_INLINE = {"a", "abbr", "b", "bdi", "data", "em", "font", "i", "img", "ins", "small", "span", "strong", "sup", "u"}
_CELLS = ("td", "th", "button", "input", "label")
_HEADINGS = ("h2", "h3", "h4", "h5")
_UNRELATED_TAGS = ("nav", "footer", "select", "svg", "textarea")
_UNRELATED_NAME = re.compile(
    r"\b(?:related|recommend\w*|up ?sells?|cross ?sells?|similar|recently|sponsored|mini ?cart|cart drawer|breadcrumbs?"
    r"|cookies?|newsletter|comments|announcement|modal|tooltip|popover)\b"
)
_CONTROLS = ("a", "button", "input", "img")
_HIDING = {"hidden", "hide", "d-none", "is-hidden", "ng-hide"}
"""Classes that common style sheets hide."""
_SHOWN_ON_SOME_SCREENS = re.compile(r"[:-](?:block|flex|inline|grid|table)")
_SPACES = re.compile(r"\s+")
# A price may have its sign or its cents in a block of their own.
_BREAK_IN_PRICE = re.compile(
    rf"(?<={BREAK}[$€£¥]){BREAK}(?=\d)|(?<=\d[.,]){BREAK}(?=\d\d\b)"
    rf"|(?<=\d){BREAK}(?=[$€£] ?{BREAK}|[.,]\d\d\b|{CENTS})"
)
_MOST_ELEMENTS, _LONGEST_TEXT = 3000, 5000


class Nearby:
    """One side of the heading, in reading order. Menus, other products and struck-out prices are left out."""

    def __init__(self, markup: Markup, heading: LexborNode | None, distance: int, struck: set[int]) -> None:
        """Read whole lines for `distance` characters, backwards if negative. With no heading, start at the top."""
        self._markup, self._struck, self.is_after, chars = markup, struck, distance > 0, abs(distance)
        self.controls: list[LexborNode] = []
        """Its buttons, links and images."""
        pieces = []
        for piece in self._walk(heading) if heading or self.is_after else ():
            pieces.append(piece)
            chars -= len(piece[0].strip())
            if chars < 0 and piece[0] == BREAK:
                break
        texts, self._nodes = [""], [markup.root]
        for text, node in pieces if self.is_after else reversed(pieces):
            if not text or (text in (" ", GAP, BREAK) and texts[-1][-1:] in (BREAK, text)):
                continue
            # Digits in two elements are two numbers.
            texts.append(GAP + text if text.lstrip(" ")[:1].isdecimal() and texts[-1][-1:].isdecimal() else text)
            self._nodes.append(node)
        self.text = _BREAK_IN_PRICE.sub(" ", "".join(texts))
        self._ends = list(accumulate(map(len, texts)))

    def element_at(self, position: int) -> LexborNode:
        node = self._nodes[bisect_right(self._ends, position)]
        return node.parent or node if node.is_text_node else node

    def _walk(self, heading: LexborNode | None) -> Iterator[tuple[str, LexborNode]]:
        """Yield each piece of text with its node, moving away from the heading."""
        heading = heading or self._markup.first("head") or self._markup.root
        around = [heading, *(outer for outer in ancestors(heading) if outer.tag not in ("body", "html"))]
        # Each entry is the node to go on from after an element, and the text that ends that element.
        stack = [(outer.next if self.is_after else outer.prev, BREAK) for outer in reversed(around)]
        if self.is_after and heading.css_first("[class*=price i], [itemprop=price]") is not None:
            stack.append((heading.first_child, ""))
        node, budget = None, _MOST_ELEMENTS
        while budget and (node is not None or stack):
            if node is None:
                node, edge = stack.pop()
                if edge:
                    yield edge, heading
                continue
            following = node.next if self.is_after else node.prev
            if (text := node.text_content) is not None:
                yield " " if text.isspace() else _SPACES.sub(" ", cleaned(text[:_LONGEST_TEXT])), node
            elif node.is_element_node and not self._markup.conceals(node):
                budget -= 1
                tag, attributes = node.tag or "", node.attributes
                edge = "" if tag in _INLINE else GAP if tag in _CELLS else BREAK
                if (instead := replacement_text(node, attributes, self._struck)) is not None:
                    yield instead, node
                elif self.is_after and tag in _HEADINGS and words.OTHER_PRODUCTS.search(folded(node.text()[:100])):
                    following = None
                elif self._is_unrelated(tag, attributes):
                    yield edge, node
                else:
                    if _is_control(node, tag, attributes):
                        self.controls.append(node)
                    if edge:
                        yield edge, node
                    stack.append((following, edge))
                    following = node.first_child if self.is_after else node.last_child
            node = following

    def _is_unrelated(self, tag: str, attributes: Attributes) -> bool:
        """Whether an element is not part of what the page says about its product."""
        if tag in _UNRELATED_TAGS or (tag == "header" and not self.is_after):
            return True
        return _is_named_unrelated(attributes.get("class") or "", attributes.get("id") or "")


@lru_cache(maxsize=2048)
def _is_named_unrelated(classes: str, element_id: str) -> bool:
    is_hidden = not _HIDING.isdisjoint(classes.split()) and not _SHOWN_ON_SOME_SCREENS.search(classes)
    return is_hidden or _UNRELATED_NAME.search(name_words(classes, element_id)) is not None


def _is_control(node: LexborNode, tag: str, attributes: Attributes) -> bool:
    if tag in _CONTROLS or attributes.get("role") == "button":
        return True
    looks_like_one = tag.endswith("-button") or "btn" in (attributes.get("class") or "").split()
    return looks_like_one and node.css_first("a, button, input") is None
