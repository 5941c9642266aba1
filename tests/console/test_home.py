"""The home view: the latest events, the list, and the actions on a watch."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.console.tab import on_both_screens
from wakewhen.model.limits import DAY
from wakewhen.model.times import from_iso


@pytest.fixture
def url(site):
    return site.serve("/", "<p>Nothing yet</p>")


@on_both_screens
def test_what_fired_shows_at_once_and_after_its_watch_has_ended(console, served, site, url):
    watch = served.watch(url, {"type": "text_contains", "value": "tickets"}, name="gig", firePolicy="once")
    latest = console.page.get_by_role("region", name="Latest events")
    console.sign_in()
    expect(console.rows).to_have_count(1)
    site.serve("/", "<p>Tickets are on sale</p>")
    console.check(watch)
    (event,) = served.events(watch)
    for _ in range(2):
        expect(latest).to_contain_text(event["summary"].removeprefix("gig: "))
        expect(console.main).to_contain_text("No watch is live now")
        console.page.reload()
    latest.get_by_role("link", name="gig").click()
    expect(console.main).to_contain_text("It fired, and so it ended")


@on_both_screens
def test_a_double_click_is_one_action_and_a_reload_keeps_the_filter(console, served, url):
    for name in ("older", "newer"):
        served.call("POST", f"/v1/watches/{served.watch(url, name=name)['ref']}/pause")
    served.watch(url, name="active")
    console.sign_in()
    console.fill({"Paused": True})
    expect(console.rows).to_have_count(2)
    console.page.reload()
    console.button("Resume: newer").click()
    expect(console.rows.locator(".name")).to_have_text(["older"])
    # The second click lands where the first did, on the row that has moved up.
    console.page.mouse.down(click_count=2)
    console.page.mouse.up(click_count=2)
    expect(console.button("Resume: older")).to_be_focused()
    assert sum(request.endswith("/resume") for request in console.requests) == 1


@on_both_screens
def test_a_renewal_shortens_a_watch_only_on_purpose(console, served, url):
    def days_left():
        (watch,) = console.watches()
        return round((from_iso(watch["expiresAt"]) - from_iso(watch["createdAt"])) / DAY)

    served.watch(url, name="page", ttlSeconds=29 * DAY)
    console.sign_in()
    console.button("Renew: page").click()
    console.answer("Renew")
    expect(console.dialog).to_have_count(0)
    assert days_left() == 30
    console.button("Renew: page").click()
    console.answer("Renew", {"Time left": "7"})
    expect(console.error_of("Time left")).to_contain_text("less than it has now")
    console.answer("Renew", {"Shorten it": True})
    expect(console.dialog).to_have_count(0)
    assert days_left() == 7


@on_both_screens
def test_stopping_a_watch_that_has_just_fired_says_what_happened(console, served, site, url):
    watch = served.watch(url, name="page", firePolicy="once")
    console.sign_in()
    console.button("Stop: page").click()
    site.serve("/", "<p>News</p>")
    console.check(watch)
    console.answer("Stop it")
    expect(console.toast).to_contain_text("page had already fired and ended")


def test_the_list_pages_and_its_filters_reach_past_the_first_page(console, served, site, url):
    served.watch(site.url("/gone"), name="broken")
    oldest = served.watch(url, name="needle")
    for number in range(50):
        served.watch(url, name=f"hay {number}")
    console.sign_in()
    expect(console.rows).to_have_count(50)
    console.button("Older").click()
    expect(console.rows).to_contain_text(["needle", "broken"])
    expect(console.page.locator("tr.troubled")).to_contain_text(["http_status"])
    console.button("Newer").click()
    expect(console.rows).to_have_count(50)
    for text in ("NEED", oldest["monitor"]):
        console.fill({"Search": "no such thing"})
        expect(console.main).to_contain_text("No watch matches")
        console.fill({"Search": text})
        expect(console.rows.locator(".name")).to_have_text(["needle"])
    assert oldest["monitor"] not in " ".join(console.requests)
    console.fill({"Search": "", "Failing": True})
    expect(console.rows.locator(".name")).to_have_text(["broken"])


def test_a_refresh_keeps_the_focus_and_a_hidden_tab_makes_none(console, served, url):
    served.watch(url, name="first")
    console.sign_in()
    console.button("Pause: first").focus()
    served.watch(url, name="second")
    console.until(console.row("second"))
    expect(console.button("Pause: first")).to_be_focused()

    console.page.evaluate("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
    before = len(console.requests)
    for _ in range(4):
        console.page.clock.fast_forward(300_000)
        console.page.wait_for_timeout(50)
    # The list's and the inbox's may have been on their way already.
    assert len(console.requests) <= before + 2
    served.watch(url, name="third")
    console.page.evaluate("delete document.hidden; document.dispatchEvent(new Event('visibilitychange'))")
    console.until(console.row("third"))


def test_every_action_works_from_the_keyboard(console, served, url):
    path = f"/v1/watches/{served.watch(url, name='page')['ref']}"
    press = console.page.keyboard.press
    console.sign_in()
    console.button("Check now: page").press("Enter")
    expect(console.dialog).to_contain_text("Nothing yet")
    press("Escape")
    press("Tab")
    for status, button in [("paused", "Resume: page"), ("active", "Pause: page")]:
        press("Enter")
        expect(console.button(button)).to_be_focused()
        assert served.call("GET", path).json()["status"] == status
    press("Tab")
    press("Enter")
    console.field("Time left").fill("20")
    press("Enter")
    expect(console.button("Renew: page")).to_be_focused()
    watch = served.call("GET", path).json()
    assert (watch["checks"], round((from_iso(watch["expiresAt"]) - from_iso(watch["createdAt"])) / 86400)) == (2, 20)
    press("Tab")
    press("Enter")
    expect(console.button("Cancel")).to_be_focused()
    press("Shift+Tab")
    press("Enter")
    expect(console.rows).to_have_count(0)
    assert served.call("GET", path).json()["status"] == "cancelled"


def test_the_welcome_screen_gives_the_readmes_commands_for_claude_code(console, served):
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    console.sign_in()
    expect(console.copyable("For Claude Code")).to_have_text("\n".join(re.findall(r"(?m)^claude plugin .*", readme)))
    expect(console.main).to_contain_text(f"{served.url}/mcp")
