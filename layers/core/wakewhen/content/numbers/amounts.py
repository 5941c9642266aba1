"""Amounts of money in text, and the number that a text is about, which may follow a discount or an old price."""

import re
from functools import cache
from typing import NamedTuple

from wakewhen.content.numbers.currencies import currency_of
from wakewhen.content.numbers.locales import CURRENCY
from wakewhen.content.numbers.numbers import CENTS, Number, first_number
from wakewhen.content.text import BREAK, GAP, cleaned

_POWERS = {
    3: r"[kK]| k| ?(?:thousand|Tsd|тыс|千|천)",
    4: r" ?[万萬만]",
    5: r" ?[lL]akhs?",
    6: r"M| ?(?:[mM]illion(?:s|en)?|Mio|mln|mn|млн|百万)",
    7: r" ?[cC]rores?",
    8: r" ?[億亿억]",
    9: r" ?(?:[bB]illion|bn|Mrd|млрд)",
}
# Without a currency, `5m` is metres or minutes and `512B` is bytes.
_POWERS_OF_MONEY = {6: "m", 9: "[bB]"}
_NUMBER = r"\d++(?:[.,'’٬٫]\d++|[ \xa0\u202f]\d{3}(?!\d)){0,12}+"
_DISCOUNT = r"(?i:save|off|discount|sale|rabatt|sparen?|remise|dto|descuento|desconto|sconto|korting|скидка)"
_NOT_THE_PRICE = r"(?i:was|rrp|msrp|uvp|statt|antes|save)"
_MOST_CHARS = 20_000


class Amount(NamedTuple):
    start: int
    end: int
    text: str
    currency: str
    """As it is written."""
    stands_alone: bool
    """False if it is added, taken off or for a unit: `+ $5`, `Save $5`, `$5/kg`."""


class _Patterns:
    """Patterns that are compiled on first use, since those that name currencies are slow to compile."""

    def __init__(self) -> None:
        space = f"[ \xa0\u202f{GAP}]{{0,3}}"
        cents = rf"(?:{space}[.,]?{space}{CENTS}\d\d| ?[.,] ?\d\d(?!\d)|[.,][-–])?"
        # In "Size 42 $89" the sign belongs to the number after it, and in "20 € 15 €" to the one before.
        not_a_prefix = rf"(?:{space}{CENTS}\d\d|\d\d(?![.,]?\d| ?{CURRENCY})|(?!{space}{_NUMBER}(?!{space}{CURRENCY})))"
        # Looking for a digit first saves trying every currency at every word.
        digit_follows = r"(?=\D{0,20}+\d)"
        self.amount = re.compile(
            rf"{digit_follows}(?:({CURRENCY}){space}{_NUMBER}{cents}"
            rf"|(?<![\d.,]){_NUMBER}{cents}{space}({CURRENCY}){not_a_prefix}|(?<![\d.,]){_NUMBER}(?:[.,][-–]|:-))"
        )
        self.adjusts = re.compile(rf"(?:[+−-]|{_DISCOUNT}(?<![sS]ale):?)\s*$")
        percent = r"\d{1,2}(?:[.,]\d+)?\s?%"
        self.badge = re.compile(
            rf"\D{{0,40}}?(?:[-−–]\s?{percent}|{_DISCOUNT}\D{{0,10}}{percent}|{percent}\s*{_DISCOUNT})"
            rf"|\W{{0,40}}{percent}(?=[\s)]*(?:{CURRENCY}|\d))|\W{{0,40}}%\d\d? "
            rf"|\W{{0,40}}{_NOT_THE_PRICE}:?\s*(?:{CURRENCY} ?{_NUMBER}|{_NUMBER} ?{CURRENCY})"
        )
        self.version = re.compile(r"(?<!\w)(?:[vV]\.?|[vV]ersion:? )\d+\.\d")
        self.power, self.power_of_money = (
            {power: re.compile(f"(?:{unit})(?:(?![A-Za-zÀ-ӿ\\d/²³])|(?={CURRENCY}))") for power, unit in powers.items()}
            for powers in (_POWERS, _POWERS_OF_MONEY)
        )


_patterns = cache(_Patterns)


def amounts_in(text: str) -> list[Amount]:
    """Return each number that has a currency beside it, in the first 20,000 characters."""
    patterns = _patterns()
    return [
        Amount(
            *found.span(),
            found[0],
            found[1] or found[2] or "",
            not patterns.adjusts.search(text[max(found.start() - 20, 0) : found.start()])
            and not re.match(rf"\s?(?:/|{_DISCOUNT}\b)", text[found.end() : found.end() + 12]),
        )
        for found in patterns.amount.finditer(text, 0, _MOST_CHARS)
    ]


def intended_number(raw: str, lang: str = "", decimal: str | None = None) -> Number:
    """Read the first number after any discount or old price, with its multiplier and currency. `v3.9` is none."""
    patterns = _patterns()
    text = re.sub(f"[^\\S{BREAK}{GAP}{CENTS}]+", " ", cleaned(raw))
    if (badge := patterns.badge.match(text.lstrip())) and amounts_in(rest := text.lstrip()[badge.end() :]):
        text = rest
    digits = re.search(_NUMBER, text)
    if digits is None:
        return Number(None, "not_a_number")
    start = max(digits.start() - 12, 0)
    if patterns.version.search(text, start, digits.end()):
        return Number(None, "not_a_number")
    number = first_number(text, lang, decimal)
    if number.value is None:
        return number
    amounts = amounts_in(text[start : digits.end() + 20].replace(BREAK, GAP))
    currency = amounts[0].currency if amounts and start + amounts[0].start <= digits.start() else ""
    return multiplied(number, text, digits.end(), bool(currency))._replace(currency=currency_of(currency))


def multiplied(number: Number, text: str, end: int, is_money: bool) -> Number:
    """The number times the word that follows it at `end`, such as the M of `$1.2M`."""
    patterns = _patterns()
    units = [*patterns.power.items(), *(patterns.power_of_money.items() if is_money else ())]
    power = next((power for power, unit in units if unit.match(text, end)), 0)
    return number._replace(value=number.value * 10**power) if power and number.value else number
