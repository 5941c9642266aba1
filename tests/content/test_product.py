"""`product`: price and availability from structured data."""

import json

import pytest

from tests.conditions.watching import Watching


def ld(*things):
    return "".join(f"<script type='application/ld+json'>{json.dumps(thing)}</script>" for thing in things)


def product(offers, **more):
    return {"@type": "Product", "name": "Lamp", "offers": offers, **more}


def offer(price, availability="https://schema.org/InStock"):
    return {"@type": "Offer", "price": price, "availability": availability}


def watch_of(*fields):
    return Watching(*({"type": "product", "field": field, "op": "changed"} for field in fields))


MICRODATA = """<html lang=de><div itemscope itemtype="https://schema.org/Product"><h1 itemprop=name>Lamp</h1>
    <div itemprop=offers itemscope itemtype="https://schema.org/Offer"><span itemprop=price>1.249 €</span>
    <link itemprop=availability href="https://schema.org/InStock"></div>
    <div itemprop=isRelatedTo itemscope itemtype="https://schema.org/Product">
    <div itemprop=offers itemscope><meta itemprop=price content=3></div></div></div>"""
RDFA = """<div vocab="https://schema.org/" typeof=Product><div property=offers typeof=Offer>
    <span property=price content=19.5>$19.50</span><link property=availability href="https://schema.org/SoldOut">"""
OPEN_GRAPH = """<meta property="product:price:amount" content="64,50"><meta property="og:availability" content="oos">"""
STRUCK = {"price": 1, "priceType": "https://schema.org/StrikethroughPrice"}


@pytest.mark.parametrize(
    ("page", "price", "in_stock", "availability"),
    [
        (ld(product(offer(64.5, "https://schema.org/OutOfStock"))), 64.5, False, "OutOfStock"),
        (
            ld({"@graph": [{"@type": "WebSite"}, product([offer("64.50", "http://schema.org/InStock")])]}),
            64.5,
            True,
            "InStock",
        ),
        (
            ld([product([offer(9, "OutOfStock"), offer("12", "schema:LimitedAvailability")])]),
            12,
            True,
            "LimitedAvailability",
        ),
        (ld(product({"@type": "AggregateOffer", "lowPrice": "5", "highPrice": 9})), 5, None, None),
        (ld(product({"@type": "AggregateOffer", "offers": [offer(8), offer(7)]})), 7, True, "InStock"),
        (
            ld({"@type": "ProductGroup", "hasVariant": [product(offer(8, "PreOrder")), product(offer(6, ""))]}),
            6,
            False,
            "PreOrder",
        ),
        (ld(product({"priceSpecification": [STRUCK, {"price": "1,249.00"}]})), 1249, None, None),
        (
            ld({"@graph": [product({"@id": "#o"}), {"@id": "#o", **offer(4, {"@id": "schema:InStock"})}]}),
            4,
            True,
            "InStock",
        ),
        (ld({"@type": "WebPage", "mainEntity": {"@type": "Event", "offers": offer(0)}}), 0, True, "InStock"),
        (
            ld(product(offer(50, "SoldOut"), isRelatedTo=product(offer(1))), product(offer(2), name="Bulb")),
            50,
            False,
            "SoldOut",
        ),
        (ld({"@type": "ItemList", "itemListElement": [product(offer(1))]}) + "<p>Shop", None, None, None),
        (
            "<script type=application/ld+json>{</script>" + ld(product(offer(3))).replace("}}", "},}"),
            3,
            True,
            "InStock",
        ),
        (MICRODATA, 1249, True, "InStock"),
        (RDFA, 19.5, False, "SoldOut"),
        (OPEN_GRAPH, 64.5, False, "OutOfStock"),
        (ld(product({"price": 60})) + OPEN_GRAPH, 60, False, "OutOfStock"),
        ("<p><b itemprop=price content=7.5>7,50</b>", 7.5, None, None),
    ],
)
def test_a_product_is_read(page, price, in_stock, availability):
    watch = watch_of("price", "inStock", "availability")
    watch.check(page)
    assert [reading.value for reading in watch.readings] == [price, in_stock, availability]
    assert watch.codes == ["no_match"] * [price, in_stock, availability].count(None)


def test_one_price_in_two_spellings_is_no_change():
    watch = watch_of("price")
    assert [watch.check(ld(product(offer(price)))).holds for price in (64.5, "64.50", "64,50 €")] == [False] * 3


def test_a_price_that_is_no_number_is_unknown():
    watch = watch_of("price")
    assert (watch.check(ld(product(offer("On request")))).holds, watch.codes) == (None, ["not_a_number"])


def test_offers_that_refer_to_each_other_are_read_once():
    loop = {"@id": "#o", "offers": [{"@id": "#o"}, {"@id": "#o"}, offer(5)]}
    assert watch_of("price").check(ld({"@graph": [product({"@id": "#o"}), loop]})).value == 5


def test_a_restock_holds():
    watch = Watching({"type": "product", "field": "inStock", "op": "eq", "value": True})
    assert watch.check(ld(product(offer(5)))).details["value"] is True
