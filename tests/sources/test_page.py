"""The page source as a user meets it: the second fetch, stand-ins, forwarding and validators."""

import json
import random
from itertools import count, cycle

import pytest
from msgspec.structs import replace

from wakewhen.conditions.readings import FORMAT_1_MARK
from wakewhen.model.values import digest
from wakewhen.watches.update import Update

GONE = {"type": "text_contains", "value": "sold out", "not": True}
KETTLE = "<h1>Kettle</h1><p>{}</p>"
SIGN_IN = "<title>Sign in</title><form><input type=password><button>Sign in</button></form>"


def serve_each(world, pages):
    """Answer each request with the next of these pages."""
    world.site.handlers["/page"] = lambda exchange: exchange.reply(next(pages))


def added(watch):
    return [event["data"]["matched"][0]["added"] for event in watch.news()]


TEASERS = ["Read: how to boil", "Read: how to pour tea", "Ten good teapots", "Why copper?", "The end of the whistle"]
VARYING = {
    "a request id": lambda n: f"<p>Served in {n}ms, request {digest(b'%d' % n)}.",
    "an id beside the price": lambda n: f"<span>ref {digest(b'%d' % n)}</span>",
    "a clock": lambda n: f"<p>現在 12:{n // 60:02}:{n % 60:02}",
    "a teaser": lambda n: f"<p>{TEASERS[n % 5]}",
    "one of two teasers": lambda n: f"<p>Tip: {TEASERS[n % 2]}",
    "a teaser that is sometimes missing": lambda n: f"<p>{TEASERS[n % 5]}" * (n % 2),
    "a shuffled list": lambda n: "".join(f"<p>{each}" for each in random.Random(n).sample(TEASERS, 5)),
}


@pytest.mark.parametrize("kind", VARYING)
def test_text_that_differs_with_each_request_is_no_change(world, kind):
    price = ["$40"]
    serve_each(world, (f"<h1>Kettle</h1><p>Now {price[0]} {VARYING[kind](n)}<p>Copper" for n in count()))
    watch = world.watch()
    world.advance(8 * 60)
    assert (watch.news(), watch.summary()["passedOver"]) == ([], 8)
    assert len(world.site.requests) <= 2 + 8 + 1
    price[0] = "$35"
    world.advance(8 * 60)
    ((line,),) = added(watch)
    assert line.startswith("Now $35")


def test_text_that_starts_to_vary_later_is_learned_before_it_fires(world):
    world.show(KETTLE.format(f"Copper<p>{TEASERS[3]}"))
    watch = world.watch()
    serve_each(world, (KETTLE.format(f"Copper<p>{each}") for each in cycle(TEASERS[::-1])))
    world.advance(600)
    assert not watch.news()
    assert [each["reason"] for each in watch.do("check")["conditions"][0]["leftOut"]] == ["varying"]


@pytest.mark.parametrize(
    ("replies", "news"),
    [
        (["Sold out", "In stock", "In stock", "Sold out"], [["Sold out"]]),
        (["Sold out", "Sold out", "3 left", "2 left"], [["2 left"]]),
        (["Sold out", "Sold out", "In stock", "Sold out", "In stock", "Sold out", "In stock"], [["In stock"]]),
    ],
)
def test_a_change_that_falls_between_two_requests_is_not_lost(world, replies, news):
    serve_each(world, (KETTLE.format(replies[min(n, len(replies) - 1)]) for n in count()))
    watch = world.watch()
    world.advance(15 * 60)
    assert added(watch) == news


def test_a_change_fires_though_the_second_fetch_fails(world):
    serve_each(world, iter([KETTLE.format("a"), KETTLE.format("a"), KETTLE.format("b"), SIGN_IN]))
    watch = world.watch()
    world.advance(60)
    assert added(watch) == [["b"]]


def test_a_selector_is_fetched_once(world):
    world.show(KETTLE.format("a"))
    watch = world.watch({"type": "content_changed", "selector": "p"})
    assert watch.sees(KETTLE.format("b"))
    assert len(world.site.requests) == 2


def test_a_report_says_what_is_left_out_even_when_nothing_changed(world):
    world.show("<nav><a href=/>Home</a></nav>" + KETTLE.format("Copper"))
    watch = world.watch()
    world.advance(120)
    left_out = [{"reason": "navigation", "lines": 1, "text": "Home"}]
    expected = [{"id": "c0", "holds": False, "value": "Kettle Copper", "leftOut": left_out}]
    assert watch.first["conditions"] == watch.do("check")["conditions"] == expected


