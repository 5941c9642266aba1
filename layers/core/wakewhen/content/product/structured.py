"""A product's price and availability, from a page's JSON-LD, microdata, RDFa or Open Graph data."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from wakewhen.content.json import jsondata
from wakewhen.content.markup import Markup, ancestors
from wakewhen.content.numbers.numbers import Number, first_number
from wakewhen.model.enums import ProductField
from wakewhen.model.values import Json
from wakewhen.model.warnings import WarningCode

IN_STOCK = ("InStock", "LimitedAvailability", "OnlineOnly", "InStoreOnly", "MadeToOrder")
AVAILABILITIES = (*IN_STOCK, "PreSale", "PreOrder", "BackOrder", "Reserved", "OutOfStock", "SoldOut", "Discontinued")
"""The best first."""
_SPELLINGS = {name.lower(): name for name in AVAILABILITIES} | {
    "available": "InStock",
    "availablefororder": "BackOrder",
    "pending": "PreOrder",
    "oos": "OutOfStock",
    "unavailable": "OutOfStock",
    "notavailable": "OutOfStock",
}
# Only these lead to the page's own product. Related products, lists and reviews hang from other properties.
_TOWARDS_PRODUCT = ("@graph", "mainEntity", "about", "object")
_TOWARDS_OFFERS = ("offers", "hasVariant", "model")
_NOT_THE_PRICE = re.compile("ListPrice|StrikethroughPrice|MSRP|SRP|InvoicePrice|MinimumAdvertisedPrice")
_SCOPE = "[itemscope], [typeof]"
_PRICE_TAGS = ("product:sale_price:amount", "product:price:amount", "og:price:amount", "og:product:price:amount")
_STOCK_TAGS = ("product:availability", "og:availability", "og:product:availability")


class Field(NamedTuple):
    product_name: str
    value: Json = None
    doubt: WarningCode | None = None


class Shown(str):
    """A price as the page shows it to people, in the page's language, not as it states it for machines."""

    __slots__ = ()


def product_field(markup: Markup, field: ProductField, decimal: str | None) -> Field:
    """From the first source that states it."""
    doubt: WarningCode | None = None
    for source in (_json_ld, _microdata, _open_graph):
        name, offers = _offers(source(markup))
        if field == "price":
            numbers = [_number(price, markup.lang, decimal) for offer in offers for price in _prices(offer)]
            doubt = next((number.doubt for number in numbers if number.value is None), doubt)
            if prices := [number.value for number in numbers if number.value is not None]:
                return Field(name, jsondata.from_decimal(min(prices)))
        elif states := {_availability(state) for offer in offers for state in _all(offer, "availability")} - {""}:
            best = min(states, key=AVAILABILITIES.index)
            return Field(name, best in IN_STOCK if field == "inStock" else best)
    return Field("", doubt=doubt)


def _all(thing: Json, name: str) -> list[Json]:
    """A property's values: any of them may be given alone or as a list."""
    value = thing.get(name, thing.get(f"schema:{name}")) if isinstance(thing, dict) else None
    return [one for one in (value if isinstance(value, list) else [value]) if one is not None and one != ""]


def _reachable(things: list[Json], names: tuple[str, ...], by_id: dict[str, Json]) -> Iterator[Json]:
    stack, seen = things[::-1], set()
    while stack:
        thing = stack.pop()
        if isinstance(thing, list):
            stack += thing[::-1]
        elif isinstance(thing, dict):
            thing = by_id.get(str(thing.get("@id")), thing) if thing.keys() <= {"@id", "@type"} else thing
            if id(thing) not in seen:
                seen.add(id(thing))
                yield thing
                stack += [_all(thing, name) for name in reversed(names)]


