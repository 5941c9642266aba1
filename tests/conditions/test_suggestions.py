"""What a preview suggests, samples and outlines."""

import json
from itertools import pairwise

import pytest
from msgspec.structs import replace

from tests.conditions.watching import TEXT, XML, Watching, page_of, spec_of
from tests.content.test_pdf import pdf
from wakewhen.conditions.read import read
from wakewhen.conditions.requests import ConditionRequest
from wakewhen.conditions.suggestions.names import lasting_names
from wakewhen.conditions.suggestions.outline import OUTLINE_BYTES
from wakewhen.model.values import encode

SHOP = """<title>Arc lamp</title><header>Cart <span class=price>$0.00</span></header>
    <main><h1>Arc lamp</h1><p>Price: <span class="mt-2 css-1x9q7 pdp-price">$129<span>.00</span></span></p>
    <button>Add to cart</button>
    <h2>You may also like</h2><a href=/socks>Socks <span class=price>$1129.00</span></a></main>"""
JOBS = (
    "<link rel=alternate type=application/rss+xml href=/feed>"
    + "<nav><ul>" + "".join(f"<li><a href=/m{n}>Our department number {n}</a>" for n in range(9)) + "</ul></nav>"
    + "<main>" + "".join(f"<div class=job><a href=/j{n}>Senior engineer {n}</a></div>" for n in range(4)) + "</main>"
    + '<script id=state type=application/json>{"page": {"seats": 4}}</script>'
)  # fmt: skip
API = {"status": "ok", "runs": [{"id": 7, "cost": 129}, {"id": 9, "cost": 5}]}
FEED = "<rss><channel><item><title>One</title></item></channel></rss>"


def preview(body, *conditions, media_type=None, status=200, **options):
    spec = replace(spec_of(*conditions), suggest=True, **options)
    return read(page_of(body, media_type, status), spec, [None] * len(conditions), lambda _: b"")


def suggested(body, *conditions, **options):
    """Return each suggestion's target and value, once its condition has worked as it is."""
    found = []
    for suggestion in preview(body, *conditions, **options).advice.suggestions:
        condition = ConditionRequest.model_validate(suggestion["condition"]).condition()
        if "url" not in suggestion:
            watch = Watching(suggestion["condition"])
            reading = watch.check(body, options.get("media_type"))
            assert (reading.holds, "no_match" in watch.codes) == (False, False)
            assert condition.type == "content_changed" or reading.value == suggestion["value"]
        target = condition.variant or condition.field or condition.path or condition.selector or condition.type
        found.append((target, suggestion["value"]))
    return found


def test_a_shop_suggests_its_price_and_stock_first():
    assert suggested(SHOP)[:2] == [("price", 129), ("inStock", True)]


def test_a_product_suggests_its_variants():
    offers = [
        {"sku": "S", "price": 9, "availability": "InStock"},
        {"sku": "M", "price": 9, "availability": "OutOfStock"},
    ]
    data = json.dumps({"@type": "Product", "name": "Shoe", "offers": offers})
    found = suggested(f"<script type='application/ld+json'>{data}</script><h1>Shoe</h1>")
    assert found[-3:-1] == [("S", True), ("M", False)]


def test_a_page_suggests_its_list_but_not_its_menu_then_its_feed_and_its_data():
    *found, last = suggested(JOBS)
    assert found == [("div.job", 4), ("new_items", "https://shop.example/feed"), ("page.seats", 4)]
    assert last[0] == "content_changed"


def test_a_grid_is_one_list():
    cards = [f"<div class=card><a href=/p{n}>A wooden chair, model {n}</a></div>" for n in range(9)]
    page = "".join(f"<div class=line>{''.join(cards[start : start + 3])}</div>" for start in (0, 3, 6))
    assert suggested(page)[:-1] == [("div.card", 9)]


@pytest.mark.parametrize(
    ("body", "media_type", "found"),
    [
        (API, None, [("runs", 2), ("status", "ok")]),
        ("<urlset>" + "<url><loc>/a</loc></url>" * 3 + "</urlset>", XML, [(":root > url", 3)]),
        ("Open", TEXT, []),
    ],
)
def test_every_kind_of_reply_has_suggestions(body, media_type, found):
    assert suggested(body, media_type=media_type)[:-1] == found


def test_a_feed_suggests_its_entries_whatever_it_is_served_as():
    assert suggested(FEED, media_type="text/html") == [("new_items", 1)]


def test_the_suggestions_have_different_ids_and_add_no_warnings():
    readings = preview({"a": 1, "b": 2, "c": [1], "d": [2]})
    assert [one["condition"]["id"] for one in readings.advice.suggestions] == ["new", "new2", "value", "value2", "page"]
    assert preview("<p>Nothing for sale").warnings == []


def test_an_error_page_has_no_suggestions():
    assert preview("", status=404).advice.suggestions == []


