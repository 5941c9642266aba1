"""When a watch renders, and what it says when it cannot."""

import subprocess
import sys

import pytest

PRICE = {"type": "selector_text", "selector": ".price", "op": "changed"}
PROSE = "<h1>Lamp</h1><p>" + "A lamp of brass, with a shade of green glass. " * 20 + "</p>"
FILL = "<script>fetch('/api/lamp').then((r) => r.json()).then((lamp) => {%s})</script>"


def codes(report):
    return [warning["code"] for warning in report["warnings"]]


@pytest.mark.parametrize("store", ["sqlite", "dynamo"])
def test_a_page_that_scripts_build_wakes_for_its_news_alone(make_world, world, shop, store):
    world = make_world(store, browser="") if store == "dynamo" else world
    world.show("<div id=root></div><script src=/shop.js></script>")
    back = {"type": "selector_text", "selector": ".stock", "op": "contains", "value": "Sold out", "not": True}
    watch = world.watch(back, intervalSeconds=300, firePolicy="once")
    assert watch.first["rendered"]
    for change in (lambda: None, lambda: shop.offer(90), lambda: world.site.serve("/api/lamp", "busy", 503)):
        change()
        world.advance(300)
        assert watch.news() == []
    shop.offer(90, "3 left")
    world.advance(300)
    assert [event["data"]["matched"][0]["value"] for event in watch.news()] == ["3 left"]


@pytest.mark.parametrize(
    ("page", "condition"),
    [
        (PROSE + "<b class=price></b>" + FILL % "document.querySelector('b').append(lamp.price)", PRICE),
        (PROSE + "<b class=price>$0.00</b>" + FILL % "document.querySelector('b').innerText = lamp.price", PRICE),
        (PROSE + "<p id=s></p>" + FILL % "s.append(lamp.stock)", {"type": "text_contains", "value": "In stock"}),
        (PROSE + "<p id=s></p>" + FILL % "s.append(lamp.stock)", {"type": "content_changed"}),
        (PROSE + "<ul id=jobs></ul>" + FILL % "", {"type": "new_items", "selector": "#jobs li"}),
        (PROSE + "<script>document.write('<b class=' + 'price>5</b>')</script>", PRICE),
    ],
    ids=["empty", "placeholder", "awaited text", "whole page", "empty list", "no request"],
)
def test_auto_renders_a_page_that_scripts_complete(world, shop, page, condition):
    world.show(page)
    assert world.watch(condition).first["rendered"]


@pytest.mark.parametrize(
    ("page", "condition", "tried"),
    [
        (PROSE, {"type": "text_contains", "value": "In stock"}, 0),
        (PROSE + "<b class=price>5</b><p id=s></p>" + FILL % "s.append(lamp.stock)", PRICE, 0),
        (PROSE + "<script>1</script>", {"type": "content_changed"}, 0),
        ("<div id=root></div><script src=/shop.js></script>", {"type": "status", "op": "eq", "value": 404}, 0),
        (PROSE + "<script>1</script>", {"type": "text_contains", "value": "In stock"}, 1),
        ("<p>Soon<script>1</script>", {"type": "text_contains", "value": "In stock"}, 1),
        (PROSE + "<p id=s></p><script>fetch('/ajax', {method: 'POST'})</script>", {"type": "content_changed"}, 1),
    ],
    ids=["no script", "value in the source", "no room", "status", "idle script", "small page", "a post"],
)
def test_auto_leaves_other_pages_plain(world, shop, renders, page, condition, tried):
    world.show(page)
    watch = world.watch(condition)
    world.show(page + "<!-- new -->")
    assert ("rendered" in watch.first, "rendered" in watch.do("check"), len(renders)) == (False, False, tried)
    assert "needs_javascript" not in codes(watch.first)


def test_auto_stays_as_it_was_settled(world, shop):
    rendered = world.watch(PRICE)
    world.show("<p class=price>$100.00")
    plain = world.watch(PRICE)
    assert (rendered.do("check")["rendered"], rendered.news()) == (True, [])
    world.show("<div id=root></div><script src=/shop.js></script>")
    report = plain.do("check")
    assert "rendered" not in report
    assert "needs_javascript" in codes(report)


@pytest.mark.parametrize("outage", [("down", 503), ("<h1>Down for maintenance</h1>", 200)])
def test_auto_is_settled_by_the_first_check_that_gets_the_page(world, shop, outage):
    world.site.serve("/page", *outage)
    watch = world.watch({"type": "selector_text", "selector": ".price", "op": "lt", "value": 200})
    (event,) = watch.sees("<div id=root></div><script src=/shop.js></script>")
    assert event["matched"][0]["value"] == 100


def test_an_edit_turns_rendering_on_without_firing(world, shop):
    watch = world.watch(render=False)
    assert "needs_javascript" in codes(watch.first)
    assert world.ok("PATCH", watch.path, {"render": True})["rendered"]
    assert watch.news() == []
    shop.offer(90)
    assert watch.do("check")["fired"]


def test_what_is_not_a_web_page_is_read_as_it_is(world, shop, renders):
    price = {"type": "json_path", "path": "$.price", "op": "changed"}
    watch = world.watch(price, url=world.site.url("/api/lamp"), render=True)
    assert (watch.first["conditions"][0]["value"], renders) == (100, [])


@pytest.mark.parametrize("asked", [{"find": "$100.00"}, {"conditions": [{"id": "p", **PRICE}]}])
def test_a_preview_suggests_the_pages_own_api(world, shop, asked):
    first = world.ok("POST", "/v1/preview", {"url": world.site.url("/page"), **asked})["suggestions"][0]
    assert (first["url"], first["condition"]["path"]) == (world.site.url("/api/lamp"), "price")


@pytest.mark.parametrize("browser", ["off"])
def test_without_a_browser_a_start_says_how_to_get_one(world, shop):
    refusal = world.refused(400, "POST", "/v1/watches", world.page_body(PRICE, render=True))
    assert refusal["field"] == "render"
    assert "wakewhen[browser]" in refusal["message"]
    assert "wakewhen[browser]" in world.watch(PRICE).first["warnings"][0]["message"]


@pytest.mark.parametrize(("browser", "reason"), [("/no/such/chromium", "no such program"), ("false", "did not start")])
def test_a_browser_that_does_not_work_fails_the_check(world, shop, reason):
    error = world.watch(PRICE).first["error"]
    assert error["code"] == "browser_unavailable"
    assert reason in error["message"]


def test_a_plain_page_loads_no_browser_and_no_other_source():
    code = "import sys, wakewhen.sources.registry; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"websockets", "lightpanda", "wakewhen.net.browser.tab", "wakewhen.sources.rendered.check"}
    assert not loaded & {f"wakewhen.sources.{name}" for name in ("channel", "graphql", "script", "tool", "tool_calls")}
