"""The page source: gets the watched URL, follows a meta refresh, and gets it again to tell a change from noise."""

from time import monotonic

from msgspec.structs import replace

from wakewhen.accounts.keyring import Keyring
from wakewhen.accounts.records import Owner
from wakewhen.conditions.readings import Readings
from wakewhen.content.page import Page
from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import REDIRECTS
from wakewhen.net.ports import Fetch, Fetcher, ResolverFailed
from wakewhen.sandbox.ports import Sandbox
from wakewhen.sources.outcomes import Read, Unchanged
from wakewhen.sources.reader import read_content
from wakewhen.sources.source import CheckContext
from wakewhen.sources.spec import PageSource


def require_success(page: Page) -> None:
    if not 200 <= page.status < 300:
        advice = {
            401: " It needs a login: store a credential and name it in the watch.",
            404: " If it is yet to appear, a page watch with a status condition can wait for it.",
        }.get(page.status, "")
        raise CheckFailed("http_status", f"The site answered HTTP {page.status}.{advice}", page.retry_after)


class Pages:
    def __init__(self, web: Fetcher, keyring: Keyring, sandbox: Sandbox) -> None:
        self._web = web
        self._keyring = keyring
        self._sandbox = sandbox

    def validate(self, spec: PageSource, owner: Owner) -> None:
        """There is nothing to add to the request's own validation."""

    def get(self, spec: PageSource, context: CheckContext) -> Read | Unchanged:
        secret = self._keyring.open(context.owner, spec.credential, spec.url) if spec.credential else None
        validators = context.page.trusted_validators() if context.may_skip else None
        request, deadline = Fetch(spec.url, spec.headers, secret, validators), monotonic() + context.seconds
        for _ in range(REDIRECTS + 1):
            page = self._fetch(request, context, deadline)
            if page.status == 304:
                count = context.page.not_modified + 1
                return Unchanged(replace(context.page, validators=page.validators, not_modified=count))
            outcome = read_content(self._sandbox, page, spec.url, context)
            if isinstance(outcome, Unchanged):
                return outcome
            if outcome.readings.forwards_to is None:
                return self._confirmed(outcome, page, request, context, deadline)
            request = replace(request, forwarded_to=outcome.readings.forwards_to)
            context = _without_baselines_of(outcome.readings, context)
        raise CheckFailed("too_many_redirects", f"The site forwarded more than {REDIRECTS} times. Use the final URL.")

    def _fetch(self, request: Fetch, context: CheckContext, deadline: float) -> Page:
        reads_status = any(condition.type == "status" for condition in context.conditions.conditions)
        try:
            page = self._web.fetch(replace(request, seconds=max(round(deadline - monotonic(), 1), 0)))
        except CheckFailed as failed:
            # A resolver's silence may be our own network's fault, and says nothing about the site.
            silent = failed.failure.code in ("unreachable", "timeout") and not isinstance(failed, ResolverFailed)
            if reads_status and silent:
                return Page(request.url, 0)
            raise
        if not reads_status and page.status != 304:
            require_success(page)
        return page

    def _confirmed(self, first: Read, page: Page, request: Fetch, context: CheckContext, deadline: float) -> Read:
        """Fetch again for the readings that ask for it. If the second reply is of no use, the first readings stand."""
        sample = next((reading.sample for reading in first.readings.conditions if reading.sample), None)
        if sample is None:
            return first
        try:
            again = self._fetch(replace(request, validators=None), context, deadline)
            if again.body == page.body:
                return first
            again = replace(again, first_sample=sample)
            second = read_content(self._sandbox, again, first.url, context._replace(may_skip=False))
        except CheckFailed:
            return first
        assert isinstance(second, Read)
        pairs = zip(first.readings.conditions, second.readings.conditions, strict=True)
        readings = [later if earlier.sample and later.holds is not None else earlier for earlier, later in pairs]
        # The readings come from two bodies, so neither can be skipped if it comes again.
        memory = first.page.without_shortcuts()
        return Read(replace(first.readings, conditions=readings), memory, first.url)


def _without_baselines_of(forwarding: Readings, context: CheckContext) -> CheckContext:
    """Forget the baselines that format 1, which followed no meta refresh, took from the forwarding page itself."""
    pairs = zip(context.readings.marks_for(context.conditions), forwarding.conditions, strict=True)
    marks = tuple(replace(mark, memo=None) if reading.holds is False else mark for mark, reading in pairs)
    return context._replace(readings=replace(context.readings, marks=marks))
