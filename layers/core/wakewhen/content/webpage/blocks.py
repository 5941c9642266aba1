"""A page's visible elements as a tree, each with measures of the text inside it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from selectolax.lexbor import LexborNode

from wakewhen.content.html import Html
from wakewhen.content.webpage.vocabulary import Hint, hints_in

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_STATE = re.compile(r"[:\[]|(?:^|[-_])(?:has|with|no|without)[-_]")
_ITEMS = ("article", "li", "tr", "figure", "blockquote")
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_FILE = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|od[st]|csv|ics|zip|t?gz|xz|exe|msi|dmg)(?:$|[?#])", re.IGNORECASE)
_LANDMARKS = ("main", "nav", "footer", "aside")
_MOST_BLOCKS = 10_000
"""After this many elements, only landmarks become blocks."""


@dataclass(slots=True, eq=False)
class Block:
    node: LexborNode
    tag: str
    role: str
    names: str
    """Its classes and id, each as lower-case words joined by hyphens: `site-footer` for `SiteFooter`."""
    hints: frozenset[Hint]
    parent: "Block | None"
    in_item: bool
    """Whether it is part of an article, a list item or a row, and so not a part of the site's layout."""
    start: int
    """Where its text starts in the text of the whole page."""
    end: int = 0
    chars: int = 0
    own_chars: int = 0
    """How much of its text is not inside a child."""
    link_chars: int = 0
    button_chars: int = 0
    links: int = 0
    anchor_links: int = 0
    """How many of its links lead to another place on the same page."""
    file_links: int = 0
    """How many of its links lead to a document or a download."""
    children: list["Block"] = field(default_factory=list)

    @property
    def link_share(self) -> float:
        return self.link_chars / self.chars

    def holds(self, other: "Block | None") -> bool:
        """Whether the other's text is all within this block's."""
        return other is not None and self.start <= other.start and other.end <= self.end

    def descendants(self) -> Iterator["Block"]:
        stack = list(self.children)
        while stack:
            yield (block := stack.pop())
            stack += block.children

    def with_ancestors(self) -> Iterator["Block"]:
        block: Block | None = self
        while block is not None:
            yield block
            block = block.parent


def measure(html: Html, body: LexborNode) -> tuple[list[Block], str]:
    """Return the elements that show text, in document order from `body` on, and the text that they point into."""
    block = Block(body, "body", "", "", frozenset(), None, False, 0)
    blocks, parts, length = [block], [], 0
    node = body.first_child
    while True:
        while node is not None:
            if (text := node.text_content) is not None:
                if not text.isspace() and (text := " ".join(text.split())):
                    parts.append(text + " ")
                    length += len(text) + 1
                    block.own_chars += len(text)
            elif (child := node.first_child) is not None and not html.conceals(node):
                if len(blocks) < _MOST_BLOCKS or (node.tag in _LANDMARKS and len(blocks) < 2 * _MOST_BLOCKS):
                    blocks.append(block := _new_block(node, block, length))
                    node = child
                    continue
                parts.append(text := node.text())
                length += len(text)
            node = node.next
        block.end, block.chars = length, length - block.start
        if (parent := block.parent) is None:
            return [block, *(each for each in blocks[1:] if each.chars)], "".join(parts)
        if block.chars:
            if block.names and _id_names_a_topic(block):
                block.names, block.hints = _names_and_hints(block.node.attributes.get("class") or "")
            _add_child(parent, block)
        block, node = parent, block.node.next


def _new_block(node: LexborNode, parent: Block, start: int) -> Block:
    attributes = node.attributes
    names, hints = _names_and_hints(f"{attributes.get('class') or ''} {attributes.get('id') or ''}")
    in_item = parent.in_item or parent.tag in _ITEMS
    return Block(node, node.tag or "", attributes.get("role") or "", names, hints, parent, in_item, start)


@lru_cache(maxsize=4096)
def _names_and_hints(classes_and_id: str) -> tuple[str, frozenset[Hint]]:
    found = list(filter(None, map(_name_and_hints, classes_and_id.split())))
    return " ".join([name for name, _ in found]), frozenset([hint for _, hints in found for hint in hints])


@lru_cache(maxsize=4096)
def _name_and_hints(class_or_id: str) -> tuple[str, list[Hint]] | None:
    """Return None for a name that only gives a state, such as `has-sidebar` or `md:top-header`."""
    if _STATE.search(class_or_id):
        return None
    name = "-".join(_WORD.findall(class_or_id)).lower()
    return name, hints_in(name)


def _id_names_a_topic(block: Block) -> bool:
    """Whether its id is made from a heading, as in `<h2 id=footer-options>`, and so says nothing of the layout."""
    if block.tag in _HEADINGS:
        return True
    if not (block.children and block.children[0].tag in _HEADINGS and block.link_share < 0.4):
        return False
    topic = "-".join(re.findall("[a-z]+", block.children[0].node.text().lower()))
    return topic == _names_and_hints(block.node.id or "")[0]


def _add_child(parent: Block, block: Block) -> None:
    if block.tag == "a":
        target = block.node.attrs.get("href") or ""
        block.link_chars, block.button_chars, block.links = block.chars, 0, 1
        block.anchor_links = int(target.startswith("#") and target[1:2] not in ("", "/", "!"))
        block.file_links = int(_FILE.search(target) is not None)
    elif block.tag in ("button", "select", "label", "summary"):
        block.button_chars = block.chars - block.link_chars
    parent.children.append(block)
    parent.link_chars += block.link_chars
    parent.button_chars += block.button_chars
    parent.links += block.links
    parent.anchor_links += block.anchor_links
    parent.file_links += block.file_links
