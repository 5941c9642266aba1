"""Keys, policies, credentials, apps and the audit log, and what each kind of key is shown."""

from playwright.sync_api import expect

from tests.app_server import AppServer
from tests.console.tab import on_both_screens

VIEWS = {
    "": "Watches",
    "new": "New watch",
    "events": "Events",
    "credentials": "Credentials",
    "destinations": "Destinations",
    "grants": "Grants",
    "apps": "Apps",
    "keys": "Keys",
    "policies": "Policies",
    "audit": "Audit log",
}


def test_each_key_is_offered_only_what_it_may_do(console, served, site):
    member = console.key("analyst")
    theirs = served.call("POST", "/v1/monitors", {"name": "theirs", "script": "emit('private')"}, key=member).json()
    served.call("POST", "/v1/monitors", {"name": "admin script", "script": "1"})
    served.watch(site.serve("/", "Text"), name="admin page")

    console.sign_in(view=f"watch/{theirs['ref']}")
    expect(console.main.get_by_role("button")).to_have_text(["Stop", "Show its events"])
    assert "private" not in console.page.content()

    console.sign_in(member)
    expect(console.rows.locator(".name")).to_have_text(["admin page", "theirs"])
    expect(console.row("admin page").get_by_role("button")).to_have_count(1)
    expect(console.page.get_by_role("navigation").get_by_role("link")).to_have_text(
        ["Watches", "Events", "Destinations", "Credentials", "Apps", "Grants"]
    )
    console.sign_in(console.key("reader", allow=["tool.web_poll"]))
    expect(console.page.get_by_role("banner")).to_contain_text("reader")
    console.open("new/script")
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
    expect(console.toast).to_contain_text("last admin key")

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
    console.fill({"Action": "policy", "Outcome": "allowed"})
    console.button("Show records").click()
    expect(console.rows).to_have_count(2)
    console.page.reload()
    expect(console.rows).to_contain_text(["policy.delete", "tool.monitor"])
    console.fill({"To": "2001-01-01"})
    console.button("Show records").click()
    expect(console.main).to_contain_text("No record matches")


@on_both_screens
def test_a_policy_that_would_end_watches_asks_first_and_then_shows_on_the_key(console, served):
    served.call("POST", "/v1/monitors", {"name": "nightly", "script": "1"}, key=console.key("maria"))
    console.sign_in(view="policies")
    console.button("Set a policy").click()
    console.answer("Save", {"Name": "Maria Lopez", "Allowed actions": "tool.web_poll, tool.web.get"})
    expect(console.error_of("Name")).to_contain_text("with no spaces, such as maria.lopez")
    console.answer("Save", {"Name": "maria"})
    expect(console.dialog.last).to_contain_text("nightly of maria")
    console.button("Go back").click()
    assert console.watches()[0]["status"] == "active"
    console.answer("Save")
    console.button("Save anyway").click()
    expect(console.row("maria").locator("code")).to_have_text(["tool.web_poll", "tool.web.get"])
    assert console.watches()[0]["status"] == "cancelled"
    console.open("keys")
    expect(console.row("maria")).to_contain_text("User policy: tool.web_poll")


def test_an_app_is_called_with_the_chosen_credential_which_is_shown_by_name(console, served):
    with AppServer() as app:
        console.sign_in(view="credentials")
        console.button("Store a credential").click()
        console.answer("Save", {"Name": "tracker key", "Address prefix": app.url, "Token": "first-token-value"})
        console.button("Replace: tracker key").click()
        console.answer("Save", {"Token": "second-token-value"})
        expect(console.dialog).to_have_count(0)
        assert "token-value" not in console.page.content()
        (credential,) = served.call("GET", "/v1/credentials").json()["credentials"]

        console.open("apps")
        console.button("Register an app").click()
        console.answer("Save", {"Name": "tracker", "MCP server address": app.url})
        console.button("Your credential: tracker").click()
        console.answer("Save", {"Credential": credential["urn"]})
        expect(console.rows).to_contain_text(["tracker key"])
        console.button("Search").click()
        console.button("Allow write").click()
        console.answer("It only reads")
        expect(console.main).to_contain_text("tools.tracker.write")

        console.open("new/script")
        console.fill({"Script": "await tools.tracker.read()", "Name": "reader"})
        console.start()
        assert {call.authorization for call in app.calls} == {"Bearer second-token-value"}
        for view in ("credentials", "audit", "apps"):
            console.open(view)
            expect(console.page.get_by_role("heading", level=1)).to_have_text(VIEWS[view])
            expect(console.main).not_to_contain_text("urn:")
        console.button("Remove: tracker").click()
        expect(console.dialog).to_contain_text("This ends 1 watch for good")
        console.answer("Remove it")
        expect(console.rows).to_have_count(0)


def test_every_view_fits_a_small_phone(console, served, site):
    long = "w" * 80
    served.key = console.key(long, role="admin")
    started = served.watch(site.serve(f"/{long}", long), {"type": "content_changed"}, name=long, note=long)
    site.serve(f"/{long}", long * 2)
    console.check(started)
    console.page.set_viewport_size({"width": 320, "height": 640})
    console.sign_in()
    for view, title in {f"watch/{started['ref']}": long, f"edit/{started['ref']}": f"Edit {long}", **VIEWS}.items():
        console.open(view)
        expect(console.page.get_by_role("heading", level=1)).to_have_text(title)
        expect(console.page.locator("[aria-busy]")).to_have_count(0)
        assert console.page.evaluate("document.documentElement.scrollWidth") == 320, title
