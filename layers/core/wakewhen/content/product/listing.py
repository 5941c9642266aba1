"""The price and stock of a page's own product: its structured data, checked against what the page shows."""

from decimal import Decimal
from typing import NamedTuple

from wakewhen.content.json import jsondata
from wakewhen.content.markup import Markup, ancestors, resolve
from wakewhen.content.numbers.currencies import may_be_same
from wakewhen.content.numbers.numbers import Number
from wakewhen.content.product.heading import Heading, heading_of, share_in
from wakewhen.content.product.offers import AVAILABILITIES, IN_STOCK, SOLD_OUT, Offer, Product, products_in
from wakewhen.content.product.structured import SOURCES
from wakewhen.content.product.variants import Variant, linked, menu_offers, named, variants_among
from wakewhen.content.product.visible import VisibleProduct
from wakewhen.model.enums import ProductField
from wakewhen.model.values import Json

VISIBLE = "visible"
_ALIKE = 0.34
"""A product's name is like the page's heading or title if they share this much of their words."""


class ProductListing(NamedTuple):
    name: str
    price: Number | None = None
    price_source: str | None = None
    availability: str = ""
    availability_source: str | None = None
    lacks_variant: bool = False

    def field(self, field: ProductField) -> tuple[Json, str | None]:
        """Return the field's value, which is None if it is unknown, and where it was read."""
        if field == "price":
            amount = self.price.value if self.price else None
            return None if amount is None else jsondata.from_decimal(amount), self.price_source
        if not self.availability:
            return None, None
        return self.availability in IN_STOCK if field == "inStock" else self.availability, self.availability_source


class ProductPage:
    def __init__(self, markup: Markup, decimal: str | None = None) -> None:
        self._markup, self._decimal = markup, decimal
        heading = heading_of(markup)
        stated = {source: products_in(roots(markup), markup.lang, decimal) for source, roots in SOURCES.items()}
        own = {source: _own_product(products, heading, markup) for source, products in stated.items()}
        offered = {
            source: (product, offers)
            for source, product in own.items()
            if product and (offers := _stated_offers(product))
        }
        self._shown = VisibleProduct(markup, heading.node, decimal, bool(offered))
        self._offers = {
            source: offers
            for source, (product, offers) in offered.items()
            # A product with another name and another price than the page shows is a promoted one.
            if _likeness(product, heading) >= _ALIKE or not self._shown.price or self._is_shown(offers)
        }
        self._name = next(filter(None, (offered[source][0].name for source in self._offers)), heading.text)

    def variants(self) -> list[Variant]:
        found = next(filter(None, map(variants_among, self._offers.values())), [])
        if found or not (self._offers or self._shown.price):
            return found
        return variants_among([offer._replace(codes=()) for offer in menu_offers(self._markup, self._decimal)])

    def listing(self, variant: str | None = None, with_stock: bool = True) -> ProductListing:
        """Return the listing of the variant that is given or that the URL names, or else of the whole product.

        Without `with_stock`, the availability may be left out, which is quicker.
        """
        for source, offers in self._offers.items():
            chosen = (named(offers, variant) or None) if variant else linked(offers, self._markup.url)
            if chosen is not None:
                return self._of_whole() if chosen == offers else self._of_variant(chosen, source, offers)
        if variant or "=" in self._markup.url:
            return self._of_menu_choice(variant)
        return self._of_whole() if with_stock else ProductListing(self._name, *self._price())

    def _of_menu_choice(self, variant: str | None) -> ProductListing:
        whole = self._of_whole()
        menu = menu_offers(self._markup, self._decimal)
        chosen = named(menu, variant) if variant else linked(menu, self._markup.url)
        if not chosen:
            return ProductListing(self._name, lacks_variant=True) if variant else whole
        # A choice with no stock mark has the product's availability if the menu marks others, or the URL names it.
        inherits_stock = not variant or any(offer.availability for offer in menu)
        unmarked = whole.availability if inherits_stock or whole.availability in SOLD_OUT else ""
        chosen = [offer._replace(availability=offer.availability or unmarked) for offer in chosen]
        found = self._of_variant(chosen, VISIBLE, menu)
        return found if found.price else found._replace(price=whole.price, price_source=whole.price_source)

    def _of_variant(self, chosen: list[Offer], source: str, offers: list[Offer]) -> ProductListing:
        """Return a variant's listing. The visible price may be another's, so it counts only if all cost the same."""
        chosen = _new_offers(chosen)
        price, price_source = self._lowest(chosen), source
        if price and len({offer.amount for offer in offers}) == 1 and self._is_stale(price, offers):
            price, price_source = self._shown.price, VISIBLE
        return ProductListing(self._name, price, price_source, _best_availability(chosen), source, not chosen)

    def _of_whole(self) -> ProductListing:
        return ProductListing(self._name, *self._price(), *self._availability())

    def _price(self) -> tuple[Number | None, str | None]:
        doubtful = None
        for source, offers in self._offers.items():
            price = self._lowest(_new_offers(offers))
            if price and price.value is not None:
                if not self._is_stale(price, offers):
                    return price, source
                break
            doubtful = doubtful or price
        return (self._shown.price, VISIBLE) if self._shown.price else (doubtful, None)

    def _availability(self) -> tuple[str, str | None]:
        shown = self._shown
        for source, offers in self._offers.items():
            if stated := _best_availability(_new_offers(offers)):
                # A button proves little: many shops disable it with a script. And words may be about one variant.
                sold_out = stated in IN_STOCK and len(offers) == 1 and shown.near_statement == "OutOfStock"
                restocked = stated in SOLD_OUT and all(o.is_new for o in offers) and shown.near_statement == "InStock"
                if not (sold_out and not shown.can_buy) and not (restocked and shown.can_buy):
                    return stated, source
                break
        return shown.availability, VISIBLE

    def _lowest(self, offers: list[Offer]) -> Number | None:
        """The lowest price among the offers with the best availability, in one currency."""
        priced = [(offer, offer.price) for offer in offers if offer.price and offer.price.value is not None]
        if not priced:
            return next((offer.price for offer in offers if offer.price), None)
        shown = self._shown.price.currency if self._shown.price else ""
        currency = next((p.currency for _, p in priced if may_be_same(p.currency, shown)), priced[0][1].currency)
        ranked = [
            ((offer.availability not in IN_STOCK, offer.availability in SOLD_OUT, price.value), price)
            for offer, price in priced
            if may_be_same(price.currency, currency)
        ]
        return min(ranked, key=lambda pair: pair[0])[1]

    def _is_shown(self, offers: list[Offer]) -> bool:
        return self._shown.shows({offer.amount for offer in offers} - {None})

    def _is_stale(self, price: Number, offers: list[Offer]) -> bool:
        """Whether the page shows another price in the same currency, and none of those that its data states."""
        shown = self._shown.certain_price
        if not (shown and shown.value and price.value) or not may_be_same(shown.currency, price.currency):
            return False
        ratio = price.value / shown.value
        # A far lower or higher amount is more likely something else, unless the data misplaces the decimal mark.
        is_plausible = Decimal("0.2") <= ratio <= 5 or ratio in (100, Decimal("0.001"))
        return is_plausible and abs(price.value - shown.value) > Decimal("0.01") and not self._is_shown(offers)


