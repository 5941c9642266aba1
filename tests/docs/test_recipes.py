"""Every recipe in the cookbook and on the monitors' page, through a story of what it must and must not wake for."""

import json
from urllib.parse import urlsplit

import pytest

from tests import app_server
from tests.content.test_pdf import pdf
from tests.docs.examples import examples

JSON, PDF = "application/json", "application/pdf"


def atom(*tags):
    entries = "".join(
        f'<entry><id>{t}</id><title>{t}</title><link href="https://code.example/{t}"/></entry>' for t in tags
    )
    return f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>', 200, "application/atom+xml"


def rss(*titles):
    items = "".join(f"<item><title>{t}</title><link>https://blog.example/{len(t)}</link></item>" for t in titles)
    return f"<rss><channel>{items}</channel></rss>", 200, "application/rss+xml"


def components(api, web="operational"):
    return json.dumps({"components": [{"name": "Web", "status": web}, {"name": "API", "status": api}]}), 200, JSON


def product(price):
    data = json.dumps({"@type": "Product", "offers": {"price": price}})
    return (f'<script type="application/ld+json">{data}</script><h1>Lamp</h1>',)


def terms(days, day, promo):
    return (
        f"<nav>{promo}</nav><main><p>Refunds in {days} days<p class=promo>{promo}<p>Retrieved 2027-01-0{day}</main>",
    )


# The pages that stay quiet, the page that fires, and part of its first match.
STORIES = {
    "A release on GitHub": (
        [atom("v1"), atom("v1")],
        atom("v2", "v1"),
        {"added": [{"text": "v2", "url": "https://code.example/v2"}]},
    ),
    "A status page": (
        [components("operational"), components("operational", "down")],
        components("down"),
        {"value": ["down"]},
    ),
    "A price drop": ([product(100), product(120), product(110)], product(105), {"value": 105, "previous": 120}),
    "A restock": (
        [("<p class=stock>Sold out",), ("",), ("busy", 503)],
        ("<p class=stock>3 left",),
        {"value": "3 left"},
    ),
    "A feed, with a keyword": (
        [rss("Hi"), rss("On cats", "Hi")],
        rss("SQLite tips", "On cats", "Hi"),
        {"addedCount": 1},
    ),
    "A deploy going live": (
        [('{"commit": "0ld"}', 200, JSON), *[("gateway", 502)] * 2, ('{"commit": "9f2c1ab"}', 200, JSON)],
        ('{"commit": "9f2c1ab"}', 200, JSON),
        {"value": 200},
    ),
    "A change in terms": (
        [terms(30, 1, "Hats"), terms(30, 2, "Socks")],
        terms(14, 3, "Ties"),
        {"added": ["Refunds in 14 days"]},
    ),
    "A change in a PDF": (
        [(pdf(["Fees", "Adults 4"]), 200, PDF), (pdf(["Fees", "Adults 4"], producer="two"), 200, PDF)],
        (pdf(["Fees", "Adults 5"]), 200, PDF),
        {"added": ["Adults 5"], "removed": ["Adults 4"]},
    ),
}


@pytest.mark.parametrize("recipe", examples("docs/cookbook.md"), ids=lambda recipe: recipe.heading)
def test_a_page_recipe_wakes_for_its_news_alone(world, recipe):
    (first, *quiet), news, expected = STORIES[recipe.heading]
    body = json.loads(recipe.on(world.site))
    path = urlsplit(body["url"]).path
    world.site.serve(path, *first)
    watch = world.watch(**{"firePolicy": "once", **body})
    for page in (*quiet, news):
        assert watch.news() == []
        world.site.serve(path, *page)
        world.advance(body["intervalSeconds"])
    (event,) = watch.news()
    assert expected.items() <= event["data"]["matched"][0].items()


def issues(*numbers):
    return {"issues": [{"number": number, "title": f"#{number}"} for number in numbers]}


def prices(theirs):
    return {
        "/shop.example/api/lamp": ('{"price": 100}', 200, JSON),
        "/rival.example/lamp": (f"<b class=price>${theirs}",),
    }


# What the tools return at each run, and what is emitted then.
SCRIPT_STORIES = {
    "New issues, without a flood on the first run": [
        (issues(2, 1), []),
        (issues(4, 3, 2), [{"number": 3, "title": "#3"}, {"number": 4, "title": "#4"}]),
        (issues(4), []),
    ],
    "A build that has finished": [
        ({"status": "running"}, []),
        ({"status": "completed", "conclusion": "success"}, [{"conclusion": "success"}]),
    ],
    "A price compared across two sources": [
        (prices("1,200.00"), []),
        (prices("95.50"), [{"ours": 100, "theirs": 95.5}]),
        (prices("90"), []),
    ],
}


@pytest.mark.parametrize("recipe", examples("docs/monitors.md", "js"), ids=lambda recipe: recipe.heading)
def test_a_script_recipe_emits_its_news_alone(world, recipe):
    # The test server's one tool with a settable result stands in for the recipes' own.
    script = recipe.on(world.site).replace("tracker.list_issues", "app.read").replace("ci.get_build", "app.read")
    with app_server.AppServer() as app:
        world.ok("PUT", "/v1/apps/app", {"url": app.url})
        monitor = None
        for given, emitted in SCRIPT_STORIES[recipe.heading]:
            app.value = given
            for path in (name for name in given if name.startswith("/")):
                world.site.serve(path, *given[path])
            report = monitor.do("check") if monitor else (monitor := world.monitor(script)).first
            assert (report["error"], [event["data"] for event in monitor.news()]) == (None, emitted)
