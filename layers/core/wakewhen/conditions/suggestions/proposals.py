"""A condition that might be suggested, and how it is tried on the page."""

from typing import NamedTuple

import msgspec

from wakewhen.conditions.changes.content import content_changed
from wakewhen.conditions.changes.values import Past
from wakewhen.conditions.document import Document
from wakewhen.conditions.items.lists import items_of
from wakewhen.conditions.results import shown
from wakewhen.conditions.spec import Condition
from wakewhen.conditions.subjects import subject_of
from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import KB, MB
from wakewhen.model.replies.suggestions import Suggestion
from wakewhen.model.values import Json
from wakewhen.rules.truncate import window

LARGE_BYTES = MB
"""Reading all of a larger reply just for a suggestion could use up the check's time."""
_LONGEST_EXPRESSION = 500


class Proposal(NamedTuple):
    description: str
    condition: Condition
    url: str | None = None
    """Set if the condition is for another address, where it cannot be tried."""


def brief(text: str, chars: int = 200) -> str:
    return window(text, chars, 0)


def tried(document: Document, proposal: Proposal) -> Suggestion | None:
    """Return the suggestion, with the value that its condition reads now, or None if it reads nothing."""
    description, condition, url = proposal
    if any(len(part or "") > _LONGEST_EXPRESSION for part in (condition.selector, condition.path, condition.variant)):
        return None
    try:
        value = url or _value(document, condition)
    except CheckFailed:
        return None
    if value is None:
        return None
    suggestion: Suggestion = {"description": description, "condition": msgspec.to_builtins(condition), "value": value}
    if url:
        suggestion["url"] = url
    return suggestion


def _value(document: Document, condition: Condition) -> Json:
    if condition.type == "new_items":
        items = items_of(document, condition)
        return None if items is None else len(items)
    if condition.type == "content_changed" and len(document.page.body) > LARGE_BYTES:
        return brief(document.text(_quick_summary(document)))
    if condition.type == "content_changed":
        value = content_changed(document, condition, Past(None, bytes)).value
    else:
        subject = subject_of(document, condition)
        value = subject.value if subject.values else None
    return brief(value) if isinstance(value, str) else shown(value)


def _quick_summary(document: Document) -> str:
    """Describe a large reply without reading all of it."""
    if document.kind in ("pdf", "binary"):
        return f"A file of {len(document.page.body):,} bytes"
    if document.kind != "html":
        return document.data[:KB].decode(errors="ignore")
    title = document.markup.first("title")
    return "" if title is None else title.text()
