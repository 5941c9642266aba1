"""An event's one-line summary, such as `Arc lamp: price 129 → 89`."""

from collections.abc import Sequence

from wakewhen.conditions.spec import Condition
from wakewhen.conditions.wording.describe import VALUE_CHARS, describe, literal, one_line, subject_name
from wakewhen.model.values import Json, encode
from wakewhen.rules.truncate import shared_start, window

SUMMARY_CHARS = 200
_TITLE_FIELDS = ("title", "text", "name", "subject", "summary", "message", "tag_name", "key", "url", "id")


def summary(name: str, kind: str, data: Json, conditions: Sequence[Condition]) -> str:
    """Summarise an event of the watch `name`. A monitor has no conditions. The result holds outside content."""
    if kind == "poll.failed":
        status = "" if data["status"] == "active" else f", now {data['status']}"
        words = f"failed ({data['error']['code']}){status}. {data['error']['message']}"
    elif kind == "poll.expired":
        words = f"expired after {_count(data['checks'], 'check')} and {_count(data['triggers'], 'trigger')}"
    elif conditions:
        words = _trigger(data, conditions)
    else:
        words = _emitted(data)
    return window(one_line(f"{name}: {words}"), SUMMARY_CHARS)


def match_words(condition: Condition, match: dict[str, Json]) -> str:
    """Say what one entry of `matched` reports. Any of its fields may have been cut or left out."""
    name = subject_name(condition)
    if condition.type == "new_items":
        added = match.get("added") or []
        count = _count(match.get("addedCount") or len(added), "new item")
        return f"{count}: {', '.join(literal(_title(item) or item) for item in added[:3])}" if added else count
    if changes := match.get("changes"):
        first = changes[0]
        place = f"{first['key']}: {name.rpartition('].')[2]}" if "key" in first else first.get("path", name)
        return f"{place} {_movement(first)}{_more(len(changes) - 1)}"
    if condition.type == "content_changed":
        return _lines(name, match.get("added") or [], match.get("removed") or [])
    if condition.op in (None, "exists") or match.get("value") == [] or condition.every:
        return describe(condition)
    if "value" not in match:
        return f"{name} changed"
    if condition.is_change or match.get("previous") not in (None, [], match["value"]):
        return f"{name} {_movement(match)}"
    return f"{name} is {literal(match['value'])}"


def _trigger(data: dict[str, Json], conditions: Sequence[Condition]) -> str:
    by_id = {condition.id: condition for condition in conditions}
    # What is new comes first, since the end may be cut.
    matches = sorted(data.get("matched", ()), key=lambda one: "value" in one and one["value"] == one.get("previous"))
    parts = [match_words(by_id[match["id"]], match) for match in matches if match["id"] in by_id]
    parts += [f"{name}: {literal(value)}" for name, value in (data.get("report") or {}).items() if value is not None]
    return "; ".join(dict.fromkeys(parts)) or "triggered"


def _movement(change: dict[str, Json]) -> str:
    old, new = change.get("previous"), change.get("value")
    if old is None:
        return f"is now {literal(new)}"
    if new is None:
        return f"is gone, was {literal(old)}"
    focus = shared_start(old, new) if isinstance(old, str) and isinstance(new, str) else 0
    return f"{literal(old, focus)} → {literal(new, focus)}"


def _lines(name: str, added: list[str], removed: list[str]) -> str:
    if added and sorted(added) == sorted(removed):
        return f"moved {literal(added[0])}{_more(len(added) - 1)}"
    if added and removed:
        return _movement({"previous": removed[0], "value": added[0]}) + _more(max(len(added), len(removed)) - 1)
    if lines := added or removed:
        return f"{'added' if added else 'removed'} {literal(lines[0])}{_more(len(lines) - 1)}"
    return f"{name} changed"


def _emitted(data: Json) -> str:
    if not isinstance(data, dict) or not data:
        return data if isinstance(data, str) and data.strip() else encode(data).decode()
    if isinstance(words := data.get("summary"), str) and words.strip():
        return words
    return ", ".join(f"{window(name, VALUE_CHARS)} {literal(value)}" for name, value in data.items())


def _title(item: Json) -> Json:
    return next((item[field] for field in _TITLE_FIELDS if item.get(field)), None) if isinstance(item, dict) else None


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _more(count: int) -> str:
    return f" (and {count} more)" if count else ""
