"""Chooses and orders the conditions to suggest for a page."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice

from msgspec.structs import replace

from wakewhen.conditions.document import Document
from wakewhen.conditions.items.lists import items_of
from wakewhen.conditions.spec import Condition
from wakewhen.conditions.subjects import product_page
from wakewhen.conditions.suggestions import json_values, search
from wakewhen.conditions.suggestions.json_values import JsonSource
from wakewhen.conditions.suggestions.page_index import PageIndex, searchable
from wakewhen.conditions.suggestions.proposals import LARGE_BYTES, Proposal, brief, tried
from wakewhen.conditions.suggestions.repeated import list_selectors
from wakewhen.model.limits import URL_CHARS
from wakewhen.model.replies.suggestions import Suggestion

_MOST = 12
_MOST_TRIED = 10
"""Of each kind of proposal."""
_FEED_LINKS = "link[rel~=alternate i][href]:is([type*=rss i], [type*=atom i], [type*='feed+json' i])"
_PRICE = Condition("price", "product", op="changed", field="price")
_STOCK = Condition("stock", "product", op="changed", field="inStock")
_FEED = Condition("feed", "new_items")
_PAGE = Proposal("The content changes", Condition("page", "content_changed"))


class Suggester:
    def __init__(self, document: Document) -> None:
        self._document = document

    @cached_property
    def index(self) -> PageIndex | None:
        kind = self._document.kind
        is_small_xml = kind == "xml" and len(self._document.data) <= LARGE_BYTES
        return PageIndex(self._document.markup) if kind == "html" or is_small_xml else None

    def for_text(self, text: str) -> list[Suggestion]:
        """Suggest watching whatever holds this text."""
        index, document = self.index, self._document
        if not searchable(text):
            return []
        if index is None and document.kind != "json":
            return self._working([_PAGE], 1) if searchable(text) in searchable(document.whole_text) else []
        return _with_unique_ids(
            self._working(search.elements_with_text(index, text) if index else (), 5)
            + self._working(search.values_with_text(self._json, text), 3 if index else 8)
            + self._working(search.attributes_with_text(index, text) if index else (), 2)
        )

    def for_page(self, doubtful: Iterable[Condition]) -> list[Suggestion]:
        """Suggest what people usually watch, and alternatives to conditions that found nothing or several values."""
        if self._document.kind == "xml" and items_of(self._document, _FEED) is not None:
            return self._working([Proposal("A new entry in the feed", _FEED)], 1)
        is_json = self._document.kind == "json"
        product = self._working(self._product(), 2)
        values = chain(json_values.often_watched_values(self._json), json_values.plain_values(self._json))
        found = [
            *product,
            *self._working(self._lookalikes(doubtful), 3),
            *self._lists(1 if product else 3),
            *self._working(self._linked_feeds(), 2),
            *self._working(json_values.lists_of_records(self._json), 3 if is_json else 1),
            *self._working(values, 6 if is_json else 1),
            *self._working(self._variants() if product else (), 6),
        ]
        return _with_unique_ids(found[: _MOST - 1] + self._working([_PAGE], 1))

    @cached_property
    def _json(self) -> list[JsonSource]:
        return json_values.json_sources(self._document)

    def _working(self, proposals: Iterable[Proposal], most: int) -> list[Suggestion]:
        """Try the proposals on the page, and return the first few that read a value."""
        suggestions = (tried(self._document, one) for one in islice(proposals, _MOST_TRIED) if self._is_quick(one))
        return list(islice(filter(None, suggestions), most))

    def _is_quick(self, proposal: Proposal) -> bool:
        by_position = ":nth-of-type" in (proposal.condition.selector or "")
        return not by_position or (self.index is not None and self.index.can_select_by_position)

    def _product(self) -> Iterator[Proposal]:
        if self._document.kind == "html":
            yield Proposal("The price changes. To wait for a lower one, use the op lt or dropped", _PRICE)
            yield Proposal("The product comes into stock or sells out", _STOCK)

    def _variants(self) -> Iterator[Proposal]:
        for variant in product_page(self._document).variants():
            stock = replace(_STOCK, id="variant", variant=variant.key)
            yield Proposal(f"{brief(variant.name, 80)} comes into stock or sells out", stock)

    def _lookalikes(self, doubtful: Iterable[Condition]) -> Iterator[Proposal]:
        """Yield the values and elements whose names are like those in the conditions."""
        for condition in doubtful:
            if condition.type == "json_path":
                yield from search.values_named_like(self._json, condition.path or "")
            elif condition.type != "new_items" and condition.selector and self.index:
                yield from search.elements_named_like(self.index, condition.selector)

    def _lists(self, most: int) -> list[Suggestion]:
        selectors = list_selectors(self.index) if self.index else ()
        proposals = (Proposal("", Condition("new", "new_items", selector)) for selector in selectors)
        suggestions = self._working(proposals, most)
        for suggestion in suggestions:
            [first, *_] = self._document.markup.select(suggestion["condition"]["selector"])
            title = brief(self._document.text(self._document.markup.text(first)), 80)
            suggestion["description"] = f'A new item in the list that starts "{title}"'
        return suggestions

    def _linked_feeds(self) -> Iterator[Proposal]:
        for link in self._document.markup.select(_FEED_LINKS) if self._document.kind == "html" else ():
            url, title = self._document.markup.attribute(link, "href") or "", link.attrs.get("title")
            if url.startswith(("http://", "https://")) and len(url) <= URL_CHARS:
                name = f'the feed "{brief(self._document.text(title), 80)}"' if title else "a linked feed"
                yield Proposal(f"A new entry in {name}. Watch this suggestion's url, not the page", _FEED, url)


def _with_unique_ids(suggestions: list[Suggestion]) -> list[Suggestion]:
    """Drop repeats, and number the ids so that any of the conditions can share a watch."""
    unique = list({(str(one["condition"]), one.get("url")): one for one in suggestions}.values())
    ids: list[str] = []
    for suggestion in unique:
        ids.append(name := suggestion["condition"]["id"])
        if ids.count(name) > 1:
            suggestion["condition"]["id"] = f"{name}{ids.count(name)}"
    return unique
