"""`content_changed`: the visible text, or the JSON value, against its baseline."""

from functools import cache

from wakewhen.conditions.changes import linediff, snapshots, volatile
from wakewhen.conditions.changes.values import Past, json_change, json_snapshot
from wakewhen.conditions.document import Document
from wakewhen.conditions.readings import Baseline, Reading
from wakewhen.conditions.results import UNKNOWN, change, warn_no_match
from wakewhen.conditions.spec import Condition
from wakewhen.content.json import jsondata
from wakewhen.model.values import digest, shorten
from wakewhen.rules.truncate import shared_start, window

_PREVIEW_CHARS = 120
_EXCERPT_CHARS = 280
_EXCERPT_BYTES = 300
_RAW_DIGEST_CHARS = 12


def content_changed(document: Document, condition: Condition, past: Past) -> Reading:
    if condition.selector is not None:
        nodes = document.markup.select(condition.selector)
        if not nodes:
            warn_no_match(document, condition, "The selector")
        raw = document.markup.text_of_all(nodes)
    elif document.kind == "json":
        return _json_changed(document, condition, past)
    else:
        raw = document.raw_text
    preview = _preview(document, raw)
    if not preview and document.blank:
        # A text file, such as a log, may well start out empty; its first line is then news.
        starts_empty = past.mark is None and document.page.content_type.startswith("text/plain")
        return Reading(None, tracked=_text_changed(document, condition, past, "", "").tracked if starts_empty else None)
    if not preview and document.kind == "xml" and condition.selector is None:
        document.warn("no_match", "The XML has no text. To watch its attributes, set contentKind to text.", condition)
        return UNKNOWN
    return _text_changed(document, condition, past, raw, preview)


def _preview(document: Document, raw: str) -> str:
    """The start of the text, at the cost of normalising only a little more than that."""
    end = 16 * _PREVIEW_CHARS
    while len(text := document.text(raw[:end])) < 2 * _PREVIEW_CHARS and end < len(raw):
        end *= 4
    return window(text, _PREVIEW_CHARS)


def _text_changed(document: Document, condition: Condition, past: Past, raw: str, preview: str) -> Reading:
    """The mark is the digest of the text, that of the raw text, and the kinds of volatile text in it.

    Raw text seldom differs unless the text does, so a quiet check neither normalises it nor searches it.
    """
    raw_digest = digest(raw.encode())[:_RAW_DIGEST_CHARS]
    old_digest, old_rest = (past.mark or "")[:16], (past.mark or "")[16:]
    if old_rest.startswith(raw_digest):
        _warn_volatile(document, condition, old_rest[_RAW_DIGEST_CHARS:])
        return Reading(False, preview)

    lines = document.lines(raw)
    text, listed = " ".join(lines), "\n".join(lines)
    text_digest, kinds = digest(text.encode()), volatile.volatile_kinds(listed)
    _warn_volatile(document, condition, kinds)
    mark = text_digest + raw_digest + kinds
    if text_digest == old_digest:
        return Reading(False, preview, tracked=Baseline(mark))
    pieces = cache(lambda: [linediff.pieces(line) for line in lines])
    body = snapshots.pack(snapshots.TEXT, listed.encode()) or snapshots.sketch(linediff.joined(pieces()))
    if past.mark is None:
        return Reading(False, preview, tracked=Baseline(mark, body))
    old = past.load()
    found, focus = _estimate(old, pieces(), text) if old.startswith(snapshots.SKETCH) else _difference(old, lines, text)
    details = {"added": found.added, "removed": found.removed}
    return change(preview, details, _excerpt(text, focus), Baseline(mark, body), found.cut)


def _estimate(sketch: bytes, pieces: list[list[str]], text: str) -> tuple[linediff.Difference, int]:
    """As `_difference`, for a baseline that was over the cap."""
    entries = linediff.joined(pieces)
    added, removed, kept = snapshots.estimate(sketch, entries)
    found = linediff.Difference(linediff.parts(pieces, added), removed[: linediff.MOST_LINES], True)
    first = added[0] if added else kept
    return found, max(text.find(entries[first]), 0) if first < len(entries) else len(text)


def _difference(old_body: bytes, lines: list[str], text: str) -> tuple[linediff.Difference, int]:
    """With the position in the text of the first change."""
    old = snapshots.unpack(old_body).decode() if old_body.startswith(snapshots.TEXT) else ""
    found = linediff.difference(old.split("\n") if old else [], lines)
    focus = shared_start(old.replace("\n", " "), text)
    # If the first difference is only a removal or a move, the first new words say more.
    if found.added and (first := found.added[0].strip("…")):
        focus = max(focus, text.find(first, max(focus - len(first), 0)))
    return found, focus


def _excerpt(text: str, focus: int) -> str:
    """Shorter than other excerpts, since the lines that changed are in the event too."""
    wide = len(text[max(focus - 50, 0) : focus + 50].encode()) > 150
    return shorten(window(text, _EXCERPT_CHARS // 3 if wide else _EXCERPT_CHARS, focus), _EXCERPT_BYTES)


def _warn_volatile(document: Document, condition: Condition, kinds: str) -> None:
    for letter in kinds:
        document.warn("volatile_text", volatile.advice_for_text(letter), condition)


def _json_changed(document: Document, condition: Condition, past: Past) -> Reading:
    value = document.json
    data = jsondata.canonical(value)
    mark, preview = digest(data), window(data[: 5 * _PREVIEW_CHARS].decode(errors="ignore"), _PREVIEW_CHARS)
    if advice := volatile.advice_for_json(value):
        document.warn("volatile_text", advice, condition)
    if mark == past.mark:
        return Reading(False, preview)
    if past.mark is None:
        return Reading(False, preview, tracked=Baseline(mark, json_snapshot(value, data)))
    found = json_change(past.load(), value, data)
    if found.complete and not found.changes:
        return Reading(False, preview, tracked=Baseline(mark, found.body))
    return change(preview, {"changes": found.changes}, found.excerpt(), Baseline(mark, found.body), not found.complete)
