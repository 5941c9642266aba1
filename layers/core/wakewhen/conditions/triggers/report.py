"""Reads the values that a watch's `report` adds to its triggers."""

from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from wakewhen.conditions.document import Document
from wakewhen.conditions.results import DETAILS_BYTES
from wakewhen.conditions.spec import Condition, ConditionSet
from wakewhen.conditions.subjects import matches_of
from wakewhen.content.json import paths
from wakewhen.content.markup import validate_selector
from wakewhen.model.errors import CheckFailed
from wakewhen.model.values import Json
from wakewhen.model.warnings import CheckWarning
from wakewhen.rules.truncate import fit

_MOST_ELEMENTS = 200
_VALUE_ATTRIBUTES = ("content", "value", "src", "href")


def read_report(document: Document, spec: ConditionSet) -> dict[str, Json]:
    """Return a value for each name. One that is not found is null, with a warning."""
    values = {}
    for name, expression in spec.report.items():
        found: list[Json] = []
        # A report adds to an event, and must never stop one.
        with suppress(CheckFailed):
            found = _find(document, spec, expression)
        if not found and 200 <= document.page.status < 300:
            message = f"report.{name} finds nothing, and will be null in an event unless it appears by then."
            document.warnings.append(CheckWarning("no_match", message))
        # Keep more than an event holds, so that the event cuts it again and sets `truncated`.
        values[name] = fit({"value": found[0] if found else None}, 2 * DETAILS_BYTES)[0]["value"]
    return values


def _find(document: Document, spec: ConditionSet, expression: str) -> list[Json]:
    """Return the value in a list, or an empty list."""
    if document.kind in ("json", "text"):
        return _at_path(document, Condition("", "json_path", path=expression))
    if document.kind not in ("html", "xml"):
        return []
    if _is_valid(validate_selector, expression) and (texts := _texts(document, expression)):
        return texts if len(texts) == 1 else [texts]
    embedding = (replace(each, path=expression) for each in spec.conditions if each.selector and each.path)
    return next(filter(None, (_at_path(document, each) for each in embedding)), [])


def _at_path(document: Document, condition: Condition) -> list[Json]:
    path = condition.path or ""
    matches = matches_of(document, condition) if _is_valid(paths.compiled, path) else None
    return [matches] if matches and paths.compiled(path).plural else matches or []


def _texts(document: Document, selector: str) -> list[Json]:
    """Return each element's text. One without any, such as `meta` or `img`, gives the attribute with its value."""
    markup = document.markup
    return [
        document.text(markup.text(node))
        or next(filter(None, (markup.attribute(node, name) for name in _VALUE_ATTRIBUTES)), "")
        for node in markup.select(selector)[:_MOST_ELEMENTS]
    ]


def _is_valid(parse: Callable[[str], object], expression: str) -> bool:
    try:
        parse(expression)
    except ValueError:
        return False
    return True
