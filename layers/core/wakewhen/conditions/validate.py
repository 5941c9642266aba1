"""Refuses, at its start, a page watch that could never be read."""

from collections.abc import Callable
from functools import partial

from wakewhen.conditions.kinds import Kind, needs_feed, needs_json, needs_markup
from wakewhen.conditions.spec import Condition, ConditionSet
from wakewhen.content import regexes
from wakewhen.content.json import jsondata, paths
from wakewhen.content.markup import validate_selector
from wakewhen.model.errors import invalid

_ANY: frozenset[Kind] = frozenset({"html", "json", "xml", "text"})
_MARKUP: frozenset[Kind] = frozenset({"html", "xml"})
_JSON: frozenset[Kind] = frozenset({"json"})


def validate(spec: ConditionSet) -> None:
    """Compile each selector, path and regex, or raise a Refusal that names the field at fault."""
    for index, condition in enumerate(spec.conditions):
        field = f"conditions[{index}]"
        _compile(f"{field}.selector", validate_selector, condition.selector)
        _compile(f"{field}.path", paths.compiled, condition.path)
        _compile(f"{field}.regex", regexes.compiled, condition.regex)
        if condition.key and condition.op and not paths.compiled(condition.path or "").plural:
            raise invalid(f"{field}.key", "needs a path into many records, such as items[*].price")
        if condition.op == "regex":
            _compile(f"{field}.value", regexes.compiled, jsondata.as_text(condition.value))
        if condition.path is not None or needs_feed(condition):
            _compile(f"{field}.key", paths.compiled, condition.key)
    for index, entry in enumerate(spec.ignore):
        _compile(f"ignore[{index}].selector", validate_selector, entry.selector)
        _compile(f"ignore[{index}].path", _removable, entry.path)
        _compile(f"ignore[{index}].regex", regexes.compiled, entry.regex)
    kinds = _possible_kinds(spec)
    for name, expression in spec.report.items():
        _compile(f"report.{name}", partial(_reportable, kinds, _embeds_json(spec)), expression)


def _compile(field: str, compiler: Callable[[str], object], source: str | None) -> None:
    try:
        if source is not None:
            compiler(source)
    except ValueError as error:
        raise invalid(field, str(error)) from None
    except RecursionError:
        raise invalid(field, "nested too deeply; simplify it") from None


def _removable(path: str) -> None:
    if paths.compiled(path).is_root:
        raise ValueError("this is the whole document; name the part to ignore")


def _kinds_for(condition: Condition) -> frozenset[Kind]:
    if needs_json(condition):
        return _JSON
    if needs_feed(condition):
        return frozenset({"json", "xml"})
    if condition.type == "product":
        return frozenset({"html"})
    return _MARKUP if needs_markup(condition) else _ANY


def _reportable(kinds: frozenset[Kind], embeds_json: bool, expression: str) -> None:
    """Accept a path if the watch may read JSON, and a selector if it may read markup."""
    try:
        (validate_selector if kinds & _MARKUP else paths.compiled)(expression)
    except ValueError:
        if kinds <= _MARKUP and not embeds_json:
            raise
        paths.compiled(expression)


def _embeds_json(spec: ConditionSet) -> bool:
    return any(None not in (condition.selector, condition.path) for condition in spec.conditions)


def _possible_kinds(spec: ConditionSet) -> frozenset[Kind]:
    """Return the kinds of reply that suit every part of the watch, or refuse it if there are none."""
    needs = [(f"conditions[{index}]", _kinds_for(condition)) for index, condition in enumerate(spec.conditions)]
    for index, entry in enumerate(spec.ignore):
        if entry.selector is not None:
            needs.append((f"ignore[{index}].selector", _MARKUP))
        elif entry.path is not None and not _embeds_json(spec):
            needs.append((f"ignore[{index}].path", _JSON))
    possible, narrowed_by = _ANY, ""
    for field, kinds in needs:
        if spec.content_kind != "auto" and spec.content_kind not in kinds:
            raise invalid("contentKind", f"is {spec.content_kind}, but {field} needs {_listed(kinds)}; change either")
        if not possible & kinds:
            remedy = "Use two watches; for JSON inside a page, give json_path a selector"
            raise invalid(field, f"needs {_listed(kinds)}, but {narrowed_by} needs {_listed(possible)}. {remedy}")
        if possible - kinds:
            possible, narrowed_by = possible & kinds, field
    return possible if spec.content_kind == "auto" else frozenset({spec.content_kind})


def _listed(kinds: frozenset[Kind]) -> str:
    return " or ".join(sorted(kind.upper() for kind in kinds))
