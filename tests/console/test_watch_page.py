"""A watch's page: its conditions, plot and events, and editing it."""

import json

from playwright.sync_api import expect

from tests.console.tab import on_both_screens

MARKUP = "<img src=x onerror=alert(1)><u>hi</u>"
PRICE = {"id": "price", "type": "selector_text", "selector": ".price"}


@on_both_screens
def test_an_owner_sees_why_a_watch_is_quiet_edits_it_and_learns_who_stopped_it(console, served, site):
    served.key, admin = console.key("ada"), served.key
    started = served.watch(site.serve("/", "<p class=price>$120</p>"), {**PRICE, "op": "lt", "value": 100}, note="Buy")
    console.sign_in(view=f"watch/{started['ref']}")
    expect(console.page.get_by_role("region", name="Definition")).to_contain_text(".price is below 100")
    expect(console.main).to_contain_text("Why it is quiet: .price is 120, not below 100")
    before = served.call("GET", f"/v1/watches/{started['ref']}").json()

    console.page.get_by_role("link", name="Edit").click()
    expect(console.field("Address")).to_be_disabled()
    console.fill({"Value": "125", "Note": ""})
    console.button("Save the changes").click()
    expect(console.events).to_contain_text(["120"])
    after = served.call("GET", f"/v1/watches/{started['ref']}").json()
    before["definition"]["conditions"][0]["value"] = 125
    del before["definition"]["note"]
    assert (after["definition"], after["expiresAt"]) == (before["definition"], before["expiresAt"])

    served.call("DELETE", f"/v1/watches/{started['ref']}", key=admin)
    stopper = served.call("GET", "/v1/whoami", key=admin).json()["key"]["user"]
    expect(console.page.get_by_role("region", name="Overview")).to_contain_text(f"{stopper} cancelled this watch")
    console.sign_in(admin)
    console.page.wait_for_url("**/console#/")
    console.open(f"watch/{started['ref']}")
    expect(console.page.get_by_role("region", name="Overview")).to_contain_text(f"{stopper} stopped it")


def test_an_edit_changes_only_what_was_edited(console, served, site):
    url = site.serve("/?token=hunter22hunter22", '{"a": 1, "b": "x"}', type="application/json")
    conditions = [
        {"type": "json_path", "path": "a", "op": "eq", "value": 2.5, "not": True},
        {"type": "json_path", "path": "a", "op": "gt", "value": 1.234},
        {"type": "json_path", "path": "b", "op": "eq", "value": "true", "ignoreCase": False},
    ]
    settings = {"ignore": [{"regex": " x: y"}], "report": {"b": "b"}, "headers": {"Accept": "*/*"}, "mode": "all"}
    path = f"/v1/watches/{served.watch(url, *conditions, **settings)['ref']}"
    expected = served.call("GET", path).json()["definition"]
    console.sign_in(view=f"edit/{path.rpartition('/')[2]}")
    for number in (1, 2):
        console.page.get_by_label("Label").nth(number).fill(f"renamed {number}")
        expected["conditions"][number]["id"] = f"renamed {number}"
    console.page.get_by_text("Request options").click()
    console.fill({"Run the page’s scripts": "false"})
    expected["render"] = False
    console.fill({"Check": "cron", "Cron expression": "0 * * * *", "Time zone": "UTC"})
    del expected["intervalSeconds"]
    console.button("Save the changes").click()
    console.page.wait_for_url("**/watch/m-*")
    assert served.call("GET", path).json()["definition"] == {
        **expected,
        "schedule": {"cron": "0 * * * *", "timeZone": "UTC"},
    }


def test_a_condition_on_a_long_id_can_be_edited(console, served, site):
    url = site.serve("/", '{"id": 1}', type="application/json")
    ref = served.watch(url, {"type": "json_path", "path": "id", "op": "eq", "value": 2**60 + 1})["ref"]
    console.sign_in(view=f"edit/{ref}")
    expect(console.field("Value")).to_have_value(str(2**60 + 1))


@on_both_screens
def test_the_plot_has_every_reading_the_threshold_and_the_triggers(console, served, site):
    def show(price):
        return site.serve("/", f"<p class=price>${price}</p>")

    tests = {"any": {"op": "changed"}, "drop": {"op": "dropped", "value": 5}, "cheap": {"op": "lt", "value": 100}}
    started = served.watch(show("120"), *({**PRICE, "id": name, **test} for name, test in tests.items()))
    for price in ("110", "115.50", "99.99", "130", "89"):
        show(price)
        console.check(started)
    console.sign_in(view=f"watch/{started['ref']}")
    for name, triggers in {"any": 5, "drop": 3, "cheap": 2}.items():
        plot = console.page.get_by_role("img", name=f"{name}: 6 values from 120 to 89")
        expect(plot.locator(".trigger")).to_have_count(triggers)
        titles = plot.locator(".dot title").all_text_contents()
        assert [each.split()[0] for each in titles] == ["120", "110", "115.5", "99.99", "130", "89"]
    expect(console.page.locator(".legend .threshold")).to_have_text(["Threshold 100"])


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


def test_the_feed_catches_up_after_a_lost_connection_and_says_when_its_secret_was_replaced(console, served, site):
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
        {"matched": [{"id": "a", "addedCount": 1, "added": [{"text": "", "url": {"toString": 1}}]}]},
        {"matched": [{"id": "a", "changes": [{"key": {"toString": 1}}, {"key": 2**60}]}]},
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
    expect(console.page.get_by_role("region", name="Latest events")).to_be_visible()
    expect(console.rows.last).to_contain_text(MARKUP)
    console.button("Check now: shapes").click()
    expect(console.dialog).to_contain_text(MARKUP)
    is_inert()
    console.open(f"watch/{started['ref']}")
    for place in ("h1", "dd > .verbatim", ".diff ins"):
        expect(console.main.locator(place)).to_have_text(MARKUP)
    is_inert()
