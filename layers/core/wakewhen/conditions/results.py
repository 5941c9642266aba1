"""How what a condition found becomes a reading, cut to the size that a report and an event can carry."""

from wakewhen.conditions.document import Document
from wakewhen.conditions.readings import Baseline, Reading
from wakewhen.conditions.spec import Condition
from wakewhen.content.json import jsondata
from wakewhen.content.text import excerpt
from wakewhen.model.values import Json, digest
from wakewhen.rules.truncate import fit

VALUE_BYTES = 2000
DETAILS_BYTES = 7600
UNKNOWN = Reading(None)


def shown(value: Json) -> Json:
    """Cut a value to the size that a check report gives."""
    if isinstance(value, list | dict) or (isinstance(value, str) and len(value) > VALUE_BYTES // 16):
        return fit({"value": value}, VALUE_BYTES)[0]["value"]
    return value


def absolute(condition: Condition, true: bool, value: Json, words: str = "", part: Json = None) -> Reading:
    """Return an absolute condition's reading.

    `true` is its test's result before `not`, `words` is the excerpt, and `part` is what to show of a long value.
    """
    holds = true != condition.negated
    kept = value if part is None else part
    details, cut = fit({"value": kept}, DETAILS_BYTES) if holds else ({}, False)
    return Reading(
        holds,
        shown(kept),
        digest(jsondata.canonical(value)),
        details,
        truncated=holds and (cut or kept != value),
        excerpt=words if holds else "",
    )


def change(value: Json, details: dict[str, Json], words: str, reported: Baseline, cut: bool = False) -> Reading:
    """Return the reading of a change condition that holds."""
    details, clipped = fit(details, DETAILS_BYTES)
    return Reading(True, shown(value), details=details, truncated=cut or clipped, excerpt=words, reported=reported)


def json_excerpt(path: str, value: Json) -> str:
    return excerpt(f"{path or '$'}: {jsondata.as_text(shown(value))}")


def warn_no_match(document: Document, condition: Condition, what: str) -> None:
    remedy = "If it should be there already, check it against the reply's source, not a browser's inspector."
    document.warn("no_match", f"{what} finds nothing. {remedy}", condition)
