"""A reply as its conditions see it: decoded, parsed on first use, and without the parts that are ignored."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from json import JSONDecodeError

from w3lib.encoding import html_encoding, html_to_unicode

from wakewhen.conditions.kinds import Kind, file_kind, kind_of, names_markup_or_json, needs_json
from wakewhen.conditions.spec import Condition, ConditionSet
from wakewhen.content import regexes
from wakewhen.content.html import Html
from wakewhen.content.json import jsondata, paths
from wakewhen.content.markup import Markup
from wakewhen.content.page import Page
from wakewhen.content.text import BREAK, lines_of, normalised
from wakewhen.model.errors import CheckFailed
from wakewhen.model.values import Json
from wakewhen.model.warnings import CheckWarning, WarningCode

_NO_ELEMENTS = "The reply is a PDF, which has no elements. Use text_contains or content_changed, with no selector."
_GARBLED = "The reply should be text, but is not. It may be compressed without a Content-Encoding header."
_NOT_TEXT = "The reply is a file that is not text. Only content_changed, with no selector, can watch it."


@contextmanager
def within_limits() -> Iterator[None]:
    """Fail the check with `too_complex` if reading the page exhausts the stack or the memory."""
    try:
        yield
    except (RecursionError, MemoryError):
        raise CheckFailed("too_complex", "The page is nested too deeply, or takes too much memory, to read.") from None


class Document:
    def __init__(self, page: Page, spec: ConditionSet, format_1: bool = False) -> None:
        self.page = page
        self.format_1 = format_1
        """Whether to read the page by the rules under which format 1's baselines were made."""
        self.warnings: list[CheckWarning] = []
        self._spec = spec
        self._regexes = [entry.regex for entry in spec.ignore if entry.regex]

    def warn(self, code: WarningCode, message: str, condition: Condition) -> None:
        warning = CheckWarning(code, message, condition.id)
        if warning not in self.warnings:
            self.warnings.append(warning)

    @cached_property
    def as_in_format_1(self) -> "Document":
        return Document(self.page, self._spec, format_1=True)

    @cached_property
    def data(self) -> bytes:
        """The body in UTF-8, which the parsers take. Most bodies already are, and a round trip costs half a parse."""
        page, content_type = self.page, self.page.content_type
        if "json" in content_type or any(map(needs_json, self._spec.conditions)):
            # JSON is UTF-8 unless the header names a charset first. A <meta> inside a string must not decide it.
            content_type += "; charset=utf-8"
        if html_encoding(content_type, page.body, url=page.url) == "utf-8":
            return page.body.removeprefix(BOM_UTF8)
        return html_to_unicode(content_type, page.body, url=page.url)[1].encode()

    @cached_property
    def kind(self) -> Kind:
        page = self.page
        file = None if self.format_1 else file_kind(page.body, page.content_type)
        if file == "binary" and names_markup_or_json(page.content_type):
            raise CheckFailed("unreadable", _GARBLED)
        return file or kind_of(self.data, page.content_type, self._spec.content_kind, self._spec.conditions)

    @cached_property
    def web_page(self) -> Html | None:
        """The parsed page, if the reply is a success and is HTML."""
        markup = self.markup if 200 <= self.page.status < 300 and self.kind == "html" else None
        return markup if isinstance(markup, Html) else None

    @cached_property
    def markup(self) -> Markup:
        markup: Markup
        if self.kind == "html":
            selectors = [condition.selector or "" for condition in self._spec.conditions]
            markup = Html(self.data, self.page.url, "noscript" in " ".join(selectors).lower(), self.format_1)
        elif self.kind == "xml":
            from wakewhen.content.xml import Xml

            markup = Xml(self.data, self.page.url)
        elif self.blank:
            markup = Html(b"", self.page.url)
        elif self.kind in ("pdf", "binary"):
            raise CheckFailed("unreadable", _NO_ELEMENTS if self.kind == "pdf" else _NOT_TEXT)
        else:
            served = "JSON" if self.kind == "json" else "plain text"
            raise CheckFailed("unreadable", f"The reply is {served}, not HTML or XML. If it is, set contentKind.")
        for entry in self._spec.ignore:
            if entry.selector:
                markup.remove(entry.selector)
        return markup

    @cached_property
    def json(self) -> Json:
        try:
            return self.without_ignored(jsondata.parse(self.data.decode(errors="replace")))
        except ValueError as error:
            where = f" at line {error.lineno}, column {error.colno}" if isinstance(error, JSONDecodeError) else ""
            faults = {b"": "is empty", b"<": "is markup, not JSON"}
            found = faults.get(self.data.lstrip()[:1], f"is not valid JSON{where}")
            # A post and a tool's result have no URL.
            advice = "Check the URL, or set contentKind."
            message = f"The reply {found}. {advice}" if self.page.url else f"The content {found}."
            raise CheckFailed("unreadable", message) from None

    @cached_property
    def blank(self) -> bool:
        """Whether it shows nothing at all. A blank page does not prove that something is gone."""
        if self.kind == "html":
            return isinstance(self.markup, Html) and self.markup.blank
        return self.kind not in ("pdf", "binary") and not self.data.strip()

    @cached_property
    def raw_text(self) -> str:
        """The text of the whole reply, before ignored regexes are erased. For JSON, each key and value is a line."""
        if self.kind == "json":
            return BREAK.join(map(jsondata.as_text, jsondata.scalars(self.json, keys=True)))
        if self.kind == "text":
            return BREAK.join(self.data.decode(errors="replace").splitlines())
        if self.kind == "pdf":
            from wakewhen.content.pdf import pdf_text

            return pdf_text(self.page.body)
        return self.markup.whole_text()

    @cached_property
    def whole_text(self) -> str:
        # A phrase must not run from one key or value into the next.
        return "\n".join(lines_of(self.raw_text)) if self.kind == "json" else self.text(self.raw_text)

    def lines(self, raw: str) -> list[str]:
        lines = lines_of(raw)
        return lines_of(self.erased("\n".join(lines)).replace("\n", BREAK)) if self._regexes else lines

    def text(self, raw: str) -> str:
        return " ".join(self.lines(raw)) if self._regexes else normalised(raw)

    def erased(self, text: str) -> str:
        for pattern in self._regexes:
            text = regexes.erase(pattern, text)
        return text

    @property
    def erases(self) -> bool:
        return bool(self._regexes)

    def without_ignored(self, value: Json) -> Json:
        for entry in self._spec.ignore:
            if entry.path:
                paths.compiled(entry.path).remove(value)
        return jsondata.with_strings(value, self.erased) if self._regexes else value
