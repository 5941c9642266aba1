"""One tab of the console, driven by what a user sees in it."""

import json
import re

import pytest

SCREENS = {
    "desktop": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True},
}
on_both_screens = pytest.mark.parametrize("screen", SCREENS)
TYPING_MS = 1000


class Console:
    def __init__(self, page, served):
        self.page, self.served, self.url = page, served, served.url
        self.errors, self.requests, self.expected_statuses = [], [], set()
        page.on("console", self._logged)
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("request", lambda request: self.requests.append(request.url))
        page.clock.install()

    def _logged(self, message):
        # A browser logs every failed request, even one that the page handles.
        refusal = re.match(r"Failed to load resource: .*?(\d{3}|ERR_\w+)", message.text)
        if message.type in ("error", "warning") and not (refusal and refusal[1] in self.expected_statuses):
            self.errors.append(message.text)

    def expect_refusals(self, *statuses):
        self.expected_statuses.update(map(str, statuses))

    def sign_in(self, key=None, view=None):
        self.page.goto(self.sign_in_link(key))
        self.page.locator("#account button").wait_for()
        if view:
            self.open(view)

    def sign_in_link(self, key=None):
        link = self.served.call("POST", "/v1/sign-in-links", key=key or self.served.key).json()["url"]
        return f"{self.url}/console#{link.partition('#')[2]}"

    def open(self, view):
        self.page.goto(f"{self.url}/console#/{view}")

    def open_events(self, started):
        self.open("events")
        self.fill({"Secret": started["monitor"]})
        self.button("Show its events").click()

    def look_at(self, url):
        """Type an address into the form, and press Enter."""
        self.fill({"Address": url})
        self.page.keyboard.press("Enter")

    def choose(self, suggestion):
        self.suggestions.filter(has_text=suggestion).first.click()

    def write_condition(self, entries):
        self.button("Write a condition").click()
        self.fill(entries)

    def stop_typing(self):
        """Skip the pause after which the form previews itself."""
        self.page.clock.fast_forward(TYPING_MS)

    def start(self):
        """Submit the form, and return the watch's detail once its page shows."""
        self.button("Start the watch").click()
        self.page.wait_for_url("**/watch/m-*")
        return self.served.call("GET", f"/v1/watches/{self.page.url.rpartition('/')[2]}").json()

    def watches(self):
        return self.served.call("GET", "/v1/watches?status=all").json()["watches"]

    def key(self, user, **fields):
        return self.served.call("POST", "/v1/keys", {"user": user, **fields}).json()["key"]

    def check(self, started):
        assert self.served.call("POST", f"/v1/watches/{started['ref']}/check").ok

    def until(self, locator):
        """Advance the page's clock until this shows, as when waiting for a refresh."""
        for _ in range(300):
            if locator.is_visible():
                return
            self.page.clock.fast_forward(300_000)
            self.page.wait_for_timeout(100)
        raise AssertionError(f"{locator} never showed")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, label):
        """The last one showing with this label, such as the newest condition's."""
        return self.page.get_by_label(label, exact=True).filter(visible=True).last

    def fill(self, entries):
        for label, value in entries.items():
            field = self.field(label)
            if field.evaluate("control => control.tagName") == "SELECT":
                field.select_option(value)
            elif isinstance(value, bool):
                field.set_checked(value)
            else:
                field.fill(value)

    def answer(self, verb, entries=None):
        """Fill in the open dialog and submit it."""
        self.dialog.wait_for()
        self.fill(entries or {})
        self.dialog.get_by_role("button", name=verb, exact=True).click()

    def error_of(self, label):
        return self.page.locator(".field").filter(has=self.page.get_by_label(label, exact=True)).get_by_role("alert")

    def row(self, text):
        return self.rows.filter(has_text=text)

    def copyable(self, label):
        return self.page.get_by_role("group", name=label)

    @property
    def request(self):
        """The request that the form offers as JSON."""
        return json.loads(self.page.locator("aside .copyable pre").text_content())

    @property
    def suggestions(self):
        return self.page.get_by_role("region", name="What can be watched").get_by_role("listitem")

    @property
    def toast(self):
        return self.page.locator("#toasts")

    @property
    def main(self):
        return self.page.get_by_role("main")

    @property
    def rows(self):
        return self.page.locator("div.card > table > tbody > tr")

    @property
    def dialog(self):
        return self.page.get_by_role("dialog")

    @property
    def preview(self):
        return self.page.get_by_role("region", name="Preview")

    @property
    def events(self):
        return self.page.locator(".events > li")
