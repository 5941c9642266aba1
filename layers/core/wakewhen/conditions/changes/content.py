"""`content_changed`: a reply's text, JSON value or bytes against the baseline."""

from wakewhen.conditions.changes import volatile
from wakewhen.conditions.changes.noise.dates import without_moving_dates
from wakewhen.conditions.changes.text import PREVIEW_CHARS, preview_of, text_changed
from wakewhen.conditions.changes.values import Past, json_change, json_snapshot
from wakewhen.conditions.document import Document
from wakewhen.conditions.readings import Baseline, Reading
from wakewhen.conditions.results import UNKNOWN, change, warn_no_match
from wakewhen.conditions.spec import Condition
from wakewhen.content.json import jsondata
from wakewhen.model.values import Json, digest
from wakewhen.rules.truncate import window


def content_changed(document: Document, condition: Condition, past: Past) -> Reading:
    if condition.selector is not None:
        nodes = document.markup.select(condition.selector)
        if not nodes:
            warn_no_match(document, condition, "The selector")
        raw = document.markup.text_of_all(nodes)
    elif document.kind == "json":
        return _json_changed(document, condition, past)
    elif document.kind == "binary":
        return _bytes_changed(document, past)
    else:
        raw = document.raw_text
    empty = not preview_of(document, raw)
    if empty and document.blank:
        # A text file, such as a log, may well start out empty; its first line is then a change.
        starts_empty = past.mark is None and document.page.content_type.startswith("text/plain")
        return Reading(None, tracked=text_changed(document, condition, past, "").tracked if starts_empty else None)
    if empty and document.kind == "xml" and condition.selector is None:
        document.warn("no_match", "The XML has no text. To watch its attributes, set contentKind to text.", condition)
        return UNKNOWN
    return text_changed(document, condition, past, raw)


def _bytes_changed(document: Document, past: Past) -> Reading:
    body = document.page.body
    baseline, value = Baseline(digest(body), b""), f"A file of {len(body):,} bytes"
    if past.mark in (None, baseline.mark):
        return Reading(False, value, tracked=None if past.mark else baseline)
    return change(
        value, {"value": value}, "The file has changed. It is not text, so no difference can be shown.", baseline
    )


def _json_changed(document: Document, condition: Condition, past: Past) -> Reading:
    value = document.json
    data = jsondata.canonical(value)
    mark, preview = digest(data), window(data[: 5 * PREVIEW_CHARS].decode(errors="ignore"), PREVIEW_CHARS)
    if advice := volatile.advice_for_json(value):
        document.warn("volatile_text", advice, condition)
    if mark == past.mark:
        return Reading(False, preview)
    if past.mark is None:
        return Reading(False, preview, tracked=Baseline(mark, json_snapshot(value, data)))
    every = json_change(past.load(), value, data)
    found = every._replace(changes=[each for each in every.changes if not _only_a_date_moved(each)])
    if found.complete and not found.changes:
        return Reading(False, preview, tracked=Baseline(mark, found.body), passed_over=bool(every.changes))
    return change(preview, {"changes": found.changes}, found.excerpt(), Baseline(mark, found.body), not found.complete)


def _only_a_date_moved(found: dict[str, Json]) -> bool:
    old, new = found.get("previous"), found.get("value")
    return isinstance(old, str) and isinstance(new, str) and without_moving_dates(old) == without_moving_dates(new)
