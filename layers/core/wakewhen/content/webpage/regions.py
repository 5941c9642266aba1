"""Tells a page's own content from its navigation, footer, sidebars and consent notices. In doubt, text is content."""

import re
from collections import Counter
from itertools import takewhile
from typing import TypeAlias

from wakewhen.content.html import PLACEHOLDER, Html
from wakewhen.content.webpage import vocabulary as words
from wakewhen.content.webpage.blocks import Block, measure
from wakewhen.model.replies.checks import LeftOutReason

Region: TypeAlias = tuple[str, LeftOutReason | None]
"""Some raw text, and the reason why it is not content, or None if it is."""

_MENU_LINK_CHARS = 30
"""Links that are longer on average are headlines or titles."""
_SENTENCE_CHARS = 12
"""With this much text of its own, an element is a sentence, and its links are part of it."""
_LABEL_CHARS = 60
_NOTICE_CHARS = 600
_NEIGHBOURS = 20
_INLINE = ("a", "span", "b", "strong", "em", "i", "small", "button")


def regions_of(html: Html) -> list[Region]:
    """Split all of the page's text, in order, into content and the parts that are left out."""
    if html.body is None:
        return []
    left_out = _Layout(*measure(html, html.body)).not_content()
    text = html.text_with(html.body, {block.node.mem_id: PLACEHOLDER for block, _ in left_out})
    first, *rest = text.split(PLACEHOLDER)
    regions: list[Region] = [(first, None)]
    for (block, reason), after in zip(left_out, rest, strict=True):
        regions += [(html.text(block.node), reason), (after, None)]
    return regions


