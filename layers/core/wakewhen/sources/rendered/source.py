"""Gets a watch's page, either as the site sends it or rendered in a browser, as `render` says.

`auto` is settled by the first check that reads the page. From then on, a watch renders only if it has a stored record
of the page's requests. That keeps its baselines comparable, and costs a plain check no further read.
"""

from time import monotonic
from typing import TYPE_CHECKING

from msgspec.structs import replace

from wakewhen.accounts.keyring import Keyring
from wakewhen.accounts.records import Owner
from wakewhen.content.page import Page
from wakewhen.model.errors import CheckFailed, invalid
from wakewhen.model.warnings import CheckWarning
from wakewhen.net.browser.browsers import browser_for
from wakewhen.net.ports import Fetch, Web
from wakewhen.sandbox.ports import Sandbox
from wakewhen.sources.memory import ScriptRecord
from wakewhen.sources.outcomes import Read, Unchanged
from wakewhen.sources.page import Pages
from wakewhen.sources.source import CheckContext
from wakewhen.sources.spec import PageSource

if TYPE_CHECKING:
    from wakewhen.sources.rendered.check import RenderedCheck

NO_BROWSER = (
    "this server has no browser. The operator can install the extra wakewhen[browser], or set WAKEWHEN_BROWSER to "
    "Chromium's path or to a CDP endpoint (on AWS, the parameter BrowserEndpoint)."
)


class _UndecidedWeb:
    """Marks each page as undecided, so that its readings say whether its scripts are worth running."""

    def __init__(self, web: Web) -> None:
        self._web = web

    def fetch(self, request: Fetch) -> Page:
        return replace(self._web.fetch(request), scripts="undecided")


class RenderablePages:
    def __init__(self, web: Web, keyring: Keyring, sandbox: Sandbox, browser_setting: str) -> None:
        self._ports = (web, keyring, sandbox)
        self._browser = browser_for(browser_setting)
        self._plain = Pages(web, keyring, sandbox)
        self._undecided = Pages(_UndecidedWeb(web), keyring, sandbox)

    def validate(self, spec: PageSource, owner: Owner) -> None:
        if spec.render is True and self._browser is None:
            raise invalid("render", NO_BROWSER)

    def get(self, spec: PageSource, context: CheckContext) -> Read | Unchanged:
        if spec.render is False:
            return self._plain.get(spec, context)
        record = context.load_script_record()
        if spec.render is True or record.requests:
            return self._with_browser(spec, record).run(context)
        marks = context.readings.marks
        only_stand_ins = context.readings.stand_ins and not any(mark.memo for mark in marks)
        return self._plain.get(spec, context) if marks and not only_stand_ins else self._settle(spec, context)

    def _settle(self, spec: PageSource, context: CheckContext) -> Read | Unchanged:
        """Decide `auto`: read the page as it is sent, and then try the browser if its scripts may matter."""
        deadline = monotonic() + context.seconds
        plain = self._undecided.get(spec, context)
        if isinstance(plain, Unchanged) or (signs := plain.readings.signs) is None:
            return plain
        if self._browser is None:
            return _with_script_warning(plain, f"Scripts seem to draw this page, but {NO_BROWSER}")
        remaining = context._replace(seconds=deadline - monotonic())
        rendered = self._with_browser(spec, ScriptRecord()).if_needed(remaining, signs)
        return rendered or _with_script_warning(plain, None)

    def _with_browser(self, spec: PageSource, record: ScriptRecord) -> "RenderedCheck":
        from wakewhen.sources.rendered.check import RenderedCheck

        if self._browser is None:
            raise CheckFailed("browser_unavailable", f"The page has to be rendered, but {NO_BROWSER}")
        return RenderedCheck(*self._ports, self._browser, spec, record)


def _with_script_warning(read: Read, message: str | None) -> Read:
    """Reword the `needs_javascript` warning, if there is one, or with None, drop it."""
    warnings = [
        CheckWarning(each.code, message or "") if each.code == "needs_javascript" else each
        for each in read.readings.warnings
    ]
    return replace(read, readings=replace(read.readings, warnings=[each for each in warnings if each.message]))
