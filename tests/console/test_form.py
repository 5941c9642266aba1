"""What the watch form does with typed values, mistakes, slow sites and interruptions."""

import re
import threading

import pytest
from playwright.sync_api import expect

from tests.console.tab import on_both_screens

pytestmark = on_both_screens

JSON_VALUE = {"Condition": "json_path", "JSON path": "value"}
TYPED = [
    ("contains", "", "2.10", "2.10"),
    ("eq", "", "2.10", "2.10"),
    ("eq", "", "007", "007"),
    ("eq", "", "5", 5),
    ("eq", "", "true", True),
    ("eq", "", '"true"', "true"),
    ("eq", "", str(2**60 + 1), 2**60 + 1),
    ("lt", ",", "1.000", 1000),
    ("lt", ",", "1,000", 1),
    ("lt", ".", "1,000", 1000),
    ("lt", "", "1.249,50 €", 1249.5),
    ("lt", "", "-0.750", -0.75),
    ("lt", "", "1 000 000", 1_000_000),
    ("dropped", "", "2,5 %", "2.5%"),
]


@pytest.fixture
def form(console, site):
    """A form that could be started."""
    console.sign_in(view="new")
    console.look_at(site.serve("/", "<p class=price>$120</p>"))
    console.choose("The content changes")
    return console


@pytest.fixture
def gate(site):
    """`/slow` answers once this is set."""
    opened = threading.Event()
    site.handle("/slow", lambda exchange: opened.wait(30) and exchange.reply("<p>At last</p>"))
    yield opened
    opened.set()


def test_values_mean_what_was_typed(form):
    form.fill(JSON_VALUE)
    form.page.get_by_text("More", exact=True).click()
    for op, mark, text, value in TYPED:
        form.fill({"Test": op, "Decimal mark": mark, "Value": text})
        sent = form.request["conditions"][0]["value"]
        assert (sent, type(sent)) == (value, type(value)), text


def test_an_error_is_in_view_beside_its_field_in_plain_words_until_it_is_fixed(form):
    form.expect_refusals(400)
    form.fill({"Condition": "selector_text", "CSS selector": ".price", "Test": "lt", "Value": "100"})
    for label, wrong, message, right in [
        ("Give up after", "60", "The limit is 30 days. To watch for longer, renew it", "7"),
        ("Check every", "20000", "Check more often, or give up later", "5"),
        ("Value", "cheap", "Write a number in digits, such as 299.50", "100"),
        ("Value", "1.000", "could be 1000 or 1. Write 1000, or 1.0000", "100"),
        ("Name", "poll.x", re.compile('^Must not start with "poll."'), ""),
        ("CSS selector", "p >>", re.compile("^(?!conditions)."), ".price"),
    ]:
        form.fill({label: wrong})
        form.button("Start the watch").click()
        expect(form.error_of(label)).to_contain_text(message)
        expect(form.error_of(label)).to_be_in_viewport()
        expect(form.field(label)).to_be_focused()
        form.fill({label: right})
        expect(form.page.get_by_role("alert")).to_have_count(0)


def test_a_check_that_does_not_work_is_the_headline_and_is_asked_about(form, site):
    form.fill({"Condition": "selector_text", "CSS selector": ".cost", "Test": "changed"})
    form.stop_typing()
    expect(form.preview.locator(".callout")).to_have_text("The condition “page” finds nothing.")
    for problem in ("finds nothing", "404"):
        form.button("Start the watch").click()
        expect(form.dialog).to_contain_text(re.compile(rf"Fix it, or start anyway\?.*{problem}"))
        form.answer("Fix it")
        expect(form.field("CSS selector")).to_have_value(".cost")
        form.fill({"Address": site.url("/gone")})
    assert form.watches() == []
    form.button("Start the watch").click()
    form.answer("Start anyway")
    expect(form.page.get_by_role("region", name="Overview")).to_contain_text("http_status")


def test_a_script_that_stops_says_so(console):
    console.sign_in(view="new/script")
    for script, headline in [
        ("stop('done')", "It would stop at its first run: “done”."),
        ("stop('done'); throw new Error('oops')", re.compile(r"throws after it calls stop\(\).*oops")),
    ]:
        console.fill({"Script": script})
        console.button("Preview now").click()
        expect(console.preview.locator(".callout")).to_contain_text(headline)


def test_the_draft_is_kept_for_its_own_user(form):
    form.fill({"Condition": "text_contains", "Value": "Sold out", "Note": "Buy one", "Fire": "crossing"})
    request = form.request

    def switch_source():
        form.page.get_by_role("radio", name="Script").check()
        form.page.get_by_role("radio", name="Page").check()

    def sign_in_as(key):
        form.button("Sign out").click()
        form.field("Key").wait_for()
        form.sign_in(key, "new")

    def visit_credentials():
        form.page.get_by_role("link", name="Credentials").click()
        form.button("Store a credential").wait_for()
        form.page.go_back()

    for interrupt in (form.page.reload, switch_source, visit_credentials, lambda: sign_in_as(None)):
        interrupt()
        expect(form.field("Value")).to_have_value("Sold out")
        assert form.request == request
    sign_in_as(form.key("other"))
    expect(form.field("Address")).to_be_empty()


def test_nothing_half_typed_is_fetched_and_enter_only_previews(form, site):
    site.serve("/whole", "<p>Whole</p>")
    form.fill({"Address": site.url("/who")})
    form.stop_typing()
    form.page.reload()
    form.field("Address").press("End")
    form.page.keyboard.type("le")
    form.page.keyboard.press("Enter")
    expect(form.preview).to_contain_text("Whole")
    form.page.get_by_role("radio", name="Script").check()
    form.fill({"Script": f"await tools.web.get({{url: '{site.url('/who')}'}})", "Name": "script"})
    form.stop_typing()
    assert form.watches() == []
    assert {request.path for request in site.requests} == {"/", "/whole"}


def test_starting_again_after_a_lost_reply_makes_one_watch(form):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    form.expect_refusals("ERR_FAILED")
    form.page.route("**/v1/watches", lose_the_reply, times=1)
    form.button("Start the watch").click()
    expect(form.page.get_by_role("alert")).to_contain_text("not answering")
    form.page.reload()
    assert [form.start()["ref"]] == [watch["ref"] for watch in form.watches()]
    form.open("new")
    expect(form.field("Address")).to_be_empty()


def test_a_slow_site_shows_progress_and_its_start_leaves_the_next_form_alone(form, site, gate):
    form.stop_typing()
    expect(form.preview).to_contain_text("$120")
    form.look_at(site.url("/slow"))
    expect(form.preview).to_contain_text("Checking…")
    expect(form.preview).not_to_contain_text("$120")
    form.button("Start the watch").click()
    expect(form.main).to_contain_text("Starting…")
    form.open("new/script")
    form.fill({"Script": "emit(1)"})
    gate.set()
    expect(form.toast).to_contain_text("The watch has started")
    assert len(form.watches()) == 1
    form.page.reload()
    expect(form.field("Script")).to_have_value("emit(1)")


def test_check_now_shows_progress(console, served, site, gate):
    gate.set()
    served.watch(site.url("/slow"), name="slow")
    gate.clear()
    console.sign_in()
    console.button("Check now: slow").click()
    expect(console.dialog).to_contain_text("Checking…")
    gate.set()
    expect(console.dialog).to_contain_text("The check worked")