@pytest.mark.parametrize(
    "condition", [GONE, {"type": "content_changed"}, {"type": "selector_text", "selector": "p", "op": "changed"}]
)
def test_a_stand_in_that_stays_is_reported_once_and_the_watch_goes_on(world, condition):
    world.show(KETTLE.format("Sold out"))
    watch = world.watch(condition)
    world.site.serve("/login", SIGN_IN)
    world.show("", status=302, headers={"Location": "/login?token=hunter2"})
    world.advance(120)
    assert not watch.news()
    world.advance(600)
    (event,) = watch.news()
    assert (event["kind"], event["data"]["error"]["code"]) == ("poll.failed", "blocked")
    assert f"a sign-in form (at {world.site.url('/login?token=***')})" in event["data"]["error"]["message"]
    assert not watch.sees(KETTLE.format("Sold out"))
    assert watch.sees(KETTLE.format("3 left"))


@pytest.mark.parametrize(
    "condition",
    [
        GONE,
        {"type": "content_changed"},
        {"type": "selector_text", "selector": "p", "op": "changed"},
        {"type": "new_items", "selector": "p"},
    ],
)
def test_a_watch_that_starts_on_a_stand_in_fires_when_the_page_appears(world, condition):
    world.show(SIGN_IN)
    watch = world.watch(condition)
    assert ([each["code"] for each in watch.first["warnings"]], watch.first["fired"]) == (["stand_in"], False)
    assert watch.sees(KETTLE.format("3 left"))


def test_a_stand_in_is_noticed_while_a_watch_waits_for_an_element_to_appear(world):
    world.show(KETTLE.format("Sold out"))
    watch = world.watch({"type": "content_changed", "selector": ".offer"})
    world.show(SIGN_IN)
    world.advance(720)
    assert [event["data"]["error"]["code"] for event in watch.news()] == ["blocked"]


def test_a_price_on_the_home_page_is_not_the_price(world):
    world.show(KETTLE.format("$40"))
    watch = world.watch({"type": "selector_text", "selector": "p", "op": "lt", "value": 30})
    world.site.serve("/", "<h1>Tins</h1><p>$5")
    assert not watch.sees("", status=302, headers={"Location": "/"})


def test_a_meta_refresh_is_followed_and_the_event_says_where_to(world):
    world.show(KETTLE.format("Sold out"))
    watch = world.watch(GONE)
    forward = "<meta http-equiv=refresh content='0; url=/new'>Moved"
    world.site.serve("/new", KETTLE.format("Sold out"))
    assert not watch.sees(forward)
    world.site.serve("/new", KETTLE.format("3 left"))
    (data,) = watch.sees(forward)
    assert (data["pageUrl"], data["finalUrl"]) == (world.site.url("/page"), world.site.url("/new"))


def test_a_format_1_baseline_of_a_forwarding_page_gives_way_to_the_page_it_leads_to(world):
    def as_in_format_1(watch, _):
        marks = tuple(replace(mark, memo=FORMAT_1_MARK + mark.memo) for mark in watch.state.readings.marks)
        return Update(replace(watch.state, readings=replace(watch.state.readings, marks=marks)))

    world.show("<p>Moved")
    watch = world.watch({"type": "selector_text", "selector": "p", "op": "changed"})
    world.watches.change(watch.ref, as_in_format_1)
    forward = "<meta http-equiv=refresh content='0; url=/new'><p>Moved"
    world.site.serve("/new", KETTLE.format("Sold out"))
    assert not watch.sees(forward)
    world.site.serve("/new", KETTLE.format("3 left"))
    assert watch.sees(forward)[0]["matched"][0]["previous"] == "Sold out"


def test_pages_that_forward_to_each_other_fail(world):
    world.show("<meta http-equiv=refresh content='0; url=/new'>")
    world.site.serve("/new", "<meta http-equiv=refresh content='0; url=/page'>")
    assert world.watch(GONE).first["error"]["code"] == "too_many_redirects"


def test_a_stuck_etag_delays_one_change_and_is_then_not_sent(world):
    world.show(KETTLE.format("a"), headers={"ETag": '"1"'})
    watch = world.watch({"type": "selector_text", "selector": "p", "op": "changed"})
    world.show(KETTLE.format("b"), headers={"ETag": '"1"'})
    world.advance(20 * 60)
    assert len(watch.news()) == 1
    world.show(KETTLE.format("c"), headers={"ETag": '"1"'})
    world.advance(60)
    assert len(watch.news()) == 1


def test_an_honest_etag_is_sent_on_19_checks_in_20(world):
    world.show(KETTLE.format("Sold out"), headers={"ETag": '"1"'})
    world.watch(GONE)
    world.advance(40 * 60)
    assert [n for n, each in enumerate(world.site.requests) if not each.headers["If-None-Match"]] == [0, 20, 40]


def test_a_token_in_the_address_is_masked_in_reports_and_events(world):
    token = "Ab3dEf6hIj9kLm2nOp5qRs8t"
    world.show("<a href='#one'>x</a>")
    link = {"type": "selector_text", "selector": "a", "attribute": "href", "op": "changed"}
    watch = world.watch(link, url=world.site.url(f"/page?k={token}"))
    (data,) = watch.sees("<a href='#two'>x</a>")
    assert token[:8] not in json.dumps([data, watch.started, watch.report, watch.summary()])