@pytest.mark.parametrize(
    ("body", "text", "first"),
    [
        (SHOP, "129.00", (".pdp-price", "$129.00")),
        (
            "<p hidden>Open</p><script>Open</script><p>Shut</p><div id=door><b>OPEN</b></div>",
            "open",
            ("#door b", "OPEN"),
        ),
        ("<i class=Big_Price__a1B2c>1</i><i class=Price__x7Yq2>2</i>", "1", ('[class*="Big_Price__"]', "1")),
        (
            "<table><tr><td>North<td>Shut<tr><td>South<td>Open",
            "Open",
            ('tr:contains("South") > td:nth-of-type(2)', "Open"),
        ),
        ("<meta property=og:price content=12><p>Lamp", "12", ('[property="og:price"]', "12")),
        ('<p>Lamp<script>window.app = {"cost": 129};</script>', "129.00", ("cost", 129)),
        (API, "129.00", ("runs[?(@.id==7)].cost", [129])),
        (
            {"rows": [{"name": "it's", "a b": "x"}, {"name": 'a"b', "a b": "Down"}]},
            "down",
            ('rows[?(@.name=="a\\"b")]["a b"]', ["Down"]),
        ),
    ],
)
def test_find_gives_what_holds_the_text(body, text, first):
    assert suggested(body, find=text)[0] == first


def test_find_gives_nothing_for_text_that_is_not_there():
    assert suggested(SHOP, find="77") == []


@pytest.mark.parametrize(
    "name", ["css-1x9q7", "sc-bdVaJa", "qMZa55", "_3xk9f", "post-48213", "mt-2", "flex", "is-active", "in-stock"]
)
def test_a_class_that_is_generated_or_tells_a_state_is_not_used(name):
    assert lasting_names({"class": f"{name} productPrice"}) == [".productPrice"]


def test_a_condition_that_finds_nothing_comes_with_suggestions():
    assert (".pdp-price", "$129.00") in suggested(
        SHOP, {"type": "selector_text", "selector": "#price", "op": "changed"}
    )
    assert suggested(API, {"type": "json_path", "path": "data.status", "op": "changed"})[0] == ("status", "ok")
    assert suggested(SHOP, {"type": "selector_text", "selector": "h1", "op": "changed"}) == []


def test_a_selector_with_several_different_values_lists_them():
    condition = {"type": "selector_text", "selector": ".price", "op": "lt", "value": 100}
    advice = preview(SHOP, condition).advice
    assert (advice.samples, advice.suggestions[0]["value"]) == ({"c0": {"values": ["$0.00", "$1129.00"]}}, 129)
    assert preview("<p class=price>5<p class=price>5", condition).advice.samples == {}


def test_a_list_shows_its_latest_items_and_which_are_kept():
    titles = ["Rust 1", *["Go"] * 20, "Antitrust", "Rust 2"]
    items = [{"title": title, "url": f"/{n}", "date": f"2026-01-{n + 1:02}"} for n, title in enumerate(titles)]
    shown = preview(items, {"type": "new_items", "contains": "rust"}).advice.samples["c0"]["items"]
    assert shown[:2] == [
        {"text": "Rust 2", "url": "/22", "kept": True},
        {"text": "Antitrust", "url": "/21", "kept": False},
    ]
    assert shown[10:] == [{"text": "Rust 1", "url": "/0", "kept": True}]


def test_the_outline_has_only_safe_tags_visible_text_and_selectors():
    page = "<x-y onclick=f()><a href=/x class=buy>&lt;b> Buy</a> <img src=x><i hidden>No</i><script>f()</script>"
    assert preview(page, view=True).advice.outline == {
        "elements": [
            {"depth": 0, "tag": "div", "selector": "body x-y"},
            {"depth": 1, "tag": "a", "selector": ".buy"},
            {"depth": 2, "tag": "#text", "text": "<b> Buy"},
            {"depth": 1, "tag": "#text", "text": " "},
        ],
        "truncated": False,
    }


def test_each_selector_of_the_outline_reads_its_own_element():
    page = (
        SHOP
        + "<ul><li>a<li>b</ul><ul><li>c<li><o:p>d</o:p></ul>"
        + "<i class=A_Price__a1B2c>e</i><i class=Price__x7Yq2>f</i>"
    )
    elements = preview(page, view=True).advice.outline["elements"]
    leaves = [
        (one["selector"], text["text"]) for one, text in pairwise(elements) if "selector" in one and "text" in text
    ]
    assert len(leaves) > 10
    for selector, text in leaves:
        value = Watching({"type": "selector_text", "selector": selector, "op": "changed"}).check(page).value
        assert value.startswith(text.strip())


@pytest.mark.parametrize("page", ["<p>Some words" * 9000, "<div>Deep" * 3000], ids=["long", "deep"])
def test_the_outline_of_a_huge_page_is_cut(page):
    outline = preview(page, view=True).advice.outline
    assert outline["truncated"]
    assert len(encode(outline["elements"])) <= OUTLINE_BYTES + 1


@pytest.mark.parametrize("start", [pdf(["Fees"]), b"\x89PNG" + bytes(999)], ids=["pdf", "image"])
def test_a_large_file_is_described_by_its_size(start):
    assert suggested(start.ljust(1_100_000), media_type="") == [("content_changed", "A file of 1,100,000 bytes")]
