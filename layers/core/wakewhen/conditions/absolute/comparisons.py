"""The ops that compare a value with the condition's own: equality, text searches, numbers and versions."""

import operator
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from wakewhen.conditions.absolute.presence import absent
from wakewhen.conditions.catalogue import ORDER_OPS
from wakewhen.conditions.document import Document
from wakewhen.conditions.readings import Reading
from wakewhen.conditions.results import DETAILS_BYTES, UNKNOWN, absolute
from wakewhen.conditions.spec import Condition
from wakewhen.conditions.subjects import Subject, numbers_of
from wakewhen.content import regexes
from wakewhen.content.json import jsondata
from wakewhen.content.numbers.currencies import may_be_same
from wakewhen.content.text import Span, find, folded, normalised
from wakewhen.content.versions import first_version
from wakewhen.model.values import Json
from wakewhen.rules.truncate import measure, window

_OPERATORS: dict[str | None, Callable[[Any, Any], bool]] = {
    "eq": operator.eq,
    "ne": operator.ne,
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
_TEXT_CHARS = 2000


def compare(document: Document, condition: Condition, subject: Subject, currency: str | None = None) -> Reading:
    """Apply the op to any of the subject's values, or with `every` to all. `currency` is the condition's own."""
    if not subject.known:
        return UNKNOWN
    if condition.op in ORDER_OPS and subject.currency and not may_be_same(subject.currency, currency or ""):
        message = f"The price is now in {subject.currency}, not {currency}. If that lasts, edit the condition's value."
        document.warn("no_match", message, condition)
        return UNKNOWN
    if condition.op == "exists":
        if not subject.values:
            return absent(document, condition)
        return absolute(condition, True, True, subject.excerpt(subject.value, 0))
    if condition.compare_as:
        values, verdicts = _compare_versions(document, condition, subject)
    elif condition.op in ORDER_OPS:
        numbers, bound = numbers_of(document, condition, subject), Decimal(str(condition.value))
        values = [jsondata.from_decimal(number) for number in numbers]
        verdicts = [_OPERATORS[condition.op](number, bound) for number in numbers]
    elif condition.type == "selector_text" and subject.values:
        return _compare_text(condition, subject)
    else:
        values = subject.values
        verdicts = [_satisfies(condition, value) for value in values]

    true = all(verdicts) if condition.every else any(verdicts)
    if not values or (condition.every and true and len(values) < len(subject.values)):
        return UNKNOWN
    passing = [one for one, verdict in zip(values, verdicts, strict=True) if verdict or condition.every]
    value = passing if subject.plural else values[0]
    if true == condition.negated:
        return absolute(condition, true, value)
    if condition.op in ("contains", "regex") and isinstance(value, str):
        focus = (_search(condition, value, bool(condition.ignore_case)) or (0, 0))[0]
        return absolute(condition, true, value, subject.excerpt(value, focus), _part(value, focus))
    return absolute(condition, true, value, subject.excerpt(value if passing else subject.value, 0))


def _compare_versions(document: Document, condition: Condition, subject: Subject) -> tuple[list[Json], list[bool]]:
    """Return the values that are versions, and whether each satisfies the op."""
    bound, values, verdicts = first_version(condition.value), [], []
    for value in subject.values:
        if version := first_version(_scalar_text(value)):
            values.append(value)
            verdicts.append(_OPERATORS[condition.test](version, bound))
        else:
            document.warn("not_a_number", "The value is not a version, so the comparison is unknown.", condition)
    return values, verdicts


def _compare_text(condition: Condition, subject: Subject) -> Reading:
    text, ignore_case = subject.value, condition.ignore_case is not False
    focus = 0
    if condition.op in ("contains", "regex"):
        span = _search(condition, text, ignore_case if condition.op == "contains" else bool(condition.ignore_case))
        true, focus = span is not None, span[0] if span else 0
    else:
        normalise = folded if ignore_case else str
        true = (normalise(text) == normalise(normalised(condition.value))) == (condition.test == "eq")
    words = subject.excerpt(text, focus) if true != condition.negated else ""
    return absolute(condition, true, text, words, _part(text, focus))


def _search(condition: Condition, text: str, ignore_case: bool) -> Span | None:
    wanted = jsondata.as_text(condition.value)
    if condition.op == "regex":
        return regexes.search(wanted, text, ignore_case)
    return find(text, normalised(wanted), ignore_case)


def _part(text: str, focus: int) -> str:
    """Return the text, or the part around the match if no event has room for all of it."""
    return text if len(text) < DETAILS_BYTES and measure(text) < DETAILS_BYTES else window(text, _TEXT_CHARS, focus)


def _satisfies(condition: Condition, value: Json) -> bool:
    def normalise(text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        return folded(text) if condition.ignore_case else text

    wanted = condition.value
    if condition.op == "regex":
        text = regexes.comparable(_scalar_text(value))
        return (isinstance(value, str) or bool(text)) and bool(_search(condition, text, bool(condition.ignore_case)))
    if condition.op != "contains":
        return jsondata.same(value, wanted, normalise) == (condition.test == "eq")
    if isinstance(value, str):
        return normalise(jsondata.as_text(wanted)) in normalise(value)
    return isinstance(value, list | dict) and any(jsondata.same(member, wanted, normalise) for member in value)


def _scalar_text(value: Json) -> str:
    """A string or a number as text. Other values have none."""
    return jsondata.as_text(value) if type(value) in (str, int, float) else ""
