"""For editing a watch: turns its conditions back into a request, and decides which marks an edit keeps."""

import msgspec
from msgspec.structs import replace

from wakewhen.conditions import catalogue
from wakewhen.conditions.readings import Mark
from wakewhen.conditions.spec import Condition, ConditionSet
from wakewhen.model.limits import MARK_CHARS
from wakewhen.model.values import Json

_REQUEST_NAMES = {"negated": "not", "compare_as": "as"}


def condition_request(condition: Condition) -> dict[str, Json]:
    """Return the condition as it would be sent."""
    request = _request(condition)
    if condition.op and catalogue.op_entry(condition.op).operand != "none":
        request["value"] = condition.value  # Also if it is null.
    return request


def set_request(spec: ConditionSet) -> dict[str, Json]:
    """Return the fields of a start request that make this set."""
    conditions = [condition_request(condition) for condition in spec.conditions]
    return {**_request(spec), "conditions": conditions, "mode": spec.mode, "firePolicy": spec.fire_policy}


def reads_the_same(old: Condition, old_spec: ConditionSet, new: Condition, new_spec: ConditionSet) -> bool:
    """Whether two conditions read the same value from the content, whatever test they put it to."""
    return _subject(old) == _subject(new) and (
        new.type == "status" or _reading_settings(old_spec) == _reading_settings(new_spec)
    )


def kept_mark(old: Condition, old_spec: ConditionSet, new: Condition, new_spec: ConditionSet, mark: Mark) -> Mark:
    """Return the mark with which an edited condition goes on. It keeps the baseline if that still means the same."""
    if not reads_the_same(old, old_spec, new, new_spec):
        return Mark()
    if replace(old, id=new.id) == new:
        return mark
    if old.test == new.test or not (old.is_change or new.is_change):
        return replace(mark, holds=None, currency=None)
    return Mark(_starting_peak(old, new, mark.value), mark.unknowns, value=mark.value)


def _request(struct: Condition | ConditionSet) -> dict[str, Json]:
    fields = msgspec.json.decode(msgspec.json.encode(struct))
    return {_REQUEST_NAMES.get(name) or _camel_case(name): value for name, value in fields.items()}


def _camel_case(name: str) -> str:
    first, *others = name.split("_")
    return first + "".join(map(str.title, others))


def _subject(condition: Condition) -> Condition:
    """Return the condition without its test. `text_contains` reads whether its text is there, so it keeps that."""
    return replace(
        condition,
        id="",
        op=None,
        value=condition.value if condition.op is None else None,
        contains=None,
        regex=None,
        negated=False,
        ignore_case=None,
        every=None,
        compare_as=None,
    )


def _reading_settings(spec: ConditionSet) -> ConditionSet:
    """Return only the settings that affect how content is read."""
    return replace(spec, conditions=(), mode="any", fire_policy="once", cooldown_seconds=0, confirm_checks=1, report={})


def _starting_peak(old: Condition, new: Condition, value: Json) -> str | None:
    """Return the first peak of a condition that becomes `dropped` or `rose`: its last number, if it read just one."""
    # Of a path's several values, `dropped` reads only the lowest and `rose` the highest.
    read_one = old.op in catalogue.ORDER_OPS or (old.op in catalogue.MOVE_OPS and old.path is None)
    usable = read_one and not old.compare_as and type(value) in (int, float) and len(str(value)) <= MARK_CHARS
    return str(value) if usable and new.op in catalogue.MOVE_OPS else None
