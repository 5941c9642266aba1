"""Starting a watch in a browser, and reading its events there."""

import json
import re
from typing import get_args

import pytest
from playwright.sync_api import expect

from tests.site import Site
from wakewhen.conditions.requests import PRODUCT_OPS, SHAPES
from wakewhen.conditions.spec import ConditionType

MARKUP = "<img src=x onerror=alert(1)><u>hi</u>"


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


def test_a_newcomer_previews_starts_is_woken_and_stops(anywhere, served, site):
    console, page = anywhere, anywhere.page
    url = site.serve("/lamp", "<p class=price>$120</p>")
    console.sign_in()
    page.get_by_role("link", name="Watch a page").click()
    console.fill({"Address": url, "Condition": "selector_text", "CSS selector": ".cost", "Test": "lt", "Value": "100"})
    expect(console.preview).to_contain_text("no_match")
    console.fill({"CSS selector": ".price"})
    expect(console.preview).to_contain_text("Reads 120")
    console.fill({"Name": "lamp", "Check every": "1", "Check every: unit": "seconds", "Fire": "every_change"})
    console.button("Start the watch").click()

    secret = console.copyable("Secret").inner_text()
    expect(console.copyable("Wait for its events")).to_contain_text(secret)
    assert json.loads(console.copyable("POST /v1/watches").inner_text()) == {
        "name": "lamp",
        "url": url,
        "conditions": [{"id": "element", "type": "selector_text", "selector": ".price", "op": "lt", "value": 100}],
        "intervalSeconds": 1,
        "ttlSeconds": 7 * 86400,
        "firePolicy": "every_change",
    }
    site.serve("/lamp", "<p class=price>$89.90</p>")
    expect(console.events).to_contain_text(["89.9"])

    page.reload()
    expect(console.events).to_have_count(1)
    assert secret not in page.content()
    console.button("Stop: lamp").click()
    console.answer("Stop it")
    expect(console.main).to_contain_text("ended: cancelled")
    assert served.call("GET", f"/m/{secret}?after=1&timeout=0").status_code == 410

    assert all(each.startswith(f"{console.url}/") for each in console.requests)
    for hidden in (secret, served.key):
        assert hidden not in page.url + " ".join(console.requests) + served.output()


def test_a_monitor_shows_its_logs_and_errors_before_it_starts(console):
    console.sign_in(view="new/monitor")
    console.fill({"Script": "console.log('seen', 6 * 7);\nmissing();"})
    console.button("Preview now").click()
    expect(console.preview).to_contain_text(re.compile("script_error.*line 2.*seen 42", re.I | re.S))
    console.page.get_by_text("More options").click()
    console.fill({"Script": "emit(state); stop('all done')", "Name": "once", "First state": '{"build": 7}'})
    expect(console.preview).to_contain_text('{"build":7}')
    console.button("Start the monitor").click()
    expect(console.events.locator("dl")).to_have_text("build7")
    expect(console.main).to_contain_text("ended: all done")


def test_a_refusal_is_shown_and_its_field_takes_the_focus(console, site):
    console.expect_refusals(400)
    console.sign_in(view="new")
    console.fill({"Address": site.serve("/", "<p>Text</p>")})
    console.button("Add a condition").click()
    console.fill({"Condition": "selector_exists", "CSS selector": "p >>"})
    console.button("Start the watch").click()
    expect(console.page.get_by_role("alert")).to_contain_text("conditions[1].selector")
    expect(console.field("CSS selector")).to_be_focused()
    expect(console.field("CSS selector")).to_have_attribute("aria-invalid", "true")


def test_an_address_is_not_fetched_while_it_is_being_typed(console, site):
    site.serve("/clock", "<p>Open. Updated 5 minutes ago</p>")
    console.sign_in(view="new")
    console.fill({"Address": site.url("/clo")})
    console.page.clock.fast_forward(5000)
    console.page.keyboard.type("ck")
    console.page.keyboard.press("Tab")
    expect(console.preview).to_contain_text("volatile_text")
    assert [request.path for request in site.requests] == ["/clock"]

    advice = re.search(r"\{.*\}", console.preview.locator(".remark").inner_text())[0]
    console.page.get_by_text("More options").click()
    console.fill({"Ignore": f"selector: .advert\n{advice}"})
    expect(console.preview).to_contain_text(re.compile(r'Reads "Open\.[^5]*"'))
    expect(console.preview).not_to_contain_text("volatile_text")


def test_the_form_offers_every_type_and_op_and_no_other(console):
    def offered(label):
        return set(console.field(label).evaluate("select => [...select.options].map(each => each.value)"))

    console.sign_in(view="new")
    assert offered("Condition") == set(get_args(ConditionType))
    for kind in ("selector_text", "json_path", "status"):
        console.fill({"Condition": kind})
        assert offered("Test") == set(SHAPES[kind].ops)
    for name, ops in PRODUCT_OPS.items():
        console.fill({"Condition": "product", "Field": name})
        assert offered("Test") == set(ops)


