"""Shows more of what a condition found: the other values that its selector matches, or a list's latest items."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from itertools import islice

from wakewhen.conditions.document import Document
from wakewhen.conditions.items.filters import passes
from wakewhen.conditions.items.item import ListItem
from wakewhen.conditions.items.lists import items_of
from wakewhen.conditions.spec import Condition
from wakewhen.conditions.suggestions.proposals import brief
from wakewhen.model.limits import URL_CHARS
from wakewhen.model.replies.suggestions import ConditionSample, ItemPreview

_MOST_SHOWN = 10
_MOST_OLDER_SHOWN = 5
_MOST_READ = 200


def sample(document: Document, condition: Condition) -> ConditionSample:
    if condition.type == "new_items":
        items = _latest_first(items_of(document, condition) or [])
        older = (item for item in items[_MOST_SHOWN:_MOST_READ] if passes(condition, item))
        filtered = condition.contains or condition.regex
        listed = [*items[:_MOST_SHOWN], *islice(older, _MOST_OLDER_SHOWN if filtered else 0)]
        return {"items": [_preview(condition, item) for item in listed]} if listed else {}
    values = _values(document, condition) if condition.type == "selector_text" else []
    return {"values": values[:_MOST_SHOWN]} if len(values) > 1 else {}


def _values(document: Document, condition: Condition) -> list[str]:
    markup, attribute = document.markup, condition.attribute
    nodes = markup.select(condition.selector or "")[:_MOST_READ]
    found = [markup.attribute(node, attribute) if attribute else markup.text(node) for node in nodes]
    return list(dict.fromkeys(brief(document.text(raw)) for raw in found if raw is not None))


def _preview(condition: Condition, item: ListItem) -> ItemPreview:
    return {"text": brief(item.title()), "url": item.link and item.link[:URL_CHARS], "kept": passes(condition, item)}


def _latest_first(items: Sequence[ListItem]) -> Sequence[ListItem]:
    """Reverse a list whose dates show that it grows at the end."""
    first, last = (_time(items[0]), _time(items[-1])) if items else (None, None)
    return items[::-1] if first and last and first < last else items


def _time(item: ListItem) -> datetime | None:
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        with suppress(ValueError, OverflowError):
            return parse(item.date() or "").replace(tzinfo=None)
    return None
