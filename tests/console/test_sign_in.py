"""Signing in to the console, approving an MCP client in it, and signing in to an app from it."""

from urllib.parse import parse_qsl, urlencode, urlsplit

from playwright.sync_api import expect

from tests.accounts.apps.oauth_app import OAuthApp
from tests.accounts.sign_in.test_oauth import CHALLENGE, VERIFIER
from tests.console.tab import on_both_screens


@on_both_screens
def test_a_sign_in_link_works_once_and_can_be_pasted_as_the_key(console, served):
    console.expect_refusals(401)
    link = console.sign_in_link()
    console.page.goto(link)
    console.button("Sign out").click()
    history = console.page.context.new_cdp_session(console.page).send("Page.getNavigationHistory")
    assert [entry["url"] for entry in history["entries"]] == ["about:blank", f"{served.url}/console#/"]
    expect(console.field("Key")).to_be_focused()
    assert "wk" not in console.page.evaluate("JSON.stringify([sessionStorage, localStorage, document.cookie])")

    console.fill({"Key": link})
    console.page.keyboard.press("Enter")
    expect(console.error_of("Key")).to_contain_text("link")
    console.fill({"Key": console.sign_in_link()})
    console.page.keyboard.press("Enter")
    expect(console.main).to_contain_text("Nothing is being watched")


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


@on_both_screens
def test_a_client_is_denied_approved_listed_and_revoked(console, served, site):
    callback = site.serve("/callback", "<link rel=icon href=data:,>Back")
    metadata = {"client_name": "<b>Chat</b>", "redirect_uris": [callback], "token_endpoint_auth_method": "none"}
    client = {
        "client_id": served.call("POST", "/register", metadata, key=None).json()["client_id"],
        "redirect_uri": callback,
    }
    address = f"{served.url}/authorize?{urlencode({**client, 'response_type': 'code', 'code_challenge': CHALLENGE})}"

    def answer(verb):
        console.button(verb).click()
        console.page.wait_for_url(f"{callback}?*")
        return dict(parse_qsl(urlsplit(console.page.url).query))

    member = console.key("ada")
    console.page.goto(address)
    console.field("Key").wait_for()
    console.sign_in(member)
    for text in ("<b>Chat</b> (its own claim)", "a program on this computer", "Acts asada"):
        expect(console.main).to_contain_text(text)
    expect(console.button("Approve")).not_to_be_focused()
    assert answer("Deny")["error"] == "access_denied"

    console.page.goto(address)
    form = {**client, "grant_type": "authorization_code", "code": answer("Approve")["code"], "code_verifier": VERIFIER}
    token = served.call("POST", "/token", key=None, data=form).json()["access_token"]
    served.call("POST", "/v1/monitors", {"name": "its monitor", "script": "1"}, key=token)
    console.open("grants")
    console.button("Revoke: <b>Chat</b>").click()
    expect(console.dialog).to_contain_text("its monitor of ada")
    console.answer("Revoke it")
    expect(console.main).to_contain_text("No client has signed in")
    assert served.call("GET", "/v1/whoami", key=token).status_code == 401


def test_a_person_signs_in_to_an_app_and_out_again(console, served):
    with OAuthApp() as app:
        served.call("PUT", "/v1/apps/crm", {"url": app.url})
        console.sign_in(view="apps")
        console.button("Sign in: crm").click()
        expect(console.row("crm")).to_contain_text("signed in")
        assert console.page.url == f"{served.url}/console#/apps"
        report = served.call("POST", "/v1/preview", {"name": "me", "script": "emit(tools.crm.me().person)"}).json()
        assert report["events"] == ["ada"]
        console.button("Sign out: crm").click()
        console.answer("Sign out")
        expect(console.row("crm")).not_to_contain_text("signed in")
