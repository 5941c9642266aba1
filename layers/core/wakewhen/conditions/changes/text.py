"""`content_changed` on text: what it is compared with, and how a change is described."""

from typing import NamedTuple, Self

from msgspec.structs import replace

from wakewhen.conditions.changes import linediff, snapshots, volatile
from wakewhen.conditions.changes.noise import versions
from wakewhen.conditions.changes.noise.versions import PageLine, Version
from wakewhen.conditions.changes.values import Past
from wakewhen.conditions.document import Document
from wakewhen.conditions.readings import Baseline, Reading
from wakewhen.conditions.results import UNKNOWN, change
from wakewhen.conditions.spec import Condition
from wakewhen.content.text import BREAK
from wakewhen.content.webpage.regions import regions_of
from wakewhen.model.values import digest, shorten
from wakewhen.rules.truncate import shared_start, window

PREVIEW_CHARS = 120
_EXCERPT_CHARS = 280
_EXCERPT_BYTES = 300
_DIGEST_CHARS = 9
_CLOCK, _LEARNING = "c", "l"
"""A mark's flags: the text has a time of day; some line may yet turn out to vary by itself."""


class _Digests(NamedTuple):
    """A baseline's mark: three digests of the text as it was last seen, from the cheapest to compute to the dearest."""

    raw: str = ""
    whole: str = ""
    """Of the normalised text."""
    content: str = ""
    """Of the content alone, without dates that move. Format 1 had no such digest."""
    flags: str = ""

    @classmethod
    def of(cls, mark: str | None) -> Self:
        return cls(*mark.split(".")) if mark and "." in mark else cls(whole=(mark or "")[:_DIGEST_CHARS])

    @property
    def mark(self) -> str:
        return ".".join(self)


def preview_of(document: Document, raw: str) -> str:
    """Return the start of the text, without normalising all the rest."""
    end = 16 * PREVIEW_CHARS
    while len(text := document.text(raw[:end])) < 2 * PREVIEW_CHARS and end < len(raw):
        end *= 4
    return window(text, PREVIEW_CHARS)


def text_changed(document: Document, condition: Condition, past: Past, raw: str) -> Reading:
    """Compare raw text with the baseline. If its digest is the same, as on most checks, nothing more is done."""
    page, old = document.page, _Digests.of(past.mark)
    html = document.web_page if condition.selector is None else None
    raw_digest = _digest(raw)
    if html and page.first_sample and page.first_sample.startswith(raw_digest.encode()):
        # The second fetch has the same text, so the reading of the first stands.
        return UNKNOWN
    is_same = raw_digest == old.raw and _LEARNING not in old.flags
    # Empty text is never skipped, since a stand-in for the page would give that too.
    if is_same and raw and not raw.isspace() and not (page.in_full or page.first_sample):
        _warn_of_clock(document, condition, old.flags)
        return Reading(False, skipped=True)

    regions = regions_of(html) if html else [(raw, None)]
    lines = [(line, reason) for text, reason in regions for line in document.lines(text)]
    version = versions.version_of(lines)
    if html and page.first_sample:
        version = versions.with_variations(versions.unpacked(page.first_sample[_DIGEST_CHARS:]), version)
    content = versions.words_of(version.content)
    whole = document.text(raw) if html else " ".join(text for text, _ in lines)
    new = _Digests(raw_digest, _digest(whole), _digest(content))

    found = _compare(past, old, new, lines, version)
    kept = found.version
    clock = volatile.has_clock("\n".join(line.text for line in kept.content if not line.variation))
    new = new._replace(flags=_CLOCK * clock + _LEARNING * kept.learning)
    _warn_of_clock(document, condition, new.flags)
    baseline = Baseline(new.mark, (kept.packed() or _sketch(lines)) if found.rewrite else None)
    preview = preview_of(document, BREAK.join(text for text, reason in lines if not reason))
    if found.difference is None:
        reading = Reading(False, preview, tracked=baseline, passed_over=bool(old.whole) and old.whole != new.whole)
    else:
        details = {"added": found.difference.added, "removed": found.difference.removed}
        reading = change(preview, details, found.excerpt, baseline, found.difference.cut)
    confirm = html and not page.first_sample and (reading.holds or past.mark is None)
    sample = Version(version.content).packed() if confirm else None
    return replace(
        reading,
        left_out=versions.left_out(lines, kept),
        unsettled=kept.learning,
        sample=sample and raw_digest.encode() + sample,
    )


