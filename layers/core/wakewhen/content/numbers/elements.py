"""Reads from an element's markup which digits are cents, and which price is an old one."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from selectolax.lexbor import LexborNode, SelectolaxError

from wakewhen.content.html import Html
from wakewhen.content.markup import Attributes, Markup
from wakewhen.content.numbers.amounts import amounts_in
from wakewhen.content.numbers.locales import CURRENCY
from wakewhen.content.numbers.numbers import CENTS
from wakewhen.content.text import GAP, normalised

OLD_PRICE = re.compile(
    r"\b(?:(?:price)?(?:old|was|before)(?:price)?|previous|former|compare|original|rrp|msrp|uvp|list ?price"
    r"|streichpreis|ancien|anterior)\b"
)
"""Matches the `names_of` an element that holds an old price."""
USUAL_PRICE = re.compile(r"\b(?:regular|normal|standard)\b")
"""Matches the `names_of` an element whose price is an old one only if there is a newer one."""
_STRUCK = re.compile(r"(?<!no )(?<!not )\b(?:line ?through|strike\w*|striked|struck|crossed|slashed|barre|tachado)\b")
_CENTS = re.compile(r"\b(?:cents?|centavos|centimes|decimals?|fraction(?:al)?|minor|pence|sup|super\w*)\b")
_FOR_SCREEN_READERS = ".screen-reader-text, .sr-only, .visually-hidden"
_MOST_RULES = 50


def names_of(node: LexborNode) -> str:
    """An element's classes and id as lower-case words: `oldPrice` and `old-price` are both "old price"."""
    attributes = node.attributes
    return name_words(attributes.get("class") or "", attributes.get("id") or "")


@lru_cache(maxsize=2048)
def name_words(classes: str, element_id: str) -> str:
    # A class such as `hover:line-through` applies only at times.
    always = " ".join(name for name in f"{classes} {element_id}"[:500].split() if ":" not in name)
    return re.sub(r"[\W_\d]+|(?<=[a-z])(?=[A-Z])", " ", always).lower()


def struck_by_style(markup: Markup) -> set[int]:
    """Return the `mem_id` of each element that a rule in the page's own `<style>` strikes out."""
    selectors = [selector for style in markup.select("style") for selector in _striking_selectors(style.text())]
    struck: set[int] = set()
    for selector in list(dict.fromkeys(selectors))[:_MOST_RULES]:
        with suppress(SelectolaxError):
            struck.update(node.mem_id for node in markup.select(selector))
    return struck


def _striking_selectors(sheet: str) -> Iterator[str]:
    end = 0
    while (found := sheet.find("line-through", end)) >= 0:
        start, end = sheet.rfind("}", 0, found) + 1, sheet.find("}", found)
        end = len(sheet) if end < 0 else end
        head, brace, declarations = sheet[start:end].rpartition("{")
        if brace and "line-through" in declarations:
            yield head.rpartition("{")[2].rpartition("*/")[2].rpartition(";")[2]


def replacement_text(node: LexborNode, attributes: Attributes, struck: set[int]) -> str | None:
    """Return what to read in place of an element that is struck out, holds cents or marks a footnote."""
    if (by_tag := _replacement_by_tag(node, attributes)) is not None:
        return by_tag
    if node.mem_id in struck or _is_named_struck(attributes.get("class") or "", attributes.get("id") or ""):
        return GAP
    child = node.first_child
    own = (child.text_content or "") if child is not None and child.next is None else ""
    return CENTS + own.strip() if own.strip()[:2].isdecimal() and _holds_cents(node, own) else None


@lru_cache(maxsize=2048)
def _is_named_struck(classes: str, element_id: str) -> bool:
    return _STRUCK.search(name_words(classes, element_id)) is not None


def _replacement_by_tag(node: LexborNode, attributes: Attributes) -> str | None:
    if node.tag in ("del", "s", "strike") or "line-through" in (attributes.get("style") or "").lower():
        return GAP
    if node.tag == "sup" and (digits := normalised(node.text())).isdecimal():
        # Any other raised number is a footnote or a power.
        return CENTS + digits if len(digits) == 2 else GAP
    return None


def _holds_cents(node: LexborNode, own: str) -> bool:
    """Whether it is two digits after a whole number, and is named as cents or touches an amount of money."""
    if not re.fullmatch(rf"\s*\d\d\s*(?:{CURRENCY})?\s*", own):
        return False
    before, sibling = "", node.prev
    for _ in range(5):
        if sibling is not None:
            before, sibling = (sibling.text() or "")[-30:] + before, sibling.prev
    if _CENTS.search(names_of(node)):
        return re.search(rf"\d\s*(?:[.,]|{CURRENCY})?\s*$", before) is not None
    after = "" if node.next is None else (node.next.text() or "")[:5]
    return (before + own)[len(before) - 1 : len(before) + 1].isdecimal() and bool(amounts_in(before + own + after))


def number_text(markup: Markup, node: LexborNode, struck: set[int]) -> str:
    """An element's raw text without its old prices, and with its cents marked."""
    parts = [part for part in node.css("*") if part.mem_id != node.mem_id]
    replacements = ((part, replacement_text(part, part.attributes, struck)) for part in parts)
    instead = {part.mem_id: text for part, text in replacements if text is not None}
    old = {part.mem_id: GAP for part in parts if OLD_PRICE.search(names := names_of(part)) or USUAL_PRICE.search(names)}
    newer = _text(markup, node, instead | old)
    has_price = not old or any(amount.stands_alone for amount in amounts_in(newer))
    return newer if has_price else _text(markup, node, instead)


def format_1_number_text(markup: Markup, node: LexborNode) -> str:
    """An element's text as format 1 read numbers from it: tags count, and classes do not."""
    instead = {part.mem_id: text for part in node.css("*") if (text := _replacement_by_tag(part, part.attributes))}
    return _text(markup, node, instead)


def _text(markup: Markup, node: LexborNode, instead: dict[int, str]) -> str:
    if not isinstance(markup, Html):
        return markup.text(node)
    if GAP in instead.values():
        # Shops spell the struck-out price out again for screen readers.
        spoken = instead | dict.fromkeys((part.mem_id for part in node.css(_FOR_SCREEN_READERS)), GAP)
        if re.search(r"\d", text := markup.text_with(node, spoken)):
            return text
    return markup.text_with(node, instead)
