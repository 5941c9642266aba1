"""One tab of the console, driven by what a user sees in it."""

import re


class Console:
    def __init__(self, page, served):
        self.page, self.served, self.url = page, served, served.url
        self.errors, self.requests, self.expected_statuses = [], [], set()
        page.on("console", self._logged)
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("request", lambda request: self.requests.append(request.url))
        page.clock.install()

    def _logged(self, message):
        # A browser logs every refusal, however well the page deals with it.
        refusal = re.match(r"Failed to load resource: .*?(\d{3}|ERR_\w+)", message.text)
        if message.type in ("error", "warning") and not (refusal and refusal[1] in self.expected_statuses):
            self.errors.append(message.text)

    def expect_refusals(self, *statuses):
        self.expected_statuses.update(map(str, statuses))

    def sign_in(self, key=None, view=None):
        link = self.served.call("POST", "/v1/sign-in-links", key=key or self.served.key).json()["url"]
        self.page.goto(f"{self.url}/console#{link.partition('#')[2]}")
        self.button("Sign out").wait_for()
        if view:
            self.open(view)

    def open(self, view):
        self.page.goto(f"{self.url}/console#/{view}")

    def open_events(self, started):
        self.open("events")
        self.fill({"Secret": started["monitor"]})
        self.button("Show its events").click()

    def key(self, user, **fields):
        return self.served.call("POST", "/v1/keys", {"user": user, **fields}).json()["key"]

    def check(self, started):
        assert self.served.call("POST", f"/v1/watches/{started['ref']}/check").ok

    def until(self, locator):
        """Let the page's time fly until this shows, as when waiting for a refresh."""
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

    def row(self, text):
        return self.rows.filter(has_text=text)

    def copyable(self, label):
        return self.page.get_by_role("group", name=label)

    @property
    def main(self):
        return self.page.get_by_role("main")

    @property
    def rows(self):
        return self.page.locator("tbody tr")

    @property
    def dialog(self):
        return self.page.get_by_role("dialog")

    @property
    def preview(self):
        return self.page.get_by_role("region", name="Preview")

    @property
    def events(self):
        return self.page.locator(".events > li")
