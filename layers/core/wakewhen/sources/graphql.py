"""The GraphQL source: one query, posted to the watched URL."""

from contextlib import suppress
from dataclasses import dataclass

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from wakewhen.accounts.keyring import Keyring
from wakewhen.accounts.records import Owner
from wakewhen.content.page import Page
from wakewhen.model.errors import CheckFailed
from wakewhen.model.values import shorten
from wakewhen.net.ports import Fetch, Web
from wakewhen.sources.page import require_success
from wakewhen.sources.source import CheckContext
from wakewhen.sources.spec import GraphQLSource

JSON = "application/json"


class _Error(Struct):
    message: str = ""


class _Envelope(Struct):
    """A reply's top level. Its values stay unparsed until they reach the sandbox."""

    data: dict[str, Raw] | None = None
    errors: list[_Error] | None = None


def query(web: Web, request: Fetch, body: bytes) -> Page:
    """Post a query. Raises CheckFailed if the reply has an error status, or has errors and no data."""
    given = {name.lower() for name in request.headers}
    headers = {name: JSON for name in ("Content-Type", "Accept") if name.lower() not in given} | request.headers
    page = web.fetch(replace(request, headers=headers, method="POST", body=body, with_error_body=True))
    if page.status in (400, 404, 405):
        advice = "Check that the URL is a GraphQL endpoint, and that the query fits its schema."
        raise CheckFailed("http_status", f"The site answered HTTP {page.status}. {_failure_in(page) or advice}")
    require_success(page)
    require_data(page)
    return replace(page, content_type=JSON, validators=None, asked_url=None)


def require_data(page: Page) -> None:
    """Raise CheckFailed if a GraphQL reply has errors and no data."""
    if failure := _failure_in(page):
        raise CheckFailed("graphql_error", failure)


def _failure_in(page: Page) -> str | None:
    if b'"errors"' in page.body:
        with suppress(ValueError, RecursionError):
            reply = msgspec.json.decode(page.body, type=_Envelope)
            if reply.errors and all(bytes(value) == b"null" for value in (reply.data or {}).values()):
                return "The query failed: " + shorten(" ".join(reply.errors[0].message.split()), 300)
    return None


@dataclass(frozen=True)
class Queries:
    web: Web
    keyring: Keyring

    def validate(self, spec: GraphQLSource, owner: Owner) -> None:
        """The request's model has checked the query."""

    def get(self, spec: GraphQLSource, context: CheckContext) -> Page:
        secret = self.keyring.open(context.owner, spec.credential, spec.url) if spec.credential else None
        return query(self.web, Fetch(spec.url, spec.headers, secret, seconds=context.seconds), spec.body)
