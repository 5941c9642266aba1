"""The products in structured data, each as a flat list of offers."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from wakewhen.content.json import jsondata
from wakewhen.content.numbers.amounts import amounts_in
from wakewhen.content.numbers.currencies import currency_of
from wakewhen.content.numbers.numbers import Number, first_number
from wakewhen.content.product.heading import NAME_CHARS
from wakewhen.content.product.structured import ELEMENT, ShownText
from wakewhen.content.text import normalised
from wakewhen.model.values import Json

IN_STOCK = ("InStock", "LimitedAvailability", "OnlineOnly", "InStoreOnly", "MadeToOrder")
SOLD_OUT = ("Reserved", "OutOfStock", "SoldOut", "Discontinued")
AVAILABILITIES = (*IN_STOCK, "PreSale", "PreOrder", "BackOrder", *SOLD_OUT)
"""From the most available to the least."""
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
_CODES = ("sku", "mpn", "productID", "gtin", "gtin8", "gtin12", "gtin13", "gtin14")
_NOT_THE_PRICE = re.compile("ListPrice|StrikethroughPrice|MSRP|SRP|InvoicePrice|MinimumAdvertisedPrice")
_NOT_A_PURCHASE = re.compile("LeaseOut|Installment|Downpayment|DeliveryCharge")
_NOT_NEW = re.compile(r"(?:^|[/:])(used|refurbished|damaged)", re.IGNORECASE)


class Offer(NamedTuple):
    price: Number | None = None
    availability: str = ""
    codes: tuple[str, ...] = ()
    """SKUs, barcodes and the like, its own first."""
    labels: tuple[str, ...] = ()
    """Its name, colour, size and so on."""
    urls: tuple[str, ...] = ()
    is_new: bool = True
    """Whether anybody can buy one new, and not only used, in bulk or as a member."""
    currency: str = ""

    @property
    def amount(self) -> Decimal | None:
        return self.price.value if self.price else None


class Product(NamedTuple):
    name: str
    offers: list[Offer]
    urls: list[str]
    element: int | None
    """The `mem_id` of its element, if it is from microdata."""
    may_be_free: bool
    """An event or an app may cost nothing. On goods, a price of 0 is a placeholder."""


def products_in(roots: list[Json], lang: str, decimal: str | None, format_1: bool = False) -> list[Product]:
    """Return the products in the page's order. Things that share a name or a group are one product's variants."""
    things = list(_reachable(roots))
    by_id = {str(thing["@id"]): thing for thing in things if "@id" in thing and thing.keys() - {"@id", "@type"}}
    offered = [thing for thing in things if any(_all(thing, name) for name in _TOWARDS_OFFERS)]
    offered.sort(key=lambda thing: "Product" not in str(thing.get("@type")))
    groups: dict[str, list[Json]] = {}
    for thing in offered:
        own_id = _texts(thing, "@id") if _all(thing, "hasVariant") else []
        keys = own_id + _texts(thing, "isVariantOf", "inProductGroupWithID", "productGroupID", "name")
        groups.setdefault(keys[0] if keys else "", []).append(thing)
    if not offered and (loose := [thing for thing in things if re.search("Offer|Product", str(thing.get("@type")))]):
        groups[""] = loose
    flattener = _Flattener(by_id, lang, decimal, format_1)
    return [
        Product(
            next((name for thing in group for name in _texts(thing, "name")), ""),
            [offer for thing in group for offer in flattener.offers(thing, Offer())],
            [url for thing in group for url in _texts(thing, "url")],
            element if isinstance(element := group[0].get(ELEMENT), int) else None,
            re.search("Event|Application|Game|Course", str(group[0].get("@type"))) is not None,
        )
        for group in groups.values()
    ]


class _Flattener:
    def __init__(self, by_id: dict[str, Json], lang: str, decimal: str | None, format_1: bool) -> None:
        self._by_id, self._lang, self._decimal, self._format_1 = by_id, lang, decimal, format_1
        self._seen: set[int] = set()

    def offers(self, thing: Json, outer: Offer) -> list[Offer]:
        """The innermost offers. Each inherits what it does not state from the things around it."""
        if isinstance(thing, list):
            return [offer for one in thing for offer in self.offers(one, outer)]
        if isinstance(thing, dict) and thing.keys() <= {"@id", "@type"}:
            thing = self._by_id.get(str(thing.get("@id")), thing)
        if not isinstance(thing, dict) or id(thing) in self._seen:
            return []
        self._seen.add(id(thing))
        own = self._described(thing, outer)
        inner = [offer for name in _TOWARDS_OFFERS for offer in self.offers(_all(thing, name), own)]
        prices = [self._number(price, own.currency) for price in _prices(thing, self._format_1)]
        if any(offer.price for offer in inner) or not prices:
            return inner or [own]
        lowest = min(prices, key=lambda price: (price.value is None, price.value or 0))
        return [offer._replace(price=lowest) for offer in inner or [own]]

    def _described(self, thing: Json, outer: Offer) -> Offer:
        item = next(iter(_all(thing, "itemOffered")), None)
        states = {_availability(state) for state in _texts(thing, "availability")} - {""}
        condition = "".join(_texts(thing, "itemCondition")[:1])
        wear = _NOT_NEW.findall(condition)
        currencies = _texts(thing, "priceCurrency") + [
            code for one in _all(thing, "priceSpecification") for code in _texts(one, "priceCurrency")
        ]
        labels = [label for one in (thing, item) for label in _texts(one, "name", "color", "size", "material")]
        return Offer(
            None,
            min(states, key=AVAILABILITIES.index, default=outer.availability),
            (*_texts(thing, *_CODES), *_texts(item, *_CODES), *outer.codes)[:20],
            (*labels, *wear, *outer.labels)[:20],
            tuple(_texts(thing, "url", "@id")) or outer.urls,
            (not wear if condition else outer.is_new) and not _has_special_terms(thing),
            currency_of(currencies[0]) if currencies else outer.currency,
        )

    def _number(self, price: Json, currency: str) -> Number:
        price = _plain(price)
        if not isinstance(price, str) or not (self._decimal or isinstance(price, ShownText)):
            number = jsondata.as_number(price)
            if number is not None:
                return Number(number, None, currency)
        text = price if isinstance(price, str) else ""
        currency = currency or next((currency_of(amount.currency) for amount in amounts_in(text[:100])), "")
        return first_number(text, self._lang, self._decimal, is_price=True)._replace(currency=currency)


def _all(thing: Json, name: str) -> list[Json]:
    """A property's values: any of them may be given alone or as a list."""
    value = thing.get(name, thing.get(f"schema:{name}")) if isinstance(thing, dict) else None
    if value is None:
        return []
    return [one for one in (value if isinstance(value, list) else [value]) if one is not None and one != ""]