class _Layout:
    def __init__(self, blocks: list[Block], text: str) -> None:
        self._body, self._text = blocks[0], text
        mains = [block for block in blocks if "main" in (block.tag, block.role)]
        self._main = self._if_substantial(max(mains, key=lambda block: block.chars, default=None))
        headings = [block for block in blocks if block.tag == "h1"]
        self._heading_chars = sum(block.chars for block in headings)
        self._title = next(filter(self._main.holds if self._main else _could_be_the_title, headings), None)
        self._count_alike = Counter((block.tag, block.names) for block in blocks)
        self._first_heading = next(filter(_could_be_the_title, headings), None)
        # Alerts and calls to action are content wherever they are.
        self._kept = {block for block in blocks if _is_alert(block) or self._is_call_to_action(block)}
        self._around_kept = {around for block in self._kept for around in block.with_ancestors()}

    def not_content(self) -> list[tuple[Block, LeftOutReason]]:
        """The outermost blocks that are not content, in document order."""
        found: list[tuple[Block, LeftOutReason]] = []
        stack: list[tuple[Block, LeftOutReason | None, bool]] = [(self._body, None, False)]
        while stack:
            block, reason, in_header = stack.pop()
            if block is not self._body and not block.holds(self._main) and not block.holds(self._title):
                if self._is_consent_notice(block):
                    found.append((block, "consent"))
                    continue
                if block in self._kept:
                    continue
                reason = reason or self._reason(block, in_header)
                if reason and block not in self._around_kept:
                    found.append((block, reason))
                    continue
            in_header = in_header or self._is_site_header(block)
            sentence = block.own_chars >= _SENTENCE_CHARS
            children = [child for child in block.children if not (sentence and child.tag in _INLINE)]
            stack += [(child, reason, in_header) for child in reversed(children)]
        if self._body.chars - sum(block.chars for block, _ in found) <= self._heading_chars:
            # Nothing but a heading is left, so what follows it is what the page is for.
            return [
                (block, reason)
                for block, reason in found
                if reason == "consent" or self._before_title(block) or (reason == "footer" and self._title)
            ]
        return found

    def _if_substantial(self, main: Block | None) -> Block | None:
        """Return the `main` element, unless it has too small a share of the text to be the page's content."""
        if main is None:
            return None
        prose_outside = self._body.chars - self._body.link_chars - (main.chars - main.link_chars)
        return main if 8 * main.chars >= prose_outside else None

    def _is_call_to_action(self, block: Block) -> bool:
        """Whether it is a button such as "Get tickets" in the banner that a page opens with."""
        is_button = block.tag == "button" or (block.tag == "a" and "button" in block.hints)
        if not is_button or self._in_main(block) or any(each.tag == "nav" for each in block.with_ancestors()):
            return False
        heading = self._first_heading
        below_heading = heading is not None and heading.end <= block.start and self._before_content(block)
        return below_heading or any("hero" in each.hints for each in block.with_ancestors())

    def _reason(self, block: Block, in_header: bool) -> LeftOutReason | None:
        if self._is_footer(block):
            return "footer"
        if self._is_navigation(block, in_header):
            return "navigation"
        return "sidebar" if self._is_sidebar(block) else None

    def _says(self, block: Block, pattern: re.Pattern[str]) -> bool:
        return pattern.search(self._text, block.start, block.end) is not None

    def _in_main(self, block: Block) -> bool:
        return self._main is not None and self._main.holds(block)

    def _outside_main(self, block: Block) -> bool:
        return self._main is not None and not self._main.holds(block)

    def _before_title(self, block: Block) -> bool:
        return self._title is not None and block.end <= self._title.start

    def _before_content(self, block: Block) -> bool:
        return block.end <= self._main.start if self._main else self._before_title(block)

    def _is_most_of_content(self, block: Block) -> bool:
        if self._outside_main(block) or self._before_title(block):
            return False
        start = self._title.start if self._title else (self._main or self._body).start
        return 2 * block.chars > (self._main or self._body).end - start

    def _is_site_header(self, block: Block) -> bool:
        if block.role == "banner":
            return not block.holds(self._title)
        if self._in_main(block) or block.in_item or block.holds(self._main) or block.holds(self._title):
            return False
        if block.tag == "header":
            return self._count_alike[block.tag, block.names] == 1 or block.start == 0
        return (self._before_title(block) or self._outside_main(block)) and "header" in block.hints

    def _is_consent_notice(self, block: Block) -> bool:
        """Whether it asks for consent, or is named as such a notice. A policy or a recipe for cookies is content."""
        if "consent_notice" in block.hints:
            return self._says(block, words.ABOUT_COOKIES) and not self._is_most_of_main(block)
        if block.role in ("dialog", "alertdialog") or block.tag == "dialog" or "consent" in block.hints:
            tells = self._outside_main(block) and block.chars < _NOTICE_CHARS and self._says(block, words.USES_COOKIES)
            asks = self._says(block, words.ABOUT_COOKIES) and self._has_accept_button(block)
            return tells or (asks and not self._is_most_of_main(block))
        if block.chars >= 2 * _NOTICE_CHARS or self._in_main(block) or block.tag != "div" or len(block.children) > 4:
            return False
        # A notice with no telling class or id mentions cookies at its start, and has a button.
        opening = self._text[block.start : min(block.start + _LABEL_CHARS, block.end)]
        if not words.ABOUT_COOKIES.search(opening) or self._says(block, words.OFFER):
            return False
        at_edge = block.parent is self._body and (block.start == 0 or block.end == self._body.end)
        return self._has_accept_button(block) or bool(at_edge and block.button_chars and block.links)

    def _is_most_of_main(self, block: Block) -> bool:
        return self._in_main(block) and block.chars > _NOTICE_CHARS and self._is_most_of_content(block)

    def _has_accept_button(self, block: Block) -> bool:
        controls = (each for each in block.descendants() if each.tag in ("a", "button") or each.role == "button")
        return any(each.chars < _MENU_LINK_CHARS and self._says(each, words.ACCEPT) for each in controls)

    def _is_footer(self, block: Block) -> bool:
        if block.role == "contentinfo":
            return True
        if block.tag == "tfoot":
            return False
        if not (block.tag == "footer" or "footer" in block.hints):
            return self._is_small_print(block)
        if self._outside_main(block):
            return "item" not in block.hints or self._says(block, words.SMALL_PRINT)
        if self._count_alike[block.tag, block.names] > 1 or self._before_title(block):
            return self._says(block, words.COPYRIGHT)
        if self._in_main(block) or block.in_item or "item" in block.hints or self._says(block, words.OFFER):
            return block.link_share > 0.3 and self._says(block, words.SMALL_PRINT)
        return True

    def _is_small_print(self, block: Block) -> bool:
        """Whether it is a footer that is not marked as one: short links at the end, with legal words among them."""
        if block.links < 3 or block.link_share < 0.5 or block.link_chars > _MENU_LINK_CHARS * block.links:
            return False
        if block.in_item or self._in_main(block) or self._body.end - block.end > _NOTICE_CHARS:
            return False
        if 4 * block.chars < self._body.chars - self._body.link_chars and self._says(block, words.COPYRIGHT):
            return True
        # On a page of links, the content and the footer can be two parts of one block.
        parts = [child for child in block.children if child.tag not in (*_INLINE, "li")] or [block]
        is_last = block.end == self._body.end and not self._is_most_of_content(block)
        return is_last and all(self._says(part, words.SMALL_PRINT) for part in parts)

    def _is_navigation(self, block: Block, in_header: bool) -> bool:
        landmark = block.tag == "nav" or block.role in ("navigation", "menubar", "search", "doc-toc")
        # The margin is all that lies around the content.
        in_margin = in_header or self._outside_main(block) or (self._main is None and self._before_title(block))
        is_contents_list = block.anchor_links >= 3 and block.anchor_links == block.links and block.link_share > 0.8
        if is_contents_list and self._says(block, words.WORD) and not self._is_most_of_content(block):
            return True
        if not in_margin and "tabs" in block.hints and self._says(block, words.COUNT):
            return False
        if landmark:
            leads_page = self._title is None and not self._in_main(block)
            return in_margin or leads_page or not (self._is_most_of_content(block) or self._says(block, words.OFFER))
        if in_header:
            controls = (block.link_chars + block.button_chars) / block.chars
            is_list = block.tag in ("ul", "ol") and controls > 0.5
            if is_list or (controls > 0.95 and (block.links > 1 or block.chars < _MENU_LINK_CHARS)):
                return True
        is_control = block.tag in ("button", "select") or (block.tag == "a" and block.anchor_links)
        if is_control and in_margin and self._before_content(block) and not self._says(block, words.OFFER):
            return True
        named = "navigation" in block.hints or (in_margin and "menu" in block.hints)
        if not block.links or block.link_share < 0.6:
            is_label = in_margin and (named or block.role == "tooltip") and block.chars < _LABEL_CHARS
            return bool(is_label) and not self._says(block, words.OFFER)
        if named and in_margin:
            return True
        if named:
            found = not self._is_most_of_content(block)
        elif in_margin and (block.link_share > 0.95 or block.tag in ("ul", "ol")):
            enough = (block.links >= 3 or self._outside_main(block)) and not self._continues_main(block)
            found = enough and block.link_chars <= _MENU_LINK_CHARS * block.links
        else:
            # The menu that a page starts with.
            found = block.start == 0 and "menu" in block.hints and not self._is_most_of_content(block)
        return found and not self._says(block, words.OFFER)

    def _continues_main(self, block: Block) -> bool:
        """Whether it is in a section or a table after `main`, which some pages close early."""
        if self._main is None or block.start < self._main.end:
            return False
        around = takewhile(lambda each: not each.holds(self._main), block.with_ancestors())
        return any(each.tag in ("main", "section", "table") for each in around)

    def _is_sidebar(self, block: Block) -> bool:
        if "facts" in block.hints and block.link_share < 0.6:
            return False
        if "promotion" in block.hints and block.chars < _NOTICE_CHARS:
            return self._outside_main(block) or not self._is_most_of_content(block)
        if "teasers" in block.hints and block.links >= 2 and not self._is_most_of_content(block):
            return self._title is not None and not self._before_title(block)
        if not (block.tag == "aside" or block.role == "complementary" or "sidebar" in block.hints):
            return False
        if self._is_most_of_content(block) and block.tag != "aside":
            return False
        if self._says(block, words.OFFER) and block.link_share < 0.6:
            # Shops and events put the price and the button beside the description.
            return False
        if block.file_links and not self._outside_main(block):
            return False
        is_only_links = block.link_share > 0.6 and block.chars - block.link_chars < _LABEL_CHARS
        return is_only_links or not (self._in_main(block) or block.in_item or _is_note(block))


def _could_be_the_title(heading: Block) -> bool:
    """Whether an `h1` is not the site's logo."""
    return not heading.links and all(each.tag not in ("a", "nav", "footer") for each in heading.with_ancestors())


def _is_note(aside: Block) -> bool:
    """Whether it is a remark among the paragraphs of a text."""
    beside = aside.parent.children[:_NEIGHBOURS] if aside.parent else []
    return aside.tag == "aside" and aside.link_share < 0.3 and any(each.tag == "p" for each in beside)


def _is_alert(block: Block) -> bool:
    if not block.chars:
        return False
    if block.role in ("alert", "status"):
        return True
    is_link = block.link_share > 0.9 and block.link_chars <= _MENU_LINK_CHARS * block.links
    return block.chars < _NOTICE_CHARS and "alert" in block.hints and not is_link
