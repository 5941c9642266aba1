"""From an address to a working watch, for every source."""

import json
import re

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.app_server import AppServer
from tests.console.tab import on_both_screens
from tests.served import eventually
from tests.site import Site
from wakewhen.conditions import catalogue


def product_page(price):
    offer = {"@type": "Offer", "price": price, "priceCurrency": "USD", "availability": "https://schema.org/InStock"}
    data = json.dumps({"@context": "https://schema.org", "@type": "Product", "name": "Lamp", "offers": offer})
    return f'<script type="application/ld+json">{data}</script><h1>Lamp</h1><p>${price}</p>'


def plain_page(figure):
    return f"<h1>Ferry</h1><p>One way, in coins: <span class=fare>{figure}</span></p><script>alert(1)</script>"


def feed(*titles):
    items = "".join(f"<item><title>{each}</title><link>https://blog.example/{each}</link></item>" for each in titles)
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>Blog</title>{items}</channel></rss>'


class Stage:
    """Stands in for a Site's handlers: passes on what is under /prod/, as API Gateway does, and refuses the rest."""

    def __init__(self, served):
        self.served = served

    def get(self, path):
        return self.forward if path.startswith("/prod/") else None

    def forward(self, exchange):
        headers = {name: exchange.headers[name] for name in ("Authorization", "Content-Type")}
        path = exchange.path.removeprefix("/prod")
        reply = self.served.call(exchange.command, path, key=None, headers=headers, data=exchange.body)
        policy = {"Content-Security-Policy": reply.headers.get("Content-Security-Policy")}
        exchange.reply(reply.content, reply.status_code, reply.headers["Content-Type"], policy)


@pytest.fixture(params=["at the root", "under a stage"])
def anywhere(request, console, served):
    with Site() as gateway:
        if request.param == "under a stage":
            gateway.handlers = Stage(served)
            console.url = gateway.url("/prod")
        yield console
        console.page.close()


@on_both_screens
def test_a_price_on_an_https_shop_is_chosen_and_wakes_a_webhook(console, authority, site):
    with Site(authority) as shop:
        console.sign_in()
        console.page.get_by_role("link", name="Watch a page").click()
        console.look_at(shop.serve("/lamp", product_page("120.00")))
        expect(console.suggestions).to_contain_text(["120", "In stock"])
        console.choose("The price changes")
        console.fill({"Test": "lt", "Value": "$100", "Webhook": site.serve("/hook", "")})
        console.stop_typing()
        expect(console.preview).to_contain_text("is below 100")
        expect(console.preview).to_contain_text("Reads 120 USD")
        watch = console.start()
        signing_secret = console.copyable("Webhook signing secret").inner_text()

        shop.serve("/lamp", product_page("89.90"))
        console.check(watch)
    expect(console.events).to_contain_text(["89.9"])
    (posted,) = eventually(lambda: site.requests)
    assert Webhook(signing_secret).verify(posted.body, dict(posted.headers))["jobId"] == watch["ref"]


@on_both_screens
@pytest.mark.parametrize("way", ["typing", "clicking"])
def test_a_price_without_structured_data_needs_no_css(console, site, way):
    console.sign_in(view="new")
    console.look_at(site.serve("/", plain_page("42.50")))
    if way == "typing":
        console.fill({"Or type a value that you see there": "42.50"})
        console.page.keyboard.press("Enter")
        console.choose("This element's text changes")
    else:
        console.button("Click it in the page").click()
        console.dialog.get_by_text("42.50", exact=True).click()
    console.fill({"Test": "lt", "Value": "40"})
    watch = console.start()
    assert watch["readings"][0]["value"] == 42.5
    site.serve("/", plain_page("39"))
    console.check(watch)
    expect(console.events).to_have_count(1)


@on_both_screens
def test_a_linked_feed_fires_for_every_item_on_a_cron_schedule_and_notifies(console, site):
    site.serve("/feed", feed("one"), type="application/rss+xml")
    console.sign_in(view="new")
    console.look_at(site.serve("/", '<link rel=alternate type="application/rss+xml" href="/feed"><p>A blog</p>'))
    console.choose("A new entry in a linked feed")
    console.fill({"Check": "cron", "Cron expression": "30 9 * * *", "Time zone": "Europe/Berlin"})

    console.page.get_by_role("link", name="Add a destination").click()
    console.button("Add a destination").click()
    console.answer("Save", {"Name": "team", "Address": site.serve("/chat", ""), "Service": "slack"})
    expect(console.rows).to_contain_text(["Slack"])
    console.page.go_back()
    console.fill({"team": True})
    watch = console.start()
    assert watch["definition"]["schedule"] == {"cron": "30 9 * * *", "timeZone": "Europe/Berlin"}

    for titles in (("two", "one"), ("three", "two", "one")):
        site.serve("/feed", feed(*titles), type="application/rss+xml")
        console.check(watch)
    expect(console.events.get_by_role("link")).to_have_text(["three", "two"])
    eventually(lambda: len([request for request in site.requests if request.path == "/chat"]) == 2)


