"""Finds what a condition is about: an element's text, the values at a path, a product's field or the status."""

from collections.abc import Callable
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from wakewhen.conditions.document import Document
from wakewhen.conditions.readings import Reading
from wakewhen.conditions.results import json_excerpt, warn_no_match
from wakewhen.conditions.spec import Condition
from wakewhen.content.json import jsondata, paths
from wakewhen.content.numbers.amounts import intended_number
from wakewhen.content.numbers.elements import format_1_number_text, number_text, struck_by_style
from wakewhen.content.numbers.numbers import CENTS, Number, first_number
from wakewhen.content.text import BREAK, GAP, excerpt, normalised
from wakewhen.model.errors import CheckFailed
from wakewhen.model.values import Json
from wakewhen.model.warnings import WarningCode

if TYPE_CHECKING:
    from wakewhen.content.product.listing import ProductPage

DOUBTS: dict[WarningCode, str] = {
    "not_a_number": 'The value is not a number. Point the condition at the number, or for a version set as: "version".',
    "ambiguous_number": 'The separator could be the decimal mark or grouping. Set decimal to "." or ",".',
    "several_numbers": "There are several numbers, and only one is read. Narrow the condition to the one you mean.",
}
_PRODUCT_PAGES: WeakKeyDictionary[Document, dict[str | None, "ProductPage"]] = WeakKeyDictionary()
_ESCAPED_MARKS = {ord(CENTS): "\ue000", ord(GAP): " \ue001 "}
"""CENTS and GAP count as white space, so private characters carry them through `Document.lines`."""


def plain_number(value: Json) -> Number:
    number = jsondata.as_number(value)
    return Number(number, "not_a_number" if number is None else None)


class Subject(NamedTuple):
    values: list[Json]
    """Empty if the page does not have it."""
    excerpt: Callable[[Json, int], str]
    """Makes the excerpt, given the value that is reported and, if that is text, a position in it."""
    plural: bool = False
    known: bool = True
    """False if the page is so empty that nothing follows from it."""
    number: Callable[[Json], Number] = plain_number
    name: str = ""
    """A product's name."""
    source: str | None = None
    """Where a product's field was read."""
    currency: str = ""
    """The currency of a product's price."""

    @property
    def value(self) -> Json:
        return self.values if self.plural else next(iter(self.values), None)


def subject_of(document: Document, condition: Condition) -> Subject:
    if condition.type == "status":
        return Subject([document.page.status], lambda status, _: f"HTTP {status}" if status else "No reply")
    if condition.type == "selector_text":
        return _element(document, condition)
    return _product(document, condition) if condition.type == "product" else _path(document, condition)


def numbers_of(document: Document, condition: Condition, subject: Subject) -> list[Decimal]:
    """The subject's values that are numbers, with a warning for any doubt."""
    numbers = [subject.number(value) for value in subject.values]
    for doubt in dict.fromkeys(number.doubt for number in numbers):
        if doubt:
            document.warn(doubt, DOUBTS[doubt], condition)
    return [number.value for number in numbers if number.value is not None]


def matches_of(
    document: Document, condition: Condition, find: Callable[[Json], list[Json] | None] | None = None
) -> list[Json] | None:
    """The values at the condition's path, or those that `find` gives. None if its selector finds no element."""
    find = find or paths.compiled(condition.path or "").find
    if condition.selector is None:
        return find(document.json)
    nodes = document.markup.select(condition.selector)
    readable = False
    # A page has several JSON-LD scripts, in no fixed order, so the first in which the path exists is used.
    for node in nodes:
        try:
            embedded = jsondata.parse_embedded(node.text())
        except ValueError:
            continue
        readable = True
        if matches := find(document.without_ignored(embedded)):
            return matches
    if nodes and not readable:
        raise CheckFailed("unreadable", f"The element that condition {condition.id} selects holds no valid JSON.")
    return [] if nodes else None


