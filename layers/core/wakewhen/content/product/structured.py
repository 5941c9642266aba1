"""A page's JSON-LD, microdata, RDFa and Open Graph data, all in the shape of JSON-LD."""

import re
from collections.abc import Callable
from contextlib import suppress

from selectolax.lexbor import LexborNode

from wakewhen.content.json import jsondata
from wakewhen.content.markup import Markup, ancestors
from wakewhen.content.numbers.elements import number_text
from wakewhen.model.values import Json

ELEMENT = "@element"
"""The key under which a thing from microdata has the `mem_id` of its element."""

_SCOPE = "[itemscope], [typeof]"
_PROPERTIES = {"name", "price", "lowPrice", "minPrice", "priceType", "priceCurrency", "availability", "itemCondition"}
_PROPERTIES |= {"sku", "mpn", "gtin", "gtin13", "color", "size", "url"}
_PRICE_TAGS = ("product:sale_price:amount", "product:price:amount", "og:price:amount", "og:product:price:amount")
_CURRENCY_TAGS = tuple(tag.replace("amount", "currency") for tag in _PRICE_TAGS)
_STOCK_TAGS = ("product:availability", "og:availability", "og:product:availability")


class ShownText(str):
    """A value as the page shows it to people, in the page's language, not as it states it for machines."""

    __slots__ = ()


def _json_ld(markup: Markup) -> list[Json]:
    roots = []
    for script in markup.select("script[type*='ld+json' i]"):
        try:
            roots.append(jsondata.parse_embedded(text := script.text()))
        except ValueError:
            # Templates leave a comma after the last member.
            with suppress(ValueError):
                roots.append(jsondata.parse_embedded(re.sub(r",(?=\s*[}\]])", "", text)))
    return roots


def _microdata(markup: Markup) -> list[Json]:
    """Microdata and RDFa, in the shape of JSON-LD."""
    things: dict[int, dict[str, Json]] = {}
    roots: list[Json] = []
    loose: dict[str, Json] = {"@type": "Offer"}
    for node in markup.select(f"{_SCOPE}, [itemprop], [typeof] [property]"):
        attributes = node.attributes
        names = [
            re.split("[/:]", name)[-1]
            for name in (attributes.get("itemprop") or attributes.get("property") or "").split()
        ]
        value: Json
        if "itemscope" in attributes or "typeof" in attributes:
            value = things[node.mem_id] = {
                "@type": attributes.get("itemtype") or attributes.get("typeof"),
                ELEMENT: node.mem_id,
            }
        elif _PROPERTIES.isdisjoint(names):
            continue
        else:
            value = _property_value(markup, node)
        owner = next((things[outer.mem_id] for outer in ancestors(node) if outer.mem_id in things), None)
        if isinstance(value, dict) and (owner is None or not names):
            # A product inside a list is one of many, even if it is not marked as the list's member.
            if owner is None or not re.search("List|Product", str(owner["@type"])):
                roots.append(value)
            continue
        for name in names:
            (loose if owner is None else owner).setdefault(name, []).append(value)
    return roots or [loose]


def _property_value(markup: Markup, node: LexborNode) -> str:
    stated = (node.attrs.get(name) for name in ("content", "value", "href", "resource"))
    return next(filter(None, stated), None) or ShownText(number_text(markup, node, struck=set()).strip())


def _open_graph(markup: Markup) -> list[Json]:
    tags: dict[str, list[str]] = {}
    for meta in markup.meta_tags:
        name = meta.get("property") or meta.get("name") or ""
        if content := meta.get("content"):
            tags.setdefault(name.lower(), []).append(content)
    prices = next((tags[name] for name in _PRICE_TAGS if name in tags), [])
    currencies = next((tags[name] for name in _CURRENCY_TAGS if name in tags), [])
    states = [state for name in _STOCK_TAGS for state in tags.get(name, [])]
    offers = [{"price": price, "priceCurrency": currencies[index : index + 1]} for index, price in enumerate(prices)]
    return [{"@type": "Product", "name": tags.get("og:title"), "availability": states, "offers": offers or [{}]}]


SOURCES: dict[str, Callable[[Markup], list[Json]]] = {
    "json-ld": _json_ld,
    "microdata": _microdata,
    "open-graph": _open_graph,
}
"""The kinds of structured data, the most trusted first."""
