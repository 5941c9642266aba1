"""Runs every recipe of the cookbook and the monitors' page, with changes that must wake it and some that must not."""

import hmac
import json
from importlib.util import find_spec
from urllib.parse import urlsplit

import pytest

from tests import app_server
from tests.content.test_pdf import pdf
from tests.docs.examples import examples, recipe
from tests.sources.test_channels import channel, post
from tests.world import Handle
from wakewhen.model.limits import DAY, HOUR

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


RENDERED = "A free appointment, on a page built by JavaScript"
CRON = "Today's lunch menu, on weekdays"
GRAPHQL = "A pull request being merged, by GraphQL"
TOOL = "New urgent issues, from an MCP tool"
CHANNEL = "Failed builds, posted by GitHub"


def test_every_recipe_in_the_cookbook_is_run_here():
    assert [each.heading for each in examples("docs/cookbook.md")] == [*STORIES, RENDERED, CRON, GRAPHQL, TOOL, CHANNEL]


def start(world, heading):
    return Handle(world, world.ok("POST", "/v1/watches", recipe(world.site, heading)), ...)


@pytest.mark.parametrize("heading", STORIES)
def test_a_page_recipe_wakes_for_its_news_alone(world, heading):
    (first, *quiet), news, expected = STORIES[heading]
    body = recipe(world.site, heading)
    path = urlsplit(body["url"]).path
    world.site.serve(path, *first)
    watch = start(world, heading)
    for page in (*quiet, news):
        assert watch.news() == []
        world.site.serve(path, *page)
        world.advance(body["intervalSeconds"])
    (event,) = watch.news()
    assert expected.items() <= event["data"]["matched"][0].items()


BOOKING = """<h1>Book a visit</h1><p class=next-slot>Choose a time below</p><script>
fetch("/slots").then((reply) => reply.json()).then((slots) => {
  document.querySelector(".next-slot").textContent = slots[0] ?? "No appointments";
});</script>"""


@pytest.mark.skipif(not find_spec("lightpanda"), reason="needs lightpanda")
def test_the_rendered_recipe_wakes_for_a_slot_and_not_for_a_failed_request(make_world):
    world = make_world(browser="")
    world.site.serve("/clinic.example/book", BOOKING)
    world.site.serve("/slots", "[]", type=JSON)
    watch = start(world, RENDERED)
    for reply in (("[]", 200, JSON), ("busy", 503), ('["Tuesday 9:40"]', 200, JSON)):
        assert watch.news() == []
        world.site.serve("/slots", *reply)
        world.advance(300)
    (event,) = watch.news()
    assert event["data"]["matched"][0]["value"] == "Tuesday 9:40"


def test_the_cron_recipe_wakes_on_monday_for_a_menu_that_changed_on_saturday(world):
    world.site.serve("/canteen.example/menu", "<p>Fish pie")
    watch = start(world, CRON)
    world.site.serve("/canteen.example/menu", "<p>Lentil soup")
    world.advance(2 * DAY + 10 * HOUR)
    assert watch.news() == []
    world.advance(2 * DAY)
    (event,) = watch.news()
    assert (event["time"], event["data"]["matched"][0]["added"]) == ("2027-01-04T10:30:00Z", ["Lentil soup"])


def test_the_graphql_recipe_sends_its_token_and_wakes_for_the_merge(world):
    def pull_request(state):
        return world.site.serve("/code.example/graphql", json.dumps({"data": {"pullRequest": {"state": state}}}))

    token = {"name": "code", "urlPrefix": pull_request("OPEN"), "type": "bearer", "token": "a-token"}
    world.ok("POST", "/v1/credentials", token)
    watch = start(world, GRAPHQL)
    for state in ("OPEN", "MERGED"):
        assert watch.news() == []
        pull_request(state)
        world.advance(120)
    (event,) = watch.news()
    assert event["data"]["matched"][0]["value"] == "MERGED"
    assert {request.headers["Authorization"] for request in world.site.requests} == {"Bearer a-token"}


def test_the_tool_recipe_wakes_for_a_new_issue_and_not_for_a_closed_one(world):
    body = recipe(world.site, TOOL)
    with app_server.AppServer() as app:
        world.ok("PUT", "/v1/apps/tracker", {"url": app.url})
        app.value = issues(2, 1)
        # The test server's one tool with a settable result stands in for the recipe's own.
        body["tool"]["name"] = "tracker.read"
        watch = Handle(world, world.ok("POST", "/v1/watches", body), ...)
        for app.value in (issues(2), issues(3, 2)):
            assert watch.news() == []
            world.advance(300)
    (event,) = watch.news()
    assert event["data"]["matched"][0]["added"] == [{"number": 3, "title": "#3"}]


def test_the_channel_recipe_wakes_for_each_signed_failure(world):
    builds = channel(world, **recipe(world.site, CHANNEL))

    def send(run, secret=builds.started["signingSecret"]):
        body = json.dumps({"workflow_run": run}).encode()
        signature = hmac.new(secret.encode(), body, "sha256").hexdigest()
        return post(builds, body, {"X-Hub-Signature-256": f"sha256={signature}"}).status_code

    failed = {"conclusion": "failure", "name": "tests"}
    assert [send(run) for run in (failed, failed, {"conclusion": "success"}, {}, {}, {}, {})] == [200] * 7
    assert (send(failed, "guess"), post(builds, "{}").status_code) == (401, 401)
    assert [event["data"]["body"] for event in builds.news()] == [{"workflow_run": failed}] * 2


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


@pytest.mark.parametrize("example", examples("docs/monitors.md", "js"), ids=lambda example: example.heading)
def test_a_script_recipe_emits_its_news_alone(world, example):
    # The test server's one tool with a settable result stands in for the recipes' own.
    script = example.on(world.site).replace("tracker.list_issues", "app.read").replace("ci.get_build", "app.read")
    with app_server.AppServer() as app:
        world.ok("PUT", "/v1/apps/app", {"url": app.url})
        monitor = None
        for given, emitted in SCRIPT_STORIES[example.heading]:
            app.value = given
            for path in (name for name in given if name.startswith("/")):
                world.site.serve(path, *given[path])
            report = monitor.do("check") if monitor else (monitor := world.monitor(script)).first
            assert (report["error"], [event["data"] for event in monitor.news()]) == (None, emitted)
