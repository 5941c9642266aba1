"""What a script's `tools.web.get` receives for a page."""

from contextlib import suppress

from wakewhen.conditions.document import Document, within_limits
from wakewhen.conditions.spec import Condition, ConditionSet
from wakewhen.content.markup import validate_selector
from wakewhen.content.page import Page
from wakewhen.model.errors import CheckFailed, invalid
from wakewhen.model.values import Json, encode


def extract(page: Page, selector: str | None) -> bytes:
    """Return, as JSON, the reply's JSON value or else its visible text. With a selector, each match's text."""
    if selector is not None:
        try:
            validate_selector(selector)
        except ValueError as error:
            raise invalid("selector", str(error)) from None
    document = Document(page, ConditionSet((Condition("get", "content_changed", selector),)))
    with within_limits():
        if selector is None:
            return encode(_whole(document))
        return encode([document.text(document.markup.text(node)) for node in document.markup.select(selector)])


def _whole(document: Document) -> Json:
    if document.kind == "json":
        return "" if document.blank else document.json
    # Many servers send JSON as plain text or as HTML.
    if document.data.lstrip().startswith((b"{", b"[")):
        with suppress(CheckFailed):
            return document.json
    return document.whole_text