def test_a_newcomer_starts_and_stops_a_watch_and_no_secret_reaches_an_address(anywhere, served, site):
    console, url = anywhere, site.serve("/", "<p>Nothing yet</p>")
    console.sign_in(view="new")
    console.look_at(url)
    console.choose("The content changes")
    assert console.request == {
        "url": url,
        "conditions": [{"id": "page", "type": "content_changed"}],
        "intervalSeconds": 300,
        "ttlSeconds": 7 * 86400,
        "firePolicy": "once",
    }
    console.fill({"Name": "page"})
    console.start()
    secret = console.copyable("Secret").inner_text()
    console.page.get_by_text("A command that waits").click()
    expect(console.copyable("Wait for its events")).to_contain_text(secret)
    console.button("Done").click()
    console.page.reload()
    console.button("Stop: page").click()
    console.answer("Stop it")
    expect(console.main).to_contain_text("You stopped it")

    assert secret not in console.page.content()
    assert all(each.startswith(f"{console.url}/") for each in console.requests)
    for hidden in (secret, served.key):
        assert hidden not in " ".join(console.requests) + served.output()


def test_a_graphql_query_is_watched(console, site):
    url = site.serve("/graphql", '{"data": {"pull": {"state": "OPEN"}}}', type="application/json")
    variables = {"n": 42, "constructor": "Ferrari"}
    console.sign_in(view="new/graphql")
    expect(console.field("Address")).to_have_attribute("placeholder", "https://api.example/graphql")
    console.page.get_by_text("Request options").click()
    assert not re.search("JavaScript|scripts", console.main.inner_text())
    console.fill({"Query": "query($n: Int) { pull(n: $n) { state } }", "Variables": json.dumps(variables)})
    console.look_at(url)
    console.choose("OPEN")
    assert console.start()["readings"][0]["value"] == "OPEN"
    assert json.loads(site.requests[-1].body)["variables"] == variables


def test_a_tool_is_found_and_watched(console, served):
    with AppServer() as app:
        app.value = {"status": "running"}
        served.call("PUT", "/v1/apps/ci", {"url": app.url})
        console.sign_in(view="new/tool")
        console.page.get_by_text("Find a tool").click()
        console.button("Search").click()
        console.button("Use tools.ci.read").click()
        console.button("See what can be watched").click()
        console.choose("running")
        assert console.start()["definition"]["tool"] == {"name": "ci.read"}


def test_a_channel_is_tried_on_a_sample_and_takes_posts(console, served):
    console.sign_in(view="new/channel")
    console.write_condition({"Condition": "json_path", "JSON path": "state", "Test": "eq", "Value": "failed"})
    console.fill({"Sample post": '{"state": "failed"}', "Name": "builds"})
    console.stop_typing()
    expect(console.preview).to_contain_text("It would fire")
    assert console.start()["definition"]["firePolicy"] == "every_change"
    address = console.copyable("Address to post to").inner_text()
    served.call("POST", address.removeprefix(served.url), {"state": "failed"}, key=None)
    expect(console.events).to_contain_text(["failed"])


def test_a_script_shows_its_logs_and_errors_before_it_starts(console):
    console.sign_in(view="new/script")
    console.fill({"Script": "console.log('seen', 6 * 7);\nmissing();"})
    expect(console.page.locator(".line-numbers").filter(visible=True)).to_have_text("1\n2")
    console.button("Preview now").click()
    for text in ("The check failed", "line 2", "seen 42"):
        expect(console.preview).to_contain_text(text, ignore_case=True)
    console.fill({"Script": "emit(state); stop('all done')", "Name": "once", "First state": '{"build": 7}'})
    console.start()
    expect(console.events.locator("dl")).to_have_text("build7")
    expect(console.main).to_contain_text("ended: all done")


def test_the_form_offers_the_catalogue(console):
    def offered(label):
        return console.field(label).evaluate("select => [...select.options].map(each => each.value)")

    console.sign_in(view="new")
    console.write_condition({})
    assert offered("Condition") == list(catalogue.TYPES)
    for kind in ("selector_text", "json_path", "status"):
        console.fill({"Condition": kind})
        assert offered("Test") == list(catalogue.TYPES[kind].ops)
    for name, entry in catalogue.PRODUCT_FIELDS.items():
        console.fill({"Condition": "product", "Field": name})
        assert offered("Test") == list(entry.ops)