def _element(document: Document, condition: Condition) -> Subject:
    markup = document.markup
    node = markup.first(condition.selector or "")
    raw = None
    if node is not None:
        raw = markup.attribute(node, condition.attribute) if condition.attribute else markup.text(node)
    if node is None or raw is None:
        warn_no_match(document, condition, "The selector" if node is None else "The attribute")
        return Subject([], lambda *_: "", known=not document.blank)
    text = document.text(raw)

    def around(_: Json, focus: int) -> str:
        before, after = markup.surroundings(node)
        own = document.text(markup.text(node)) if condition.attribute else text
        before, after = document.text(before + "|")[:-1], document.text("|" + after)[1:]
        words = f"{before}{own} {text} {after}" if condition.attribute else before + own + after
        return excerpt(" ".join(words.split()), len(before) + (len(own) if condition.attribute else focus))

    @cache
    def number(_: Json) -> Number:
        if condition.attribute:
            source = text
        elif document.format_1:
            source = format_1_number_text(markup, node)
        else:
            source = number_text(markup, node, struck_by_style(markup))
        if condition.attribute and condition.attribute.lower() == "content" and not condition.decimal:
            # Metadata is written for machines, whatever the page's language.
            if (plain := plain_number(source)).value is not None:
                return plain
        elif document.erases:
            source = BREAK.join(document.lines(source.translate(_ESCAPED_MARKS)))
            source = source.replace("\ue000", CENTS).replace("\ue001", GAP)
        return _text_number(document, source, markup.lang, condition)

    return Subject([text], around, known=bool(text or condition.attribute) or not document.blank, number=number)


def _path(document: Document, condition: Condition) -> Subject:
    path = condition.path or ""
    matches = matches_of(document, condition)
    if not matches:
        warn_no_match(document, condition, "The selector" if matches is None else "The path")

    def words(value: Json, focus: int) -> str:
        return excerpt(f"{path}: {value}", len(path) + 2 + focus) if focus else json_excerpt(path, value)

    def number(value: Json) -> Number:
        if condition.decimal and isinstance(value, str):
            return _text_number(document, value, "", condition)
        return plain_number(value)

    known = matches is not None or not document.blank
    return Subject(matches or [], words, paths.compiled(path).plural, known, number)


def _text_number(document: Document, text: str, lang: str, condition: Condition) -> Number:
    return (first_number if document.format_1 else intended_number)(text, lang, condition.decimal)


def _product(document: Document, condition: Condition) -> Subject:
    from wakewhen.content.product.listing import format_1_listing

    field, decimal = condition.field or "price", condition.decimal
    if document.format_1:
        listing = format_1_listing(document.markup, decimal)
    else:
        listing = product_page(document, decimal).listing(condition.variant, with_stock=field != "price")
    value, source = listing.field(field)
    price = listing.price if field == "price" else None
    doubt = price.doubt if price and value is None else None
    if doubt:
        document.warn(doubt, DOUBTS[doubt], condition)
    elif listing.lacks_variant:
        keys = ", ".join(variant.key[:40] for variant in product_page(document, decimal).variants()[:10])
        remedy = f"It has: {keys}." if keys else "It lists none: watch the variant's own URL, or use selector_text."
        document.warn("no_match", f"The page has no such variant. {remedy}", condition)
    elif value is None:
        message = f"Neither the page's data nor its text gives a product's {field}. Use selector_text instead."
        document.warn("no_match", message, condition)
    name = normalised(f"{listing.name[:200]} {condition.variant or ''}")
    return Subject(
        [] if value is None else [value],
        lambda found, _: json_excerpt(normalised(f"{name} {field}"), found),
        known=value is not None or not (doubt or document.blank),
        number=(lambda _: price._replace(doubt=None)) if price else plain_number,
        name=name,
        source=None if value is None else source,
        currency=price.currency if price else "",
    )


def product_page(document: Document, decimal: str | None = None) -> "ProductPage":
    """Return the document's product. It is read once, however many conditions ask."""
    from wakewhen.content.product.listing import ProductPage

    pages = _PRODUCT_PAGES.setdefault(document, {})
    if decimal not in pages:
        pages[decimal] = ProductPage(document.markup, decimal)
    return pages[decimal]


def with_origin(reading: Reading, subject: Subject) -> Reading:
    """Add where a product's field was read, and its currency, to the reading and to its entry in an event."""
    if subject.source is None:
        return reading
    origin = {"source": subject.source} | ({"currency": subject.currency} if subject.currency else {})
    details = reading.details | origin if reading.holds else reading.details
    return replace(reading, details=details, source=subject.source, currency=subject.currency or None)
