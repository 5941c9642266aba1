"""What a script's `tools.web.get` receives for a page."""

from contextlib import suppress

from wakewhen.model.errors import CheckFailed, invalid
from wakewhen.model.pages import Page
from wakewhen.model.values import Json, encode
from wakewhen.model.watch import Condition, PageSpec
from wakewhen.pages.document import Document, within_limits
from wakewhen.pages.markup import vet_selector


def extract(page: Page, selector: str | None) -> bytes:
    """The JSON of the page's own JSON, else of its visible text; with a selector, of the matches' texts."""
    if selector is not None:
        try:
            vet_selector(selector)
        except ValueError as error:
            raise invalid("selector", str(error)) from None
    document = Document(page, PageSpec(page.url, (Condition("get", "content_changed", selector),)))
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
