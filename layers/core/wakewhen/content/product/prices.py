"""The amounts near a product's heading that could be its price, and which of them is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from wakewhen.content.numbers.amounts import Amount, amounts_in, multiplied
from wakewhen.content.numbers.currencies import currency_of, may_be_same
from wakewhen.content.numbers.elements import OLD_PRICE, USUAL_PRICE, names_of
from wakewhen.content.numbers.numbers import Number, first_number
from wakewhen.content.product import words
from wakewhen.content.product.cards import Cards
from wakewhen.content.product.nearby import Nearby
from wakewhen.content.text import BREAK, folded, normalised

_MOST_AMOUNTS = 30
_NAMED_PRICE = re.compile(r"pric(?:e|ing)|preis|prix|precio|preco|prezzo|prijs|\b(?:pris|cena|amount|money|cost)\b")
_NAMED_SALE = re.compile(r"\b(?:sale|special|final|current|now|our|deal|discounted|reduced)\b")
_NAMED_OTHER = re.compile(
    r"\b(?:shipping|delivery|savings?|save|unit|per|instal+ments?|monthly|financ\w+|used|subscription|coupon|subtotal)\b"
)
_CURRENCIES_THAT_ARE_WORDS = ("ALL", "TOP", "CUP", "PEN", "TRY", "won", "pound", "pounds")


class Candidate(NamedTuple):
    number: Number
    start: int
    end: int
    is_named: bool
    """Whether a label or a class calls it a price."""
    is_set_apart: bool
    """Whether it is on display, and not part of a sentence."""
    is_final: bool
    """Whether it is marked as the price now, so that no lower one next to it replaces it."""
    has_other_label: bool
    """Whether words come before it that do not call it the price, as in "Gift wrap $19"."""
    is_qualified: bool
    """Whether brackets or the words after it limit it, as in "$79 with code LAMP10"."""
    is_net: bool
    """Whether it is said to be without tax."""
    is_gross: bool
    """Whether it is said to include tax."""


def candidates_in(nearby: Nearby, cards: Cards, lang: str, decimal: str | None) -> Iterator[Candidate]:
    """Yield the amounts, less old prices, savings, shipping, instalments, unit prices and those of other products."""
    text, previous_end = nearby.text, 0
    for amount in amounts_in(text)[:_MOST_AMOUNTS]:
        line_start, line_end = text.rfind(BREAK, 0, amount.start) + 1, (text + BREAK).find(BREAK, amount.end)
        label = folded(normalised(text[max(line_start, previous_end) : amount.start])).rpartition("%")[2][-40:]
        if previous_end <= line_start and not label:
            label = _label_above(text[:line_start])
        previous_end, after = amount.end, folded(normalised(text[amount.end : line_end][:40]))
        node = nearby.element_at(amount.end - 1)
        names = [names_of(one) for one in cards.wrappers(node, 4)]
        own_names, is_labelled = " ".join(names[:2]), words.PRICE.search(label) is not None
        is_named = is_labelled or any(map(_NAMED_PRICE.search, names))
        is_sale = any(map(_NAMED_SALE.search, names[:1])) or words.SALE_PRICE.search(label) is not None
        if (
            _is_other_amount(amount, label, after, is_named)
            or (not is_sale and (_NAMED_OTHER.search(own_names) or OLD_PRICE.search(own_names)))
            or cards.links_away(node)
            or cards.in_card(node)
        ):
            continue
        number = first_number(amount.text, lang, decimal, is_price=True)._replace(currency=currency_of(amount.currency))
        if amount.text[-1].isdecimal():
            number = multiplied(number, text, amount.end, is_money=True)
        is_bare = words.BEFORE_BARE_PRICE.fullmatch(label) is not None and line_end - amount.end < 60
        is_usual = USUAL_PRICE.search(own_names) or words.USUAL_PRICE.search(label)
        if number.value != 0:
            is_set_apart = is_bare or (is_named and len(label) < 30) or (is_sale and len(label) < 12)
            is_set_apart = is_set_apart or words.BUY.match(label) is not None
            is_final = is_sale or (is_labelled and not is_usual)
            yield Candidate(
                number,
                amount.start,
                amount.end,
                is_named,
                is_set_apart,
                is_final,
                has_other_label=not (words.BEFORE_BARE_PRICE.fullmatch(label) or is_labelled or is_sale),
                is_qualified=label.endswith(("(", "（")) or not words.AFTER_PLAIN_PRICE.match(after),
                is_net=words.WITHOUT_TAX.match(after) is not None,
                is_gross=words.WITH_TAX.match(after) is not None,
            )


def best_of(candidates: list[Candidate]) -> Candidate | None:
    """Return the first that is set apart, unless the next one replaces it."""
    plausible = [one for one in candidates if one.is_set_apart][:2]
    return plausible[1] if len(plausible) == 2 and _is_replaced(*plausible) else next(iter(plausible), None)


def is_old_beside(other: Candidate, price: Candidate) -> bool:
    """Whether it is another amount before a sale price, or a higher one right after the price."""
    if not (other.number.value and price.number.value) or other.number.value == price.number.value:
        return False
    if other.start < price.start:
        return price.is_final
    is_right_after = other.start - price.end < 20 and not (price.is_qualified or other.is_final or other.is_gross)
    return is_right_after and other.number.value > price.number.value


def _is_replaced(first: Candidate, second: Candidate) -> bool:
    """Whether the second is the same price after a discount, or with tax."""
    if not (first.number.value and second.number.value and may_be_same(first.number.currency, second.number.currency)):
        return False
    ratio, gap = float(second.number.value / first.number.value), second.start - first.end
    if first.is_net != second.is_net:
        return first.is_net and gap < 40 and 1 < ratio < 1.3
    if first.is_final:
        return False
    if second.is_final:
        return gap < 40 and 0.1 < ratio < 1
    return gap < 8 and 1 / 3 < ratio < 1 and not second.is_qualified


def _label_above(text: str) -> str:
    """The last line, if it is only a label for what comes next."""
    line = folded(normalised(text.rstrip()[-60:].rpartition(BREAK)[2]))
    labels = (words.PRICE, words.OTHER_AMOUNT, words.SALE_PRICE)
    is_label = line.endswith((":", "：", " price")) or any(label.fullmatch(line) for label in labels)
    return line if is_label and len(line) < 30 else ""


def _is_other_amount(amount: Amount, label: str, after: str, is_named: bool) -> bool:
    if amount.currency in _CURRENCIES_THAT_ARE_WORDS and not is_named:
        return True
    return bool(
        (words.OTHER_AMOUNT.search(label) and not words.BUY.match(label)) or words.OTHER_AMOUNT_AFTER.match(after)
    )
