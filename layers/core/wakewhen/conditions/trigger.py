"""A trigger's `data`: which conditions hold and what they saw, within the size of an event."""

from collections.abc import Sequence

from wakewhen.conditions.readings import Reading
from wakewhen.model import limits
from wakewhen.model.values import Json
from wakewhen.rules.truncate import fit, measure, shares, window

DATA_BYTES = limits.EVENT_BYTES - 256
URL_BYTES = limits.URL_CHARS + 100
EXCERPT_BYTES = 3100
ENTRY_BYTES = 100
"""Enough for the keys of any entry in `matched`, with null values."""


def trigger_data(page_url: str, matched: Sequence[tuple[str, Reading]]) -> dict[str, Json]:
    """`matched` pairs each holding condition's id with its reading."""
    # What changed says more than what merely still holds.
    readings = sorted((reading for _, reading in matched), key=lambda reading: reading.reported is None)
    excerpt = window(next((reading.excerpt for reading in readings if reading.excerpt), ""), limits.EXCERPT_CHARS)
    url, url_cut = fit({"pageUrl": page_url}, URL_BYTES)
    frame = {**url, "excerpt": "", "matched": [{"id": name} for name, _ in matched], "truncated": True}
    room = DATA_BYTES - measure(frame)
    words, excerpt_cut = fit({"excerpt": excerpt}, min(EXCERPT_BYTES, room - ENTRY_BYTES * len(matched)))
    room -= measure(words)

    truncated = url_cut or excerpt_cut
    entries = []
    sizes = [measure(reading.details) for _, reading in matched]
    for (name, reading), size, share in zip(matched, sizes, shares(sizes, room), strict=True):
        details, cut = (reading.details, False) if size <= share else fit(reading.details, share)
        entries.append({"id": name, **details})
        truncated = truncated or cut or reading.truncated
    return {**url, **words, "matched": entries, **({"truncated": True} if truncated else {})}
