"""What a page's words and buttons say about stock."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborNode

from wakewhen.content.numbers.elements import names_of
from wakewhen.content.product import words
from wakewhen.content.product.cards import Cards
from wakewhen.content.product.nearby import Nearby
from wakewhen.content.text import BREAK, GAP, folded, normalised

_LINE = re.compile(f"[^{BREAK}{GAP} ][^{BREAK}{GAP}]*")
_NAMED_BUY = re.compile(r"add.?to.?(?:cart|bag|basket)|\bbuy(?:\b|_)", re.IGNORECASE)
_NAMED_CHOICE = re.compile(r"\b(?:sizes?|swatch\w*)\b(?! (?:base|small|medium|large|mini|xs|sm|md|lg|xl))")
_STATES = {
    "OutOfStock": words.SOLD_OUT,
    "PreOrder": words.PRE_ORDER,
    "BackOrder": words.BACK_ORDER,
    "InStock": words.IN_STOCK,
}
_NEXT_CELL = re.compile(f"{GAP}[{GAP} ]*([^{BREAK}{GAP}]+)")


def availability_in(line: str) -> str:
    """What a line of text says about stock, by its schema.org name. Empty if nothing."""
    text = folded(line.strip()[:100])
    if quantity := words.QUANTITY.match(text):
        return "OutOfStock" if words.NONE_LEFT.match(quantity["before"] or quantity["after"]) else "InStock"
    return next((state for state, pattern in _STATES.items() if pattern.match(text)), "")


def statement_in(nearby: Nearby, cards: Cards) -> str:
    """The availability in the line about stock that is nearest to the heading.

    "In stock" may be said of a branch or an extra, so it does not count if "Sold out" follows.
    """
    statements = _statements(nearby, cards)
    first, _ = next(statements, ("", None))
    denials = [node for state, node in statements if state == "OutOfStock"] if first == "InStock" else []
    if any(one.tag == "button" for node in denials for one in cards.wrappers(node, 2)):
        return "OutOfStock"
    return "" if denials else first


def _statements(nearby: Nearby, cards: Cards) -> Iterator[tuple[str, LexborNode]]:
    lines = list(_LINE.finditer(nearby.text))
    for line in lines if nearby.is_after else reversed(lines):
        state = availability_in(line[0])
        if state and _is_about_the_product(node := nearby.element_at(line.start()), cards):
            cell = _NEXT_CELL.match(nearby.text, line.end())
            yield "OutOfStock" if cell and words.NONE_LEFT.match(folded(cell[1])) else state, node


def buy_buttons(nearby: Nearby, cards: Cards) -> Iterator[LexborNode]:
    """Yield the buttons to buy, which are known by their caption or, if they have none, by their markup."""
    for control in nearby.controls:
        attributes = control.attrs
        if control.tag == "input" and attributes.get("type") not in ("submit", "button", "image"):
            continue
        if control.tag == "img" and any(one.tag in ("a", "button") for one in cards.wrappers(control, 3)):
            continue
        if caption := _caption(control):
            buys = words.BUY.match(caption)
        else:
            script = link if (link := attributes.get("href") or "").startswith("javascript:") else ""
            hints = (attributes.get(name) or "" for name in ("class", "id", "name", "onclick"))
            buys = _NAMED_BUY.search(" ".join([script, *hints]))
        if buys and not cards.in_card(control):
            yield control


def offers_contact(nearby: Nearby) -> bool:
    return any(words.CONTACT_SELLER.fullmatch(_caption(control)) for control in nearby.controls)


def offers_waiting_list(nearby: Nearby, cards: Cards) -> bool:
    lines = (line for line in _LINE.finditer(nearby.text) if words.WAITING_LIST.match(folded(line[0][:100])))
    return any(_is_about_the_product(nearby.element_at(line.start()), cards) for line in lines)


def is_disabled(control: LexborNode) -> bool:
    """Whether it, or the element around it, is marked so."""
    return any(
        "disabled" in names_of(one).split() or "disabled" in one.attrs or one.attrs.get("aria-disabled") == "true"
        for one in (control, control.parent if control.parent and control.tag != "option" else control)
    )


def _caption(control: LexborNode) -> str:
    image = control.css_first("img[alt]")
    captions = (control.attrs.get(name) for name in ("value", "alt", "aria-label", "title"))
    text = (
        control.text(separator=" ").strip()
        or next(filter(None, captions), "")
        or (image.attrs.get("alt") if image else "")
    )
    return folded(normalised((text or "")[:400]))


def _is_about_the_product(node: LexborNode, cards: Cards) -> bool:
    return not any(map(_is_choice, cards.wrappers(node, 3))) and not cards.in_card(node)


def _is_choice(node: LexborNode) -> bool:
    """Whether it is the control for one size or colour."""
    is_option = node.tag == "label" or node.attrs.get("role") in ("option", "radio")
    return is_option or _NAMED_CHOICE.search(names_of(node)) is not None