class _Outcome(NamedTuple):
    """The result of comparing a text with its baseline."""

    version: Version
    """What the baseline is from now on."""
    rewrite: bool
    """Whether the stored body is out of date."""
    difference: linediff.Difference | None = None
    excerpt: str = ""


def _compare(past: Past, old: _Digests, new: _Digests, lines: list[PageLine], version: Version) -> _Outcome:
    """Compare by digests where they are enough, and otherwise with the stored body."""
    if past.mark is None or (not old.content and old.whole == new.whole):
        return _Outcome(version, True)
    same = old.content == new.content or old.whole == new.whole
    if same and _LEARNING not in old.flags and not version.learning:
        return _Outcome(version, False)
    body = past.load()
    if body.startswith(snapshots.SKETCH):
        return _Outcome(version, False) if same else _Outcome(version, True, *_estimate(body, lines))
    stored = versions.unpacked(body, lines)
    before, after, changed, kept = versions.compare(stored, version)
    if changed or not body.startswith((snapshots.VERSION, snapshots.TEXT)):
        return _Outcome(kept, True, *_difference(before, after))
    return _Outcome(kept, _worth_storing(stored, kept) or not old.content)


def _worth_storing(stored: Version, kept: Version) -> bool:
    """Return whether two versions with the same words differ in anything that later comparisons use."""

    def compared(version: Version) -> object:
        return [(line.key, line.variation) for line in version.content], version.shuffled

    return compared(stored) != compared(kept)


def _sketch(lines: list[PageLine]) -> bytes:
    return snapshots.sketch(linediff.joined(linediff.pieces(text) for text, _ in lines))


def _estimate(sketch: bytes, lines: list[PageLine]) -> tuple[linediff.Difference, str]:
    """Estimate the difference and an excerpt, for a baseline that was over the size cap and so is only a sketch."""
    pieces, text = [linediff.pieces(line) for line, _ in lines], " ".join(line for line, _ in lines)
    entries = linediff.joined(pieces)
    added, removed, kept = snapshots.estimate(sketch, entries)
    found = linediff.Difference(linediff.parts(pieces, added), removed[: linediff.MOST_LINES], True)
    first = added[0] if added else kept
    return found, _excerpt(text, max(text.find(entries[first]), 0) if first < len(entries) else len(text))


def _difference(old: list[str], new: list[str]) -> tuple[linediff.Difference, str]:
    """Return the difference, and an excerpt around the first change."""
    found, text = linediff.difference(old, new), " ".join(new)
    focus = shared_start(" ".join(old), text)
    # If the first difference is only a removal or a move, the first new words say more.
    if found.added and (first := found.added[0].strip("…")):
        focus = max(focus, text.find(first, max(focus - len(first), 0)))
    return found, _excerpt(text, focus)


def _excerpt(text: str, focus: int) -> str:
    """Return the text around `focus`. It is shorter than other excerpts, since the event also has the changed lines."""
    is_multibyte = len(text[max(focus - 50, 0) : focus + 50].encode()) > 150
    return shorten(window(text, _EXCERPT_CHARS // 3 if is_multibyte else _EXCERPT_CHARS, focus), _EXCERPT_BYTES)


def _digest(text: str) -> str:
    return digest(text.encode())[:_DIGEST_CHARS]


def _warn_of_clock(document: Document, condition: Condition, flags: str) -> None:
    if _CLOCK in flags:
        document.warn("volatile_text", volatile.TEXT_ADVICE, condition)
