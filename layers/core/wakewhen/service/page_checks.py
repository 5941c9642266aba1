"""One look at a page: fetch it and, unless it is the one last read, have it read."""

from functools import partial

from msgspec.structs import replace

from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import CHECK_SECONDS
from wakewhen.model.pages import Fetch, Page
from wakewhen.model.readings import Failed, Outcome, Unchanged
from wakewhen.model.state import State
from wakewhen.model.values import digest
from wakewhen.model.watch import Definition, PageSpec
from wakewhen.ports import Sandbox, Web
from wakewhen.rules.firing import marks_of
from wakewhen.service.keyring import Keyring
from wakewhen.service.watches import Watches


def require_success(page: Page) -> None:
    if not 200 <= page.status < 300:
        advice = {
            401: " It needs a login: store a credential and name it in credentialsNodeUrn.",
            404: " If it is yet to appear, a status condition can wait for it.",
        }.get(page.status, "")
        raise CheckFailed("http_status", f"The site answered HTTP {page.status}.{advice}", page.retry_after)


class PageChecks:
    def __init__(self, web: Web, sandbox: Sandbox, keyring: Keyring, watches: Watches) -> None:
        self._web = web
        self._sandbox = sandbox
        self._keyring = keyring
        self._watches = watches

    def look(self, definition: Definition, spec: PageSpec, state: State, shortcuts: bool) -> Outcome:
        try:
            page = self._fetch(definition, spec, state, shortcuts)
            if page.status == 304:
                return Unchanged(state.validators)
            page_digest = digest(f"{digest(page.body)} {page.status} {page.content_type} {page.url}".encode())
            if shortcuts and page_digest == state.page_digest:
                return Unchanged(page.validators)
            marks = [mark.memo for mark in marks_of(spec, state)]
            readings = self._sandbox.read(page, spec, marks, partial(self._watches.baseline, definition.ref, state))
        except CheckFailed as failed:
            return Failed(failed.failure)
        return replace(readings, validators=page.validators, page_digest=page_digest)

    def _fetch(self, definition: Definition, spec: PageSpec, state: State, shortcuts: bool) -> Page:
        secret = self._keyring.open(definition.owner, spec.credential, spec.url) if spec.credential else None
        validators = state.validators if shortcuts else None
        reads_status = any(condition.type == "status" for condition in spec.conditions)
        try:
            page = self._web.fetch(Fetch(spec.url, spec.headers, secret, validators, CHECK_SECONDS))
        except CheckFailed as failed:
            if reads_status and failed.failure.code in ("unreachable", "timeout"):
                return Page(spec.url, 0)
            raise
        if not reads_status and page.status != 304:
            require_success(page)
        return page