def _offers(roots: list[Json]) -> tuple[str, list[Json]]:
    """The name and offers of the page's product: the first thing on offer, with its variants."""
    things = list(_reachable(roots, _TOWARDS_PRODUCT, {}))
    by_id = {str(thing["@id"]): thing for thing in things if "@id" in thing and thing.keys() - {"@id", "@type"}}
    products = [thing for thing in things if any(_all(thing, name) for name in _TOWARDS_OFFERS)]
    products.sort(key=lambda thing: "Product" not in str(thing.get("@type")))
    if products:
        kinship = ("name", "isVariantOf", "inProductGroupWithID")
        first = products[0]
        products = [
            one
            for one in products
            if one.get("name") == first.get("name") or any(one.get(k) and one.get(k) == first.get(k) for k in kinship)
        ]
    else:
        products = [thing for thing in things if re.search("Offer|Product", str(thing.get("@type")))]
    name = next((name for product in products for name in _all(product, "name") if isinstance(name, str)), "")
    return name, list(_reachable(products, _TOWARDS_OFFERS, by_id))


def _prices(offer: Json) -> list[Json]:
    specifications = [
        one for one in _all(offer, "priceSpecification") if not _NOT_THE_PRICE.search(str(_all(one, "priceType")))
    ]
    specified = [price for one in specifications for price in _all(one, "price") or _all(one, "minPrice")]
    # A specification beside a price is mostly the price by the kilo or the month.
    return _all(offer, "lowPrice") or _all(offer, "price")[:1] or specified


def _plain(value: Json) -> Json:
    return value.get("@value", value.get("@id")) if isinstance(value, dict) else value


def _number(price: Json, lang: str, decimal: str | None) -> Number:
    price = _plain(price)
    if not isinstance(price, str) or not (decimal or isinstance(price, Shown)):
        number = jsondata.as_number(price)
        if number is not None:
            return Number(number)
    return first_number(price if isinstance(price, str) else "", lang, decimal, is_price=True)


def _availability(state: Json) -> str:
    last_part = re.split("[/:#]", str(_plain(state)).strip().rstrip("/"))[-1]
    return _SPELLINGS.get(re.sub("[^a-z]", "", last_part.lower()), "")


def _json_ld(markup: Markup) -> list[Json]:
    roots = []
    for script in markup.select("script[type*='ld+json' i]"):
        # Templates leave a comma after the last member.
        for text in (script.text(), re.sub(r",(?=\s*[}\]])", "", script.text())):
            try:
                roots.append(jsondata.parse_embedded(text))
                break
            except ValueError:
                continue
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
            value = things[node.mem_id] = {"@type": attributes.get("itemtype") or attributes.get("typeof")}
        elif {"name", "price", "lowPrice", "minPrice", "priceType", "availability"}.isdisjoint(names):
            continue
        else:
            value = _stated(markup, node)
        owner = next((things[outer.mem_id] for outer in ancestors(node) if outer.mem_id in things), None)
        if isinstance(value, dict) and (owner is None or not names):
            # A product inside a list is one of many, even if it is not marked as the list's member.
            if owner is None or not re.search("List|Product", str(owner["@type"])):
                roots.append(value)
            continue
        for name in names:
            (loose if owner is None else owner).setdefault(name, []).append(value)
    return roots or [loose]


def _stated(markup: Markup, node: LexborNode) -> str:
    stated = (node.attrs.get(name) for name in ("content", "value", "href", "resource"))
    return next(filter(None, stated), None) or Shown(markup.number_text(node).strip())


def _open_graph(markup: Markup) -> list[Json]:
    tags: dict[str, list[str]] = {}
    for meta in markup.select("meta[content]"):
        name = meta.attrs.get("property") or meta.attrs.get("name") or ""
        if content := meta.attrs.get("content"):
            tags.setdefault(name.lower(), []).append(content)
    prices = next((tags[name] for name in _PRICE_TAGS if name in tags), [])
    offers: list[Json] = [{"price": price} for price in prices]
    offers += [{"availability": tags[name]} for name in _STOCK_TAGS if name in tags]
    return [{"name": tags.get("og:title"), "offers": offers}]
