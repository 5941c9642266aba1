"""Reads the first number in a text, however it is grouped. An ambiguous separator is reported, never guessed."""

import re
from decimal import Decimal
from functools import cache
from typing import Literal, NamedTuple

from wakewhen.content.numbers.locales import CURRENCY, decimal_mark
from wakewhen.content.text import BREAK, GAP, cleaned

CENTS = "\x1d"
"""In raw text, it comes before two raised digits."""

_PLAIN_MARKS = str.maketrans(
    {"，": ",", "．": ".", "٬": "'", "،": ",", "⹁": ",", "’": "'", "‘": "'", "´": "'", "ʼ": "'", "`": "'"}
    | {"−": "-", "–": "-", "‐": "-", "‑": "-", "－": "-", "٫": CENTS, GAP: BREAK}
)
_SPACES = re.compile(f"[^\\S{BREAK}{CENTS}]+")
_DIGIT = re.compile(r"\d")
_DIGITS = re.compile(r"(?:\d{1,3}(?:(?: \d\d)*(?: \d{3})+(?!\d))|\d+)(?:[.,']\d+)*")
_GROUPED = re.compile(r"(?:\d{1,3}|\d+(?='))(?:(\D)\d{2,3}(?=\1))*\D\d{3}")
_LONGEST = 100
_NEARBY = 24


class Number(NamedTuple):
    value: Decimal | None
    doubt: Literal["not_a_number", "ambiguous_number", "several_numbers"] | None = None
    currency: str = ""


class _Patterns:
    """Patterns that are compiled on first use, since those that name currencies are slow to compile."""

    def __init__(self) -> None:
        space = f"[ {BREAK}]*"
        self.currency_before = re.compile(f"{CURRENCY}{space}-?{space}$")
        self.currency_after = re.compile(f"[.,]-|{space}{CURRENCY}")
        self.minus = re.compile(f"(?:(?<![\\w-])-(?:{CURRENCY} ?|[A-Z]{{3}} ?|[^\\W\\d]{{1,4}}[./]*)?|{CURRENCY}-)$")
        final = f"(?= ?(?:{CURRENCY})?[ .!*)]*(?:$|/|{BREAK}))"
        self.cents = re.compile(
            f"{space}(?:[.,]|{CURRENCY})?{space}{CENTS}(\\d+)"
            f"|{space}[.,]{space}(\\d\\d){final}"
            f"|{CURRENCY}(\\d\\d)(?![.,]?\\d| ?{CURRENCY})"
            f"| ?{CURRENCY}{space}(\\d\\d)(?=[ .!*)]*(?:$|/|{BREAK}))"
        )
        self.spaced_cents = re.compile(f" (\\d\\d){final}")


_patterns = cache(_Patterns)


def first_number(raw: str, lang: str = "", decimal: str | None = None, is_price: bool = False) -> Number:
    """Read the first number. `decimal` is the user's decimal mark. `is_price` counts as a currency beside it."""
    digit = _DIGIT.search(raw)
    if digit is None:
        return Number(None, "not_a_number")
    start, end = max(digit.start() - 10 * _LONGEST, 0), digit.start() + 10 * _LONGEST
    text = _SPACES.sub(" ", re.sub(r"−\s", "−", cleaned(raw[start:end])).translate(_PLAIN_MARKS))
    found = _DIGITS.search(text)
    if found is None or len(found[0]) > _LONGEST:
        return Number(None, "not_a_number")
    digits, before, after = found[0], text[: found.start()][-_NEARBY:], text[found.end() :]
    if re.search(r"(?<![\w.,)])[.,]$", before) and digits.isdecimal():
        digits, before = f"0.{digits}", before[:-1]

    patterns = _patterns()
    priced_before = patterns.currency_before.search(before) is not None
    cents = _cents(after, priced_before) if digits.isdecimal() or _GROUPED.fullmatch(digits) else None
    if cents:
        number, after = Number(Decimal(f"{_only_digits(digits)}.{cents[cents.lastindex or 0]}")), after[cents.end() :]
    else:
        priced = is_price or priced_before or patterns.currency_after.match(after) is not None
        number = _value(digits, lang, decimal, priced)
    if number.value is None:
        return number
    several = _DIGIT.search(after) or _DIGIT.search(raw, end)
    value = number.value.copy_negate() if patterns.minus.search(before) else number.value
    return Number(value, "several_numbers" if several else None)


def _cents(after: str, priced_before: bool) -> re.Match[str] | None:
    """Find cents that are set apart from the whole number: raised, or after its currency or a space."""
    patterns = _patterns()
    if cents := patterns.cents.match(after):
        # In "$20 $15" the second sign belongs to another price.
        return None if priced_before and cents.lastindex in (3, 4) else cents
    cents = patterns.spaced_cents.match(after)
    return cents if cents and (priced_before or patterns.currency_after.match(after, cents.end())) else None


def _only_digits(digits: str) -> str:
    return re.sub(r"\D", "", digits)


def _value(digits: str, lang: str, decimal: str | None, priced: bool) -> Number:
    marks = re.findall(r"\D", digits)
    if not marks:
        return Number(Decimal(digits))
    mark = marks[-1]
    whole, _, fraction = digits.rpartition(mark)
    if mark not in ".," or marks.count(mark) > 1:
        is_decimal = False
    elif len(marks) > 1 or len(fraction) != 3 or len(whole) > 3 or int(whole) == 0:
        is_decimal = True
    elif decimal:
        is_decimal = mark == decimal
    else:
        evidence = {mark == usual for usual in [decimal_mark(lang)] if usual} | ({False} if priced else set())
        if len(evidence) != 1:
            return Number(None, "ambiguous_number")
        is_decimal = evidence.pop()
    if not is_decimal:
        whole, fraction = digits, "0"
    # Digits that are not grouped as a number are a date, a version or a list.
    if not whole.isdecimal() and not (_GROUPED.fullmatch(whole) and len(set(re.findall(r"\D", whole))) == 1):
        return Number(None, "not_a_number")
    return Number(Decimal(f"{_only_digits(whole)}.{fraction}"))
