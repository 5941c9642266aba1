"""Whether an element or a text is there."""

from wakewhen.conditions.document import Document
from wakewhen.conditions.readings import Reading
from wakewhen.conditions.results import UNKNOWN, absolute, warn_no_match
from wakewhen.conditions.spec import Condition
from wakewhen.content.json import jsondata
from wakewhen.content.text import excerpt, find, normalised


def selector_exists(document: Document, condition: Condition) -> Reading:
    markup = document.markup
    node = markup.first(condition.selector or "")
    if node is None:
        warn_no_match(document, condition, "The selector")
        return UNKNOWN if document.blank else absent(document, condition)
    if condition.negated:
        return absolute(condition, True, True)
    before, after = markup.surroundings(node)
    words = document.text(before + markup.text(node) + after)
    return absolute(condition, True, True, excerpt(words, len(document.text(before))))


def text_contains(document: Document, condition: Condition) -> Reading:
    text = document.whole_text
    if not text and document.blank:
        return UNKNOWN
    span = find(text, normalised(jsondata.as_text(condition.value)), condition.ignore_case is not False)
    if span is None:
        return absent(document, condition)
    return absolute(condition, True, True, excerpt(text, span[0]).replace("\n", " "))


def absent(document: Document, condition: Condition) -> Reading:
    """The reading when what was looked for is not there. Its excerpt is what the page says instead."""
    return absolute(condition, False, False, _page_excerpt(document) if condition.negated else "")


def _page_excerpt(document: Document) -> str:
    if document.kind == "json":
        return excerpt(jsondata.as_text(document.json))
    text = document.whole_text
    heading = document.markup.first("h1") if document.kind == "html" else None
    start = text.find(document.text(document.markup.text(heading))) if heading is not None else 0
    return excerpt(text[max(start, 0) :])
