"""Signing in, the list, and the admin's views, in a browser."""

import pytest
from playwright.sync_api import expect

from tests.app_server import AppServer
from wakewhen.model.times import from_iso

VIEWS = {
    "": "Watches",
    "new": "New page watch",
    "new/monitor": "New monitor",
    "events": "Events",
    "credentials": "Credentials",
    "apps": "Apps",
    "keys": "Keys",
    "policies": "Policies",
    "audit": "Audit log",
}


@pytest.fixture
def url(site):
    return site.serve("/", "<p>Nothing yet</p>")


def test_the_sign_in_link_leaves_no_key_to_go_back_to(console, served):
    console.sign_in()
    history = console.page.context.new_cdp_session(console.page).send("Page.getNavigationHistory")
    assert [entry["url"] for entry in history["entries"]] == ["about:blank", f"{served.url}/console#/"]
    console.button("Sign out").click()
    expect(console.field("Key")).to_be_focused()
    assert console.page.evaluate("sessionStorage.length + localStorage.length + document.cookie.length") == 0


def test_a_wrong_key_is_explained_and_a_deleted_one_signs_out(console, served):
    console.expect_refusals(401)
    issued = served.call("POST", "/v1/keys", {"user": "analyst"}).json()
    console.open("")
    for key, problem in [("wk_wrong", "key"), ("wk_…", "ASCII")]:
        console.fill({"Key": key})
        console.page.keyboard.press("Enter")
        expect(console.page.get_by_role("alert")).to_contain_text(problem)
    console.fill({"Key": f" {issued['key']} "})
    console.page.keyboard.press("Enter")
    expect(console.main).to_contain_text("Nothing is being watched")
    served.call("DELETE", f"/v1/keys/{issued['id']}")
    console.until(console.page.get_by_text("This key has been deleted or rotated"))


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
    # One may have been on its way already.
    assert len(console.requests) <= before + 1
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


def test_each_key_is_offered_only_what_it_may_do(console, served, url):
    member = console.key("analyst")
    theirs = served.call("POST", "/v1/monitors", {"name": "theirs", "script": "emit('private')"}, key=member).json()
    served.call("POST", "/v1/monitors", {"name": "admin script", "script": "1"})
    served.watch(url, name="admin page")

    console.sign_in(view=f"watch/{theirs['ref']}")
    expect(console.main.get_by_role("button")).to_have_text(["Stop", "Show its events"])
    assert "private" not in console.page.content()

    console.sign_in(member)
    expect(console.rows.locator(".name")).to_have_text(["admin page", "theirs"])
    expect(console.row("admin page").get_by_role("button")).to_have_count(1)
    expect(console.page.get_by_role("navigation").get_by_role("link")).to_have_text(
        ["Watches", "Events", "Credentials", "Apps"]
    )
    console.sign_in(console.key("reader", allow=["tool.web_poll"]))
    expect(console.page.get_by_role("banner")).to_contain_text("reader")
    console.open("new/monitor")
    expect(console.main).to_contain_text("does not allow tool.monitor")


def test_an_admin_manages_keys_and_policies_and_reads_the_audit_log(console, served):
    console.expect_refusals(409)
    console.sign_in(view="keys")
    console.button("Issue a key").click()
    console.answer("Issue it", {"User": "robot", "Declared tools": "web_poll_*\nwatch_preview"})
    key = console.copyable("Key").inner_text()
    console.answer("Close")
    expect(console.row("robot")).to_contain_text("watch_preview")
    assert key not in console.page.content()

    own = console.row("this key")
    own.get_by_role("button", name="Rotate").click()
    console.answer("Rotate it")
    served.key = console.copyable("Key").inner_text()
    console.answer("Close")
    own.get_by_role("button", name="Delete").click()
    console.answer("Delete it")
    expect(console.dialog).to_contain_text("last admin key")

    console.open("policies")
    console.button("Set a policy").click()
    console.answer("Save", {"Name": "robot", "Allowed actions": "tool.monitor"})
    expect(console.row("robot")).to_contain_text("tool.monitor")
    assert served.call("GET", "/v1/watches", key=key).status_code == 403
    console.button("Lift: user robot").click()
    console.answer("Lift it")
    expect(console.rows).to_have_count(0)
    console.fill({"Let monitors call tools that write": True})
    expect(console.page.get_by_role("status")).to_contain_text("may now call tools that write")
    assert served.call("GET", "/v1/whoami", key=key).json()["org"]["allowMonitorWrites"]

    console.open("audit")
    expect(console.rows).to_contain_text(["org.update", "policy.delete", "denied", "policy.put", "key.rotate"])


def test_an_app_is_registered_with_a_credential_and_its_tools_are_found(console, served):
    with AppServer() as app:
        console.sign_in(view="credentials")
        console.button("Store a credential").click()
        console.answer("Save", {"Name": "tracker key", "Address prefix": app.url, "Token": "first-token-value"})
        console.button("Replace: tracker key").click()
        console.answer("Save", {"Type": "header", "Header name": "X-Api-Key", "Value": "second-token-value"})
        expect(console.row("tracker key")).to_contain_text("Header")
        assert "token-value" not in console.page.content()
        (credential,) = served.call("GET", "/v1/credentials").json()["credentials"]

        console.open("apps")
        console.button("Register an app").click()
        console.answer("Save", {"Name": "tracker", "MCP server address": app.url})
        console.button("Your credential: tracker").click()
        console.answer("Save", {"Credential": credential["urn"]})
        expect(console.rows).to_contain_text(["tracker key"])
        console.button("Search").click()
        expect(console.main).to_contain_text("tools.tracker.read")
        console.button("Remove: tracker").click()
        console.answer("Remove it")
        expect(console.rows).to_have_count(0)


def test_every_view_fits_a_small_phone(console, served, site):
    long = "w" * 80
    started = served.watch(site.serve(f"/{long}", long), {"type": "content_changed"}, name=long, note=long)
    site.serve(f"/{long}", long * 2)
    console.check(started)
    console.page.set_viewport_size({"width": 320, "height": 640})
    console.sign_in(console.key(long, role="admin"))
    console.open_events(started)
    expect(console.events).to_have_count(1)
    for view, title in {f"watch/{started['ref']}": long, **VIEWS}.items():
        console.open(view)
        expect(console.page.get_by_role("heading", level=1)).to_have_text(title)
        expect(console.page.locator("[aria-busy]")).to_have_count(0)
        assert console.page.evaluate("document.documentElement.scrollWidth") == 320, title
