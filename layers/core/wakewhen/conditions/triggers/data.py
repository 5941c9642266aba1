"""A trigger's `data`: which conditions hold and what they saw, within the size of an event."""

from collections.abc import Sequence
from typing import TypeAlias

from wakewhen.conditions.readings import Mark, Reading
from wakewhen.conditions.spec import Condition
from wakewhen.conditions.wording.summary import match_words
from wakewhen.model import limits
from wakewhen.model.values import Json
from wakewhen.rules.truncate import fit, measure, shares, window

DATA_BYTES = limits.EVENT_BYTES - 256
URL_BYTES = limits.URL_CHARS + 100
EXCERPT_BYTES = 3100
ENTRY_BYTES = 100
"""Enough for the keys of any entry in `matched`, with null values."""

Row: TypeAlias = tuple[Condition, Mark, Reading]
"""A condition, its mark before this check, and its reading."""


def trigger_data(
    page_url: str, rows: Sequence[Row], report: dict[str, Json] | None = None, final_url: str | None = None
) -> dict[str, Json]:
    """Build the data from the rows whose reading holds."""
    matched = [row for row in rows if row[2].holds]
    urls, urls_cut = fit({"pageUrl": page_url, **({"finalUrl": final_url} if final_url else {})}, URL_BYTES)
    ids = [{"id": condition.id} for condition, _, _ in matched]
    parts = [*map(_details, matched), *([{"report": report}] if report else [])]
    room = DATA_BYTES - measure({**urls, "excerpt": "", "matched": ids, "truncated": True})
    excerpt, excerpt_cut = fit({"excerpt": _excerpt(matched)}, min(EXCERPT_BYTES, room - ENTRY_BYTES * len(parts)))

    truncated = urls_cut or excerpt_cut or any(reading.truncated for _, _, reading in matched)
    sizes = [measure(part) for part in parts]
    for index, share in enumerate(shares(sizes, room - measure(excerpt))):
        if sizes[index] > share:
            parts[index], truncated = _fitted(parts[index], share), True
    reported = parts.pop() if report else {}
    entries = [{**name, **details} for name, details in zip(ids, parts, strict=True)]
    return {**urls, **excerpt, "matched": entries, **reported, **({"truncated": True} if truncated else {})}


def _details(row: Row) -> dict[str, Json]:
    condition, before, reading = row
    return reading.details if condition.is_change else {**reading.details, "previous": before.value}


def _fitted(part: dict[str, Json], room: int) -> dict[str, Json]:
    """Cut a part down. A report keeps all its names, if they alone fit."""
    inner_room = room - measure({"report": {}})
    if "report" in part and measure(dict.fromkeys(part["report"])) < inner_room // 2:
        return {"report": fit(part["report"], inner_room)[0]}
    return fit(part, room)[0]


def _excerpt(matched: Sequence[Row]) -> str:
    # Prefer a change to an absolute condition, and something found to something absent.
    rows = sorted(matched, key=lambda row: (not row[0].is_change, row[0].negated))
    found = next((reading.excerpt for _, _, reading in rows if reading.excerpt.strip()), None)
    return window(found or match_words(rows[0][0], _details(rows[0])), limits.EXCERPT_CHARS)
