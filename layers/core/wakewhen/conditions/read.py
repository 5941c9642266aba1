"""Reads a page for a watch: one reading for each condition, and the warnings."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from wakewhen.conditions.changes.content import content_changed
from wakewhen.conditions.changes.values import Past, changed, moved
from wakewhen.conditions.comparisons import compare, selector_exists, text_contains
from wakewhen.conditions.document import Document, within_limits
from wakewhen.conditions.items.new_items import new_items
from wakewhen.conditions.readings import FORMAT_1_MARK, Baseline, LoadBaseline, Reading, Readings
from wakewhen.conditions.results import UNKNOWN
from wakewhen.conditions.spec import Condition, ConditionSet
from wakewhen.conditions.subjects import subject_of
from wakewhen.content.html import Html
from wakewhen.content.page import Page
from wakewhen.model.warnings import CheckWarning

NEEDS_JAVASCRIPT = CheckWarning(
    "needs_javascript",
    "Scripts seem to draw this page, and a check runs none. Watch the JSON API that it calls, "
    "or JSON inside the page (json_path with a selector).",
)


def read(page: Page, spec: ConditionSet, marks: Sequence[str | None], load: LoadBaseline) -> Readings:
    """Raises CheckFailed: `unreadable`, `too_large` or `too_complex`."""
    document = Document(page, spec)
    with within_limits():
        readings = [
            _current_reading(document, condition, marks[index], partial(load, index))
            for index, condition in enumerate(spec.conditions)
        ]
        shell = _needs_javascript(document, spec)
        advice = None
        if spec.suggest:
            from wakewhen.conditions.suggestions.advise import advise

            advice = advise(document, spec)
    return Readings(readings, [NEEDS_JAVASCRIPT, *document.warnings] if shell else document.warnings, advice)


def _current_reading(document: Document, condition: Condition, mark: str | None, load: Callable[[], bytes]) -> Reading:
    if mark is None or not mark.startswith(FORMAT_1_MARK):
        return _reading(document, condition, Past(mark, load))
    # A baseline of format 1 shows a change only if the page has also changed by format 1's rules.
    past = Past(mark.removeprefix(FORMAT_1_MARK), load)
    reading = _reading(document, condition, past)
    if not reading.holds:
        kept = Baseline(mark.removeprefix(FORMAT_1_MARK)) if reading.holds is False else None
        return replace(reading, tracked=reading.tracked or kept)
    then = _reading(document.as_in_format_1, condition, past)
    if then.holds:
        return replace(reading, details=then.details, excerpt=then.excerpt, sample=None)
    return Reading(False, reading.value, tracked=reading.reported)


def _reading(document: Document, condition: Condition, past: Past) -> Reading:
    if condition.type != "status" and not 200 <= document.page.status < 300:
        return UNKNOWN
    if condition.type == "selector_exists":
        return selector_exists(document, condition)
    if condition.type == "text_contains":
        return text_contains(document, condition)
    if condition.type == "content_changed":
        return content_changed(document, condition, past)
    if condition.type == "new_items":
        return new_items(document, condition, past)
    subject = subject_of(document, condition)
    if condition.op == "changed":
        return changed(subject, past)
    if condition.op in ("dropped", "rose"):
        return moved(document, condition, subject, past)
    return compare(document, condition, subject)


def _needs_javascript(document: Document, spec: ConditionSet) -> bool:
    """It is no matter to a watch that reads only the status, or that found its data inside the page."""
    unmet = {warning.id for warning in document.warnings if warning.code == "no_match"}
    matters = not spec.conditions or any(
        condition.id in unmet or (condition.type not in ("status", "product") and condition.path is None)
        for condition in spec.conditions
    )
    if not matters or not 200 <= document.page.status < 300 or document.kind != "html":
        return False
    return isinstance(document.markup, Html) and document.markup.is_shell()
