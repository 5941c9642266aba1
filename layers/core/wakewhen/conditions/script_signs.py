"""Looks for signs that a page's source lacks what its scripts would add. They decide whether a watch renders."""

import re

from wakewhen.conditions.document import Document
from wakewhen.conditions.readings import Reading, ScriptSigns
from wakewhen.conditions.spec import Condition, ConditionSet
from wakewhen.content.html import Html
from wakewhen.content.text import lines_of
from wakewhen.content.webpage.placeholders import LOADING, UNFILLED
from wakewhen.model.values import digest

_SLOTS = "main, [id]:is(div, section, span, p, ul, ol, table, tbody), [class]:is(div, ul, ol), tbody"


def script_signs(document: Document, html: Html, spec: ConditionSet, readings: list[Reading]) -> ScriptSigns | None:
    """Return the signs, or None if the page has no scripts or they are not worth running."""
    rendered = document.page.scripts == "ran"
    if not rendered and not html.has_script():
        return None
    lines = lines_of(html.whole_text())
    text = "\n".join(lines)
    unmatched = {warning.id for warning in document.warnings if warning.code == "no_match"}
    missing = sum(each.id in unmatched or _is_missing(each, readings[n]) for n, each in enumerate(spec.conditions))
    missing += spec.find is not None and spec.find.casefold() not in text.casefold()
    # A value that was found needs no script, but scripts may add to a text or a list.
    open_ended = not spec.conditions or any(each.type in ("content_changed", "new_items") for each in spec.conditions)
    shell = html.is_shell()
    if rendered or missing or (open_ended and (shell or _has_empty_slot(html, lines))):
        return ScriptSigns(shell, missing, len(text), digest(text.encode()))
    return None


def _is_missing(condition: Condition, reading: Reading) -> bool:
    """Whether what the condition looks for is absent, or is only a placeholder."""
    if condition.type in ("selector_exists", "text_contains"):
        return reading.holds is None or reading.holds == condition.negated
    if condition.selector and isinstance(reading.value, str):
        return bool(re.search(f"{LOADING}|{UNFILLED}", reading.value[:200], re.IGNORECASE))
    return reading.holds is None


def _has_empty_slot(html: Html, lines: list[str]) -> bool:
    """Whether the page has an empty element that a script could fill, or a text such as "Loading…".

    Most pages do. Any slot counts, since a needless try only slows the start, and a missed one blinds the watch.
    """
    contents = (slot.iter(include_text=True, skip_empty=True) for slot in html.root.css(_SLOTS))
    is_empty = (all(node.is_comment_node for node in nodes) for nodes in contents)
    return any(is_empty) or any(map(re.compile(LOADING, re.IGNORECASE).search, lines))