def test_a_secret_alone_shows_diffs_and_plots_numbers(console, served, site):
    def show(price, days):
        return site.serve("/", f"<p id=price>{price}</p><p id=terms>Returns are free for {days} days.</p>")

    price = {"id": "price", "type": "selector_text", "selector": "#price", "op": "dropped", "value": 1}
    started = served.watch(show(200, 30), price, {"type": "content_changed", "selector": "#terms"}, name="lamp")
    console.open_events(started)
    expect(console.main).to_contain_text("No event yet")
    for values in [(150, 30), (100, 30), (75, 14)]:
        show(*values)
        console.check(started)
    expect(console.events).to_have_count(3)
    expect(console.events.first.locator(".change")).to_have_text("100 → 75 -25%")
    expect(console.events.first.locator(".diff del mark")).to_have_text("30")
    expect(console.events.first.locator(".diff ins")).to_have_text("Returns are free for 14 days.")
    expect(console.page.get_by_role("img", name="price: 3 values from 150 to 75")).to_be_visible()
    expect(console.page.get_by_role("heading", level=1)).to_have_text("lamp")


def test_the_feed_catches_up_after_a_lost_connection_and_says_when_it_is_shut_out(console, served, site):
    def show(number):
        return site.serve("/", f'{{"id": {2**60 + number}}}', type="application/json")

    console.expect_refusals("ERR_FAILED", 404)
    started = served.watch(show(0))
    console.open_events(started)
    expect(console.main).to_contain_text("listening")
    console.page.route("**/v1/wait", lambda route: route.abort())
    console.page.reload()
    expect(console.main).to_contain_text("reconnecting")
    for number in (1, 2):
        show(number)
        console.check(started)
    console.page.unroute("**/v1/wait")
    console.until(console.events.first)
    expect(console.events.locator("ins")).to_have_text([str(2**60 + 2), str(2**60 + 1)])

    served.call("POST", f"/v1/watches/{started['ref']}/rotate")
    console.button("Give another secret").click()
    expect(console.field("Secret")).to_be_empty()


def test_a_failure_and_the_expiry_explain_themselves(console, served, site):
    started = served.watch(site.serve("/", "Down", 503))
    for _ in range(2):
        console.check(started)
    served.call("POST", f"/v1/watches/{started['ref']}/renew", {"ttlSeconds": 1})
    console.open_events(started)
    expect(console.events).to_contain_text(["after 3 checks and 0 triggers", "3 failures in a row"])
    expect(console.main).to_contain_text("ended: expired")


def test_an_owner_who_lost_the_secret_replaces_it(console, served, site):
    started = served.watch(site.serve("/", "<p>Here</p>"), {"type": "text_contains", "value": "here"})
    console.sign_in(view=f"watch/{started['ref']}")
    console.button("Replace the secret").click()
    console.answer("Replace it")
    expect(console.events).to_have_count(1)
    assert served.events({"monitor": console.copyable("Secret").inner_text()})[0]["seq"] == 1


def test_markup_from_outside_is_only_ever_text(console, served, site):
    escaped = MARKUP.replace("<", "&lt;")
    started = served.watch(site.serve("/", "<p>Before</p>"), name=MARKUP, note=MARKUP)
    site.serve("/", f"<p>{escaped}</p>")
    console.check(started)
    shapes = [
        {MARKUP: MARKUP, "bad": "javascript:alert(1)", "good": "https://example.com/a"},
        {"pageUrl": "", "matched": [{"id": MARKUP, "addedCount": 1, "added": [{"text": "x", "url": "data:,x"}, None]}]},
        {"pageUrl": "", "excerpt": {"onclick": "x"}, "matched": [{"id": "a", "changes": [1, {}]}, {"id": "b"}]},
        {"pageUrl": "", "matched": [{"id": "a", "removed": [{"style": "x"}], "added": 5}]},
        None,
    ]
    script = f"if (state.ran) throw new Error({MARKUP!r}); state.ran = true; {json.dumps(shapes)}.forEach(e => emit(e))"
    monitor = served.call("POST", "/v1/monitors", {"name": "shapes", "script": script, "interval": 3600}).json()

    def is_inert():
        expect(console.page.locator("main img, main u, dialog img, dialog u, [onclick], main [style]")).to_have_count(0)

    console.open_events(monitor)
    expect(console.events).to_have_count(len(shapes))
    expect(console.events.locator("a")).to_have_text(["https://example.com/a"])
    is_inert()
    console.sign_in()
    expect(console.rows.last).to_contain_text(MARKUP)
    console.button("Check now: shapes").click()
    expect(console.dialog).to_contain_text(MARKUP)
    is_inert()
    console.open_events(started)
    for place in ("h1", ".callout .verbatim", ".diff ins"):
        expect(console.main.locator(place)).to_have_text(MARKUP)
    is_inert()