def _plain(value: Json) -> Json:
    return value.get("@value", value.get("@id", value.get("name"))) if isinstance(value, dict) else value


def _texts(thing: Json, *names: str) -> list[str]:
    values = (_plain(value) for name in names for value in _all(thing, name))
    return [normalised(str(value))[:NAME_CHARS] for value in values if isinstance(value, str | int | float | Decimal)]


def _reachable(roots: list[Json]) -> Iterator[Json]:
    stack = roots[::-1]
    while stack:
        thing = stack.pop()
        if isinstance(thing, list):
            stack += thing[::-1]
        elif isinstance(thing, dict):
            yield thing
            stack += [_all(thing, name) for name in reversed(_TOWARDS_PRODUCT)]


def _prices(offer: Json, format_1: bool) -> list[Json]:
    specifications = [
        one for one in _all(offer, "priceSpecification") if not _NOT_THE_PRICE.search(str(_all(one, "priceType")))
    ]
    if not format_1:
        plain = [one for one in specifications if not _has_special_terms(one)]
        specifications = [one for one in plain if not _all(one, "referenceQuantity")] or plain or specifications
    specified = [price for one in specifications for price in _all(one, "price") or _all(one, "minPrice")]
    # A specification beside a price is usually the price by the kilo or the month.
    return _all(offer, "lowPrice") or _all(offer, "price")[:1] or specified


def _has_special_terms(thing: Json) -> bool:
    """Whether an offer or a price is for members, a bulk order, a rental, an instalment or delivery."""
    least = [jsondata.as_number(n) for quantity in _all(thing, "eligibleQuantity") for n in _all(quantity, "minValue")]
    kind = " ".join(_texts(thing, "@type", "businessFunction", "priceComponentType"))
    return bool(_all(thing, "validForMemberTier") or _NOT_A_PURCHASE.search(kind)) or any(n and n > 1 for n in least)


def _availability(state: str) -> str:
    last_part = re.split("[/:#]", state.rstrip("/"))[-1]
    return _SPELLINGS.get(re.sub("[^a-z]", "", last_part.lower()), "")
