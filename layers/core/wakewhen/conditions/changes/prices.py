"""`dropped` and `rose` for amounts of money: each currency is compared only with its own baseline."""

from msgspec.structs import replace

from wakewhen.conditions.changes.values import Past, moved
from wakewhen.conditions.document import Document
from wakewhen.conditions.readings import Baseline, Reading
from wakewhen.conditions.spec import Condition
from wakewhen.conditions.subjects import Subject
from wakewhen.content.numbers.currencies import may_be_same
from wakewhen.model.limits import MARK_CHARS

_ASCII_SIGNS = {"¥": "Y"}
_SIGNS = {letter: sign for sign, letter in _ASCII_SIGNS.items()}


def moved_in_currency(document: Document, condition: Condition, subject: Subject, past: Past) -> Reading:
    """Read `dropped` or `rose`. The mark holds a peak for each recent currency that fits: `236 GBP,300 USD`."""
    currency = subject.number(subject.values[0]).currency if subject.values else ""
    peaks = [entry.partition(" ")[::2] for entry in past.mark.split(",")] if past.mark else []
    own = next((peak for peak in peaks if may_be_same(_SIGNS.get(peak[1], peak[1]), currency)), None)
    reading = moved(document, condition, subject, past._replace(mark=own[0] if own else None))

    def with_others(baseline: Baseline | None) -> Baseline | None:
        if baseline is None:
            return None
        latest = (baseline.mark, _ASCII_SIGNS.get(currency, currency) or (own[1] if own else ""))
        entries = [" ".join(peak).strip() for peak in (latest, *peaks) if peak is not own]
        while len(",".join(entries)) > MARK_CHARS:
            entries.pop()
        return replace(baseline, mark=",".join(entries) or baseline.mark)

    # A peak that was stored without a currency is given the current one.
    renamed = Baseline(own[0]) if own and currency and not own[1] and reading.holds is False else None
    return replace(reading, reported=with_others(reading.reported), tracked=with_others(reading.tracked or renamed))
