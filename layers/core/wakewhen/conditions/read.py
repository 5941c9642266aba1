"""Reads a page for a watch: one reading for each condition, and the warnings."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from wakewhen.conditions.changes.values import Past
from wakewhen.conditions.dispatch import reading_of
from wakewhen.conditions.document import Document, within_limits
from wakewhen.conditions.readings import FORMAT_1_MARK, Baseline, LoadBaseline, Reading, Readings
from wakewhen.conditions.results import UNKNOWN
from wakewhen.conditions.script_signs import script_signs
from wakewhen.conditions.spec import Condition, ConditionSet
from wakewhen.conditions.stand_ins import describe_stand_in, on_stand_in
from wakewhen.conditions.triggers.report import read_report
from wakewhen.content.page import Page
from wakewhen.content.webpage.stand_ins import forwarding_address
from wakewhen.model.warnings import CheckWarning, WarningCode
from wakewhen.rules.masking import shown_url

NEEDS_JAVASCRIPT = CheckWarning(
    "needs_javascript",
    "Scripts seem to draw this page, and this check ran none. Set render to true, or watch the JSON API that it "
    "calls, or JSON inside the page (json_path with a selector).",
)


def read(page: Page, spec: ConditionSet, marks: Sequence[str | None], load: LoadBaseline) -> Readings:
    """Read the page for each condition, or raise CheckFailed: `unreadable`, `too_large` or `too_complex`."""
    document = Document(page, spec)
    rows = [(condition, marks[index], partial(load, index)) for index, condition in enumerate(spec.conditions)]
    with within_limits():
        # Only a site's reply can forward or stand in, and neither matters to a watch on the status alone.
        only_status = {condition.type for condition in spec.conditions} == {"status"}
        html = document.web_page if page.asked_url and not only_status else None
        if html and (target := forwarding_address(html)):
            return Readings([_format_1_reading(document, *row) for row in rows], forwards_to=target)
        readings = [_current_reading(document, *row) for row in rows]
        if page.first_sample and all(reading.holds is None for reading in readings):
            # The second fetch adds nothing to the first, whose warnings and report are the ones that are used.
            return Readings(readings)
        report = read_report(document, spec)
        # A page whose text has not changed cannot have become a stand-in.
        is_same = bool(readings) and all(reading.skipped for reading in readings)
        stand_in = page.unfinished or (describe_stand_in(html, page) if html and not is_same else None)
        if stand_in:
            readings = [
                on_stand_in(condition, each, may_be_baseline=mark is None and not page.unfinished)
                for (condition, mark, _), each in zip(rows, readings, strict=True)
            ]
            code: WarningCode = "not_loaded" if page.unfinished else "stand_in"
            warnings = [
                CheckWarning(code, f"{stand_in} It is not taken as a change, or as a sign that something is gone.")
            ]
        else:
            warnings = _page_warnings(document, spec) + document.warnings
        signs = script_signs(document, html, spec, readings) if html and page.scripts != "unasked" else None
        advice = None
        if spec.suggest:
            from wakewhen.conditions.suggestions.advise import advise

            advice = advise(document, spec)
    final_url = page.url if page.asked_url not in (None, page.url) else None
    return Readings(readings, warnings, advice, stand_in, final_url=final_url, report=report, signs=signs)


def _format_1_reading(document: Document, condition: Condition, mark: str | None, load: Callable[[], bytes]) -> Reading:
    """Read the page by format 1's rules. The reading is unknown unless the baseline is of that format."""
    if mark is None or not mark.startswith(FORMAT_1_MARK):
        return UNKNOWN
    return reading_of(document.as_in_format_1, condition, Past(mark.removeprefix(FORMAT_1_MARK), load))


def _current_reading(document: Document, condition: Condition, mark: str | None, load: Callable[[], bytes]) -> Reading:
    if mark is None or not mark.startswith(FORMAT_1_MARK):
        return reading_of(document, condition, Past(mark, load))
    # A baseline of format 1 shows a change only if the page has also changed by format 1's rules.
    bare = mark.removeprefix(FORMAT_1_MARK)
    reading = reading_of(document, condition, Past(bare, load))
    if not reading.holds:
        kept = Baseline(bare) if reading.holds is False else None
        return replace(reading, tracked=reading.tracked or kept)
    old = _format_1_reading(document, condition, mark, load)
    if old.holds is False:
        return Reading(False, reading.value, tracked=reading.reported, unsettled=reading.unsettled)
    return replace(reading, details=old.details, excerpt=old.excerpt) if old.holds else reading


def _page_warnings(document: Document, spec: ConditionSet) -> list[CheckWarning]:
    """Warn if the content is not in the source, unless the watch reads only the status or has found its data."""
    unmet = {warning.id for warning in document.warnings if warning.code == "no_match"}
    matters = not spec.conditions or any(
        condition.id in unmet or (condition.type not in ("status", "product") and condition.path is None)
        for condition in spec.conditions
    )
    html = document.web_page if matters else None
    if html is None:
        return []
    warnings = [NEEDS_JAVASCRIPT] if document.page.scripts != "ran" and html.is_shell() else []
    if frame := html.frame_address(only_if_sparse=not unmet):
        message = f"The content may be in a frame, which a check does not load. If so, watch {shown_url(frame)}"
        warnings.append(CheckWarning("in_frame", message))
    return warnings