def format_1_listing(markup: Markup, decimal: str | None) -> ProductListing:
    """What format 1 read: the lowest price and the best availability of the first product in the structured data."""
    found = [products_in(roots(markup), markup.lang, decimal, format_1=True) for roots in SOURCES.values()]
    firsts = [products[0] for products in found if products]
    prices = ([offer.amount for offer in product.offers if offer.amount is not None] for product in firsts)
    lowest = next((Number(min(amounts)) for amounts in prices if amounts), None)
    availability = next(filter(None, (_best_availability(product.offers) for product in firsts)), "")
    return ProductListing(firsts[0].name if firsts else "", lowest, None, availability)


def _likeness(product: Product, heading: Heading) -> float:
    """How like the heading or title its name is, from 0 to 1. It is 1 if there are no names to compare."""
    if not product.name or not (heading.text or heading.title):
        return 1
    in_heading = max(share_in(product.name, heading.text), share_in(heading.text, product.name) * 0.9)
    return max(in_heading, share_in(product.name, heading.title) * 0.9)


def _own_product(products: list[Product], heading: Heading, markup: Markup) -> Product | None:
    """Return the product that the page is about. One unlike the heading counts unless it seems to be promoted."""
    around = {outer.mem_id for outer in ancestors(heading.node)} if heading.node else set()

    def rank(product: Product) -> tuple[bool, float, float]:
        likeness = _likeness(product, heading)
        return product.element in around, likeness if product.name else _ALIKE, share_in(heading.text, product.name)

    best = max(products, key=rank, default=None)
    if best is None or best.element in around:
        return best
    # On a page that lists products, each has the heading's words: "Lamps", "Arc lamps", "Desk lamps".
    is_listed = bool(heading.text) and len(products) > 2 and 0 < share_in(best.name, heading.text + heading.title) < 0.6
    if _likeness(best, heading) >= _ALIKE:
        return None if is_listed else best
    is_elsewhere = best.urls and markup.url.partition("?")[0] not in [resolve(markup.url, url) for url in best.urls]
    return None if len(products) > 1 or best.element is not None or is_elsewhere else best


def _stated_offers(product: Product) -> list[Offer]:
    """Return its offers, with placeholder prices removed. Empty if they state neither a price nor stock."""
    offers = [
        offer._replace(price=None)
        if offer.amount is not None and offer.amount <= 0 and not product.may_be_free
        else offer
        for offer in product.offers
    ]
    return offers if any(offer.price or offer.availability for offer in offers) else []


def _new_offers(offers: list[Offer]) -> list[Offer]:
    """Return the offers for new goods, or all of them if there are none."""
    return [offer for offer in offers if offer.is_new] or offers


def _best_availability(offers: list[Offer]) -> str:
    return min({offer.availability for offer in offers} - {""}, key=AVAILABILITIES.index, default="")
