"""One check of a page with the browser, and the first render, which decides `render: auto`."""

from dataclasses import dataclass
from time import monotonic

from msgspec.structs import replace

from wakewhen.accounts.keyring import Keyring
from wakewhen.conditions.readings import ScriptSigns
from wakewhen.content.page import FULL_FETCH_EVERY
from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import HOUR
from wakewhen.net.browser.ports import Browser
from wakewhen.net.ports import Web
from wakewhen.sandbox.ports import Sandbox
from wakewhen.sources.memory import ScriptRecord
from wakewhen.sources.outcomes import Read, Unchanged
from wakewhen.sources.page import Pages
from wakewhen.sources.rendered.client import SiteClient
from wakewhen.sources.rendered.completeness import same_site
from wakewhen.sources.rendered.renderer import Renderer
from wakewhen.sources.rendered.suggestions import with_api_suggestions
from wakewhen.sources.source import CheckContext
from wakewhen.sources.spec import PageSource


@dataclass(frozen=True)
class RenderedCheck:
    web: Web
    keyring: Keyring
    sandbox: Sandbox
    browser: Browser
    spec: PageSource
    record: ScriptRecord

    def run(self, context: CheckContext) -> Read | Unchanged:
        """Render the page, unless every request that it made last time still gets the same reply."""
        client, memory, deadline = self._client(context), context.page, monotonic() + context.seconds
        # Scripts can also read the clock, so every twentieth check renders, and at least one an hour.
        skips = min(FULL_FETCH_EVERY, HOUR // max(context.schedule.interval, 1)) - 1
        may_skip = context.may_skip and memory.digest and memory.not_modified < skips and self.record.requests
        if may_skip and client.are_unchanged(self.record.requests, context.seconds / 3):
            return Unchanged(replace(memory, not_modified=memory.not_modified + 1), rendered=True)
        return self._render(client, context._replace(seconds=deadline - monotonic()))[0]

    def if_needed(self, context: CheckContext, source: ScriptSigns) -> Read | None:
        """Render the page, and return the result if the scripts supply something that the conditions need."""
        try:
            outcome, renderer = self._render(self._client(context), context._replace(may_skip=False))
        except CheckFailed as failed:
            if source.shell or failed.failure.code == "browser_unavailable":
                raise
            return None
        assert isinstance(outcome, Read)
        rendered = outcome.readings.signs
        return outcome if rendered and _scripts_matter(self.spec.url, source, rendered, renderer) else None

    def _client(self, context: CheckContext) -> SiteClient:
        spec = self.spec
        secret = self.keyring.open(context.owner, spec.credential, spec.url) if spec.credential else None
        return SiteClient(self.web, spec, secret)

    def _render(self, client: SiteClient, context: CheckContext) -> tuple[Read | Unchanged, Renderer]:
        renderer = Renderer(client, self.browser, self.spec, self.record.requests)
        # The client adds the credential, to the requests that may have it.
        outcome = Pages(renderer, self.keyring, self.sandbox).get(replace(self.spec, credential=None), context)
        if context.preview and isinstance(outcome, Read):
            readings = with_api_suggestions(self.sandbox, outcome.readings, context.conditions, renderer.exchanges)
            outcome = replace(outcome, readings=readings)
        requests, repeatable = renderer.requests()
        outcome = replace(
            outcome,
            page=outcome.page if repeatable else outcome.page.without_shortcuts(),
            record=None if requests == self.record.requests else ScriptRecord(requests=requests),
            rendered=bool(renderer.exchanges),
        )
        return outcome, renderer


def _scripts_matter(url: str, source: ScriptSigns, rendered: ScriptSigns, renderer: Renderer) -> bool:
    if rendered.missing < source.missing:
        return True
    if not renderer.complete:
        # The render may never complete, so prefer the source if it has content, unless an outage is the only cause.
        failed = renderer.failed
        return source.shell or bool(failed and failed.is_outage and same_site(url, failed.request.url))
    data = [each.request.url for each in renderer.exchanges if each.succeeded and each.request.purpose == "data"]
    differs = rendered.text_digest != source.text_digest
    if source.shell:
        return differs or bool(data)
    loads_own_data = any(same_site(url, each) for each in data)
    return rendered.text_chars > 1.5 * source.text_chars or (loads_own_data and (differs or source.missing > 0))
