"""One version of a watched text as a baseline keeps it, and what is news between two versions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple, TypeAlias

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from wakewhen.conditions.changes import linediff, snapshots
from wakewhen.conditions.changes.noise import varying
from wakewhen.conditions.changes.noise.dates import undated_lines
from wakewhen.conditions.changes.noise.varying import Line
from wakewhen.content.webpage.vocabulary import OFFER
from wakewhen.model.replies.checks import LeftOut, LeftOutReason
from wakewhen.rules.truncate import window

PageLine: TypeAlias = tuple[str, LeftOutReason | None]
"""A line, and the reason why it is not content, or None if it is."""

_SAMPLE_CHARS = 80
_LINK_CHARS = 20


class Version(Struct, frozen=True, array_like=True, omit_defaults=True):
    content: list[Line]
    aside: list[str] = []
    """The lines that are not content."""
    shuffled: bool = False
    """Whether the site sends the lines in a different order each time."""

    @property
    def learning(self) -> bool:
        """Whether some line seems to vary by itself, but that is not yet certain."""
        return any(line.variation and not line.variation.certain for line in self.content)

    def packed(self) -> bytes | None:
        """Return it as a baseline's body, or None if that is over the size cap."""
        return snapshots.pack(snapshots.VERSION, msgspec.msgpack.encode(self))


class Comparison(NamedTuple):
    old: list[str]
    new: list[str]
    """These two are the versions' content, less the lines that differ only by noise."""
    changed: bool
    baseline: Version


def version_of(lines: Sequence[PageLine]) -> Version:
    texts = [text for text, reason in lines if not reason]
    undated = undated_lines(texts)
    content = [Line(text, undated.get(index)) for index, text in enumerate(texts)]
    return Version(content, [text for text, reason in lines if reason])


def unpacked(body: bytes, now: Sequence[PageLine] = ()) -> Version:
    """Read any body but a sketch. One of format 1 does not say which lines were content, so `now` is used to guess."""
    if body.startswith(snapshots.VERSION):
        return msgspec.msgpack.decode(snapshots.unpack(body), type=Version)
    text = snapshots.unpack(body).decode() if body.startswith(snapshots.TEXT) else ""
    return version_of(_with_likely_reasons(text.split("\n") if text else [], now))


def with_variations(first: Version, second: Version) -> Version:
    """Return the second of two fetches, with the lines that differ from the first marked as varying."""
    content, shuffled = varying.learn(first.content, second.content)
    return Version(content, second.aside, shuffled)


def words_of(lines: Sequence[Line]) -> str:
    """Return the text that is compared, in which line breaks make no difference."""
    return " ".join(line.key for line in lines if line.text)


def compare(old: Version, new: Version) -> Comparison:
    shuffled = old.shuffled or new.shuffled
    before, after, baseline = varying.match(old.content, new.content, shuffled)
    if old.aside != new.aside:
        # A line that is on both pages, but was taken for content on only one, has not changed.
        aside_gain = _gain(old.aside, new.aside)
        content_gain = _gain([line.text for line in before], [line.text for line in after])
        moved = {text for text, gain in aside_gain.items() if gain * content_gain[text] < 0}
        before, after = ([line for line in lines if line.text not in moved] for lines in (before, after))
    if shuffled:
        before, after = (sorted(lines, key=lambda line: line.key) for lines in (before, after))
    # Giving old lines today's dates keeps those dates out of the description of a change.
    redated = {line.undated: line.text for line in after if line.undated}
    old_texts, new_texts = ([redated.get(line.key, line.text) for line in lines] for lines in (before, after))
    changed = words_of(before) != words_of(after)
    return Comparison(old_texts, new_texts, changed, replace(new, content=baseline, shuffled=shuffled))


def left_out(lines: Sequence[PageLine], version: Version) -> list[LeftOut]:
    """Summarise the lines that are not compared, by reason, for a check report."""
    groups: defaultdict[LeftOutReason, list[str]] = defaultdict(list)
    for text, reason in lines:
        if reason:
            groups[reason].append(text)
    for line in version.content:
        if line.text and (line.variation or line.undated):
            groups["varying" if line.variation else "dates"].append(line.text)
    return [
        {"reason": reason, "lines": len(texts), "text": window(" · ".join(texts[:_SAMPLE_CHARS]), _SAMPLE_CHARS)}
        for reason, texts in groups.items()
    ]


def _gain(old: list[str], new: list[str]) -> Counter[str]:
    """Return how many more times each text is in `new` than in `old`. That may be negative."""
    gain = Counter(new)
    gain.subtract(old)
    return gain


def _with_likely_reasons(old: list[str], now: Sequence[PageLine]) -> list[PageLine]:
    """Guess which old lines were content. Each is classed as it is now, or else as the lines now in its place are."""
    removed, added = map(set, linediff.unmatched(old, [text for text, _ in now]))
    kept = [index for index in range(len(now)) if index not in added]
    found: list[PageLine] = []
    passed = 0
    for were_removed, run in groupby(range(len(old)), key=removed.__contains__):
        texts = [old[index] for index in run]
        if not were_removed:
            found += [(text, now[index][1]) for text, index in zip(texts, kept[passed:], strict=False)]
            passed += len(texts)
            continue
        start, end = kept[passed - 1] + 1 if passed else 0, kept[passed] if passed < len(kept) else len(now)
        replaced = end - start >= len(texts)
        reasons = [reason for _, reason in (now[start:end] if replaced else now[max(start - 1, 0) : end + 1])]
        # Short lines that came straight after a menu were probably part of it.
        in_menu = (
            bool(passed) and now[start - 1][1] == "navigation" and start == end and all(map(_could_be_a_link, texts))
        )
        found += [(text, reasons[0] if in_menu or (reasons and all(reasons)) else None) for text in texts]
    return found


def _could_be_a_link(text: str) -> bool:
    return len(text) < _LINK_CHARS and all(word.isalpha() for word in text.split()) and not OFFER.search(text)
