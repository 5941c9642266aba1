"""A condition in plain words: what it waits for, and why it does not hold."""

import re

from wakewhen.conditions import catalogue
from wakewhen.conditions.readings import Mark
from wakewhen.conditions.spec import Condition
from wakewhen.model.values import Json, encode
from wakewhen.rules.truncate import window

VALUE_CHARS = 60
_UNPRINTABLE = re.compile("[\\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_OPPOSITES = {"is not": "is", "contains": "does not contain", "matches": "does not match", "exists": "does not exist"}
_PRODUCT_FIELDS = {"inStock": "in stock"}


def one_line(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text).strip()


def literal(value: Json, focus: int = 0) -> str:
    """A value as short JSON. Long text is cut around `focus`."""
    if isinstance(value, str):
        return f'"{one_line(window(value, VALUE_CHARS, focus))}"'
    return one_line(window(encode(value).decode(), VALUE_CHARS))


def subject_name(condition: Condition) -> str:
    """What the condition reads, such as `.price`, `items[0].state` or `price of XL`."""
    if condition.field:
        name = _PRODUCT_FIELDS.get(condition.field, condition.field)
    elif condition.type == "status":
        name = "HTTP status"
    else:
        name = condition.path or condition.selector or ("the feed" if condition.type == "new_items" else "the page")
    if condition.attribute:
        name = f"{condition.attribute} of {name}"
    return one_line(window(f"{name} ({condition.variant})" if condition.variant else name, 2 * VALUE_CHARS))


def describe(condition: Condition) -> str:
    """Say what the condition waits for, such as `.price is below 100`."""
    return statement(condition, not condition.negated)


def statement(condition: Condition, true: bool) -> str:
    """State the condition's test, or its opposite. `not` is not applied."""
    name = subject_name(condition)
    if condition.type == "new_items":
        return f"{name} has new items{_item_filters(condition)}"
    if condition.every:
        return f"{'every' if true else 'not every'} {name} {_predicate(condition, True)}"
    return f"{name} {_predicate(condition, true)}"


def why_quiet(condition: Condition, mark: Mark) -> str:
    """Say what the last check found, such as `.price is 250, not below 100`."""
    name, value = subject_name(condition), mark.value
    if mark.holds is None:
        if mark.unknowns == 0:
            return f"{name} has not been read since the condition was edited"
        return f"{name} has had no value yet" if mark.unknowns < 0 else f"{name} had no value at the last check"
    if mark.holds:
        if condition.is_change:
            return f"{name} has a change that is not yet reported"
        return describe(condition) + (", which was already reported" if mark.memo else "")
    if condition.type == "new_items":
        return f"{name} has no new items{_item_filters(condition)}"
    if condition.op in catalogue.MOVE_OPS:
        moved = "dropped" if condition.op == "dropped" else "risen"
        return f"{name} is {literal(value)}, and has not {moved} by {condition.value}"
    if condition.is_change:
        return f"{name} is still {literal(value)}" if condition.op and value is not None else f"{name} has not changed"
    # There may be no value to quote: none of a path's matches passed, or the state was too large to keep it.
    if condition.op in (None, "exists") or value in ([], None):
        return statement(condition, condition.negated)
    if condition.every:
        return f"{statement(condition, condition.negated)}: {literal(value)}"
    predicate = _predicate(condition, condition.negated)
    if predicate.startswith("is not "):
        return f"{name} is {literal(value)}, {predicate.removeprefix('is ')}"
    return f"{name} is {literal(value)}" + ("" if condition.test in catalogue.EQUALITY_OPS else f", which {predicate}")


def _predicate(condition: Condition, true: bool) -> str:
    implied: dict[str, catalogue.Op] = {"text_contains": "contains", "selector_exists": "exists"}
    entry = catalogue.op_entry(condition.op or implied.get(condition.type, "changed"))
    verb = entry.label if true else _OPPOSITES.get(entry.label) or entry.label.replace("is", "is not", 1)
    if entry.operand == "none":
        return verb
    if condition.compare_as:
        return f"{verb} version {one_line(window(condition.value, VALUE_CHARS))}"
    return f"{verb} {condition.value if entry.operand == 'amount' else literal(condition.value)}"


def _item_filters(condition: Condition) -> str:
    filters = {"contain": condition.contains, "match": condition.regex}
    tests = [f"{verb} {literal(value)}" for verb, value in filters.items() if value]
    return f" that {' and '.join(tests)}" if tests else ""
