"""A page's visible elements and text as plain data, from which the console draws a view to click in."""

import re
from collections.abc import Iterator

from wakewhen.conditions.suggestions.page_index import IndexedElement, PageIndex
from wakewhen.model.limits import KB
from wakewhen.model.replies.suggestions import Outline, OutlineElement
from wakewhen.model.values import encode
from wakewhen.rules.truncate import window

OUTLINE_BYTES = 400 * KB
_TEXT_CHARS = 500
_KEPT = """a article aside b blockquote br button caption code dd del div dl dt em footer h1 h2 h3 h4 h5 h6 header i li
    main nav ol p pre s section small span strong sub sup table tbody td tfoot th thead tr ul"""
_INLINE = "abbr bdi cite data font ins kbd label mark q time u"
_TAGS = {tag: tag for tag in _KEPT.split()} | dict.fromkeys(_INLINE.split(), "span")
"""The tag that the outline uses for each of the page's. Any other becomes a `div`."""
_IN_TEXT = ("a", "b", "button", "code", "del", "em", "i", "s", "small", "span", "strong", "sub", "sup")


def outline(index: PageIndex) -> Outline:
    elements: list[OutlineElement] = []
    size = 0
    for entry in _entries(index, index.root, 0):
        size += len(encode(entry)) + 1
        if size > OUTLINE_BYTES:
            return {"elements": elements, "truncated": True}
        elements.append(entry)
    return {"elements": elements, "truncated": not index.is_complete}


def _entries(index: PageIndex, element: IndexedElement, depth: int) -> Iterator[OutlineElement]:
    tag = _TAGS.get(element.tag, "div")
    if not element.text_length:
        # Even when empty, these affect the layout of the text around them.
        if element.visible and tag in ("br", "td", "th"):
            yield {"depth": depth, "tag": tag}
        return
    only_wraps = tag == "div" and any(
        child.text_length == element.text_length and _TAGS.get(child.tag, "div") == "div" for child in element.children
    )
    if not only_wraps:
        yield {"depth": depth, "tag": tag, "selector": index.selector(element)}
        depth += 1
    children = {child.node.mem_id: child for child in element.children}
    after_inline = False
    for node in element.node.iter(include_text=True):
        if child := children.get(node.mem_id):
            yield from _entries(index, child, depth)
            after_inline = after_inline or (bool(child.text_length) and _TAGS.get(child.tag) in _IN_TEXT)
        elif node.is_text_node and ((text := re.sub(r"\s+", " ", node.text_content or "")).strip() or after_inline):
            yield {"depth": depth, "tag": "#text", "text": window(text, _TEXT_CHARS, 0)}
            after_inline = False
