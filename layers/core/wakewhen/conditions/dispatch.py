"""Picks the function that reads a condition: by its op if it has one, and else by its type."""

from collections.abc import Callable

from wakewhen.conditions.absolute.comparisons import compare
from wakewhen.conditions.absolute.presence import selector_exists, text_contains
from wakewhen.conditions.catalogue import MOVE_OPS, ConditionType
from wakewhen.conditions.changes.content import content_changed
from wakewhen.conditions.changes.prices import moved_in_currency
from wakewhen.conditions.changes.records import changed_records
from wakewhen.conditions.changes.values import Past, changed
from wakewhen.conditions.document import Document
from wakewhen.conditions.readings import Reading
from wakewhen.conditions.results import UNKNOWN
from wakewhen.conditions.spec import Condition
from wakewhen.conditions.subjects import subject_of, with_origin


def _new_items(document: Document, condition: Condition, past: Past) -> Reading:
    """Read `new_items`. Its code is imported on first use, since that would take a tenth of a worker's start."""
    from wakewhen.conditions.items.new_items import new_items

    return new_items(document, condition, past)


READERS: dict[ConditionType, Callable[[Document, Condition, Past], Reading]] = {
    "selector_exists": lambda document, condition, _: selector_exists(document, condition),
    "text_contains": lambda document, condition, _: text_contains(document, condition),
    "content_changed": content_changed,
    "new_items": _new_items,
}
"""The readers of the types that have no op. For the others, `subject_of` finds the value that the op tests."""


def reading_of(document: Document, condition: Condition, past: Past) -> Reading:
    if condition.type != "status" and not 200 <= document.page.status < 300:
        return UNKNOWN
    if condition.op is None:
        return READERS[condition.type](document, condition, past)
    subject = subject_of(document, condition)
    if condition.op == "changed":
        reading = changed_records(document, condition, subject, past) if subject.plural else changed(subject, past)
    elif condition.op in MOVE_OPS:
        reading = moved_in_currency(document, condition, subject, past)
    else:
        reading = compare(document, condition, subject, currency=past.mark)
    return with_origin(reading, subject)
