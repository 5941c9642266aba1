"""The page source: one GET of the watched URL."""

from wakewhen.accounts.keyring import Keyring
from wakewhen.accounts.records import Owner
from wakewhen.content.page import Page
from wakewhen.model.errors import CheckFailed
from wakewhen.net.ports import Fetch, Web
from wakewhen.sources.outcomes import Unchanged
from wakewhen.sources.source import CheckContext
from wakewhen.sources.spec import PageSource


def require_success(page: Page) -> None:
    if not 200 <= page.status < 300:
        advice = {
            401: " It needs a login: store a credential and name it in credentialsNodeUrn.",
            404: " If it is yet to appear, a status condition can wait for it.",
        }.get(page.status, "")
        raise CheckFailed("http_status", f"The site answered HTTP {page.status}.{advice}", page.retry_after)


class Pages:
    def __init__(self, web: Web, keyring: Keyring) -> None:
        self._web = web
        self._keyring = keyring

    def validate(self, spec: PageSource, owner: Owner) -> None:
        if spec.credential:
            self._keyring.validate(owner, spec.credential, spec.url, "credentialsNodeUrn")

    def get(self, spec: PageSource, context: CheckContext) -> Page | Unchanged:
        secret = self._keyring.open(context.owner, spec.credential, spec.url) if spec.credential else None
        validators = context.page.validators if context.may_skip else None
        reads_status = any(condition.type == "status" for condition in context.conditions.conditions)
        try:
            page = self._web.fetch(Fetch(spec.url, spec.headers, secret, validators, context.seconds))
        except CheckFailed as failed:
            if reads_status and failed.failure.code in ("unreachable", "timeout"):
                return Page(spec.url, 0)
            raise
        if page.status == 304:
            return Unchanged(context.page)
        if not reads_status:
            require_success(page)
        return page
