"""Absolute conditions: those that say something about the page as it is now."""

import operator
from collections.abc import Callable
from decimal import Decimal

from wakewhen.conditions.document import Document
from wakewhen.conditions.readings import Reading
from wakewhen.conditions.results import DETAILS_BYTES, UNKNOWN, absolute, warn_no_match
from wakewhen.conditions.spec import Condition
from wakewhen.conditions.subjects import Subject, numbers_of
from wakewhen.content import regexes
from wakewhen.content.json import jsondata
from wakewhen.content.text import Span, excerpt, find, folded, normalised
from wakewhen.model.values import Json
from wakewhen.rules.truncate import measure, window

ORDER: dict[str | None, Callable[[Decimal, Decimal], bool]] = {
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
}
_TEXT_CHARS = 2000


def selector_exists(document: Document, condition: Condition) -> Reading:
    markup = document.markup
    node = markup.first(condition.selector or "")
    if node is None:
        warn_no_match(document, condition, "The selector")
        return UNKNOWN if document.blank else absolute(condition, False, False)
    if condition.negated:
        return absolute(condition, True, True)
    before, after = markup.surroundings(node)
    words = document.text(before + markup.text(node) + after)
    return absolute(condition, True, True, excerpt(words, len(document.text(before))))


def text_contains(document: Document, condition: Condition) -> Reading:
    text = document.whole_text
    if not text and document.blank:
        return UNKNOWN
    span = find(text, normalised(jsondata.as_text(condition.value)), condition.ignore_case is not False)
    words = excerpt(text, span[0]).replace("\n", " ") if span else ""
    return absolute(condition, span is not None, span is not None, words)


def compare(document: Document, condition: Condition, subject: Subject) -> Reading:
    if not subject.known:
        return UNKNOWN
    if condition.op == "exists":
        exists = bool(subject.values)
        return absolute(condition, exists, exists, subject.excerpt(subject.value, 0) if exists else "")
    if condition.op in ORDER:
        numbers, bound = numbers_of(document, condition, subject), Decimal(str(condition.value))
        values = [jsondata.from_decimal(number) for number in numbers]
        verdicts = [ORDER[condition.op](number, bound) for number in numbers]
    elif condition.type == "selector_text" and subject.values:
        return _compare_text(condition, subject)
    else:
        values = subject.values
        verdicts = [_satisfies(condition, value) for value in values]
    if not values:
        return UNKNOWN
    true = any(verdicts)
    value = [one for one, verdict in zip(values, verdicts, strict=True) if verdict] if subject.plural else values[0]
    if true == condition.negated:
        return absolute(condition, true, value)
    if condition.op == "contains" and isinstance(value, str):
        focus = (find(value, jsondata.as_text(condition.value), bool(condition.ignore_case)) or (0, 0))[0]
        return absolute(condition, true, value, subject.excerpt(value, focus), _part(value, focus))
    return absolute(condition, true, value, subject.excerpt(value, 0))


def _compare_text(condition: Condition, subject: Subject) -> Reading:
    text, wanted = subject.value, jsondata.as_text(condition.value)
    span: Span | None
    if condition.op == "regex":
        span = regexes.search(wanted, text, bool(condition.ignore_case))
    elif condition.op == "contains":
        span = find(text, normalised(wanted), condition.ignore_case is not False)
    else:
        spelled = str if condition.ignore_case is False else folded
        span = (0, len(text)) if spelled(text) == spelled(normalised(wanted)) else None
    true, focus = span is not None, span[0] if span else 0
    words = subject.excerpt(text, focus) if true != condition.negated else ""
    return absolute(condition, true, text, words, _part(text, focus))


def _part(text: str, focus: int) -> str:
    """The text, or if no event has room for it, the part around the match."""
    return text if len(text) < DETAILS_BYTES and measure(text) < DETAILS_BYTES else window(text, _TEXT_CHARS, focus)


def _satisfies(condition: Condition, value: Json) -> bool:
    spelled: Callable[[str], str] = folded if condition.ignore_case else str
    wanted = condition.value
    if condition.op != "contains":
        return jsondata.same(value, wanted, spelled) == (condition.op == "eq")
    if isinstance(value, str):
        return spelled(jsondata.as_text(wanted)) in spelled(value)
    return isinstance(value, list | dict) and any(jsondata.same(member, wanted, spelled) for member in value)
