"""`product`: which of several offers is read, and in which currency."""

import pytest
from msgspec.structs import replace

from tests.conditions.watching import Watching, page_of, spec_of
from tests.content.test_product import ld, offer, product
from wakewhen.conditions.read import read
from wakewhen.conditions.readings import FORMAT_1_MARK
from wakewhen.content.html import Html
from wakewhen.content.product.listing import ProductPage

DROPPED = {"type": "product", "field": "price", "op": "dropped", "value": "10%"}
USED = {"itemCondition": "https://schema.org/UsedCondition"}


def size(sku, colour, number, price, availability="InStock"):
    link = {"url": f"/dir/page?variant={sku[-2:]}"}
    return product(offer(price, availability) | link, name=f"Shoe {colour}", sku=sku, color=colour, size=number)


SIZES = [size("TR-21", "Blue", "10", 70, "OutOfStock"), size("TR-22", "Blue", "10.5", 95), size("TR-23", "Red", 10, 90)]
SHOES = ld({"@type": "ProductGroup", "name": "Shoe", "hasVariant": SIZES}) + "<h1>Shoe</h1><p class=price>$90</p>"
MENU = """<h1>Shirt</h1><p class=price>$20</p><select name=size><option value="">Choose<option value=1>S - Sold out
    <option value=2>M<option value=3 disabled>L<option value=4>XL - $24</select><button>Add to cart</button>"""


def price_and_stock(body, variant=None, query=""):
    fields = ({"type": "product", "field": name, "op": "changed", "variant": variant} for name in ("price", "inStock"))
    page = page_of(body)
    found = read(replace(page, url=page.url + query), spec_of(*fields), [None, None], bytes)
    return tuple(reading.value for reading in found.conditions)


@pytest.mark.parametrize(
    ("offers", "expected"),
    [
        ([offer(499), offer(371) | USED], (499, True)),
        ([offer(499, "OutOfStock"), offer(371) | USED], (499, False)),
        ([offer(371) | USED], (371, True)),
        ([offer(39, "OutOfStock"), offer(110)], (110, True)),
        ([offer(39, "OutOfStock"), offer(110, "OutOfStock")], (39, False)),
        ([offer(0), offer(110)], (110, True)),
        (offer("0.00", "OutOfStock"), (None, False)),
        ({"@type": "AggregateOffer", "lowPrice": 39, "offers": [offer(39, "SoldOut"), offer(110)]}, (110, True)),
        ([offer(300) | {"priceCurrency": "USD"}, offer(236) | {"priceCurrency": "GBP"}], (300, True)),
    ],
)
def test_the_offer_that_can_be_bought_new_is_read(offers, expected):
    assert price_and_stock(ld(product(offers))) == expected


@pytest.mark.parametrize(
    ("variant", "query", "expected"),
    [
        (None, "", (90, True)),
        ("tr-21", "", (70, False)),
        ("blue 10", "", (70, False)),
        ("10.5", "", (95, True)),
        ("Blue", "", (95, True)),
        ("green", "", (None, None)),
        (None, "?variant=21", (70, False)),
        (None, "?utm_source=mail&sku=TR-22", (95, True)),
        (None, "?color=blue&size=10", (70, False)),
        (None, "?page=21", (90, True)),
        (None, "?variant=99", (None, None)),
        ("TR-22", "?variant=21", (95, True)),
    ],
)
def test_a_variant_is_picked_by_the_condition_or_the_url(variant, query, expected):
    assert price_and_stock(SHOES, variant, query) == expected


@pytest.mark.parametrize(
    ("variant", "query", "expected"),
    [("s", "", (20, False)), ("M", "", (20, True)), ("XL", "", (24, True)), (None, "?variant=3", (20, False))],
)
def test_a_variant_is_read_from_a_menu(variant, query, expected):
    assert price_and_stock(MENU, variant, query) == expected


def test_variants_may_be_listed_beside_their_group():
    sizes = [one | {"@id": f"#{one['sku']}", "isVariantOf": {"@id": "#shoe"}} for one in SIZES]
    group = {"@type": "ProductGroup", "@id": "#shoe", "name": "Shoe", "hasVariant": [{"@id": s["@id"]} for s in sizes]}
    for graph in ([*sizes, group], [group, *sizes]):
        assert price_and_stock(ld({"@graph": graph}) + "<h1>Shoe</h1>", "TR-22") == (95, True)


def test_a_missing_variant_is_reported_with_those_that_exist():
    watch = Watching({**DROPPED, "variant": "green"})
    assert watch.check(SHOES).holds is None
    assert "TR-21, TR-22, TR-23" in watch.warnings[0].message


@pytest.mark.parametrize(("body", "prices"), [(SHOES, [70, 95, 90]), (MENU, [20, 20, 20, 24])])
def test_each_listed_variant_can_be_asked_for(body, prices):
    variants = ProductPage(Html(body.encode(), "https://shop.example/")).variants()
    assert [price_and_stock(body, variant.key)[0] for variant in variants] == prices


def test_each_currency_is_compared_with_its_own_peak():
    watch = Watching(DROPPED)
    prices = [(300, "USD"), (236, "GBP"), (300, "USD"), (235, "GBP"), (250, "USD"), (200, "GBP")]
    readings = [watch.check(ld(product({"price": price, "priceCurrency": code}))) for price, code in prices]
    assert [reading.details.get("previous") for reading in readings] == [None, None, None, None, 300, 236]
    assert readings[-1].details["currency"] == "GBP"


@pytest.mark.parametrize(
    ("before", "after", "holds"),
    [("$300", "£236", False), ("¥3000", "20 €", False), ("US$300", "$236", True), ("300 EUR", "236 €", True)],
)
def test_an_elements_price_drops_only_in_its_own_currency(before, after, holds):
    watch = Watching({"type": "selector_text", "selector": "p", "op": "dropped", "value": "10%"})
    assert [watch.check(f"<p>{text}").holds for text in (before, after)] == [False, holds]


@pytest.mark.parametrize(
    ("condition", "mark", "page", "holds"),
    [
        ({**DROPPED, "op": "rose"}, "39", ld(product([offer(39, "OutOfStock"), offer(110)])), False),
        (DROPPED, "129", ld(product(offer(129))) + "<h1>Lamp</h1><p class=price>$89", False),
        (DROPPED, "129", ld(product(offer(89))) + "<h1>Lamp</h1><p class=price>$89", True),
        ({**DROPPED, "op": "changed", "value": None}, "missing", "<h1>Lamp</h1><p class=price>$89", False),
        ({"type": "selector_text", "selector": "p", "op": "rose", "value": 5}, "1.2", "<p>1.2k", False),
        ({"type": "selector_text", "selector": "p", "op": "dropped", "value": 5}, "9", "<p><s>$9</s> $2", True),
    ],
)
def test_a_better_reading_alone_does_not_fire_a_format_1_watch(condition, mark, page, holds):
    watch = Watching(condition)
    watch.marks = [FORMAT_1_MARK + mark]
    assert [watch.check(page).holds, watch.check(page).holds] == [holds, False]
