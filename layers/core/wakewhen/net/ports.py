"""What use cases ask of the network. Importing this loads no HTTP or MCP library."""

from collections.abc import Mapping
from typing import Protocol

from msgspec import Struct

from wakewhen.content.page import Page, Validators
from wakewhen.model.errors import CheckFailed


class Secret(Struct, frozen=True):
    """An opened credential: one header, for URLs under `url_prefix`."""

    url_prefix: str
    header: str
    value: str
    parts: tuple[str, ...] = ()
    """What else must be blanked if a site echoes it: the bare token, the password."""

    def __repr__(self) -> str:
        return f"Secret(url_prefix={self.url_prefix!r})"


class Fetch(Struct, frozen=True):
    url: str
    headers: dict[str, str] = {}
    secret: Secret | None = None
    validators: Validators | None = None
    seconds: float = 20.0
    method: str = "GET"
    body: bytes | None = None
    """Give its Content-Type in `headers`. As in a browser, only a 307 or 308 redirect keeps the method and body."""
    forwarded_to: str | None = None
    """Where the page at `url` leads by a meta refresh. It is fetched as a redirect of `url` would be."""
    for_browser: bool = False
    """Whether the reply is to bring the headers that a browser acts on: cookies, and who may read it."""
    with_error_body: bool = False
    """Whether a reply with an error status is to bring its body, if that is small."""


class ResolverFailed(CheckFailed):
    """The resolver gave no answer. The fault may be on our side, so this does not show that the site is down."""


class Fetcher(Protocol):
    def fetch(self, request: Fetch) -> Page:
        """Raises CheckFailed, with any code but `http_status`: an error status is a Page.

        The status is 304 only in answer to the request's validators, and it brings the ones to send next time.
        The secret is blanked in all that comes back.
        """


class Web(Fetcher, Protocol):
    """Every request keeps the address rule."""

    def admit(self, url: str) -> None:
        """Raises CheckFailed (`url_forbidden`) if the host is forbidden now. One that does not resolve passes."""

    def is_on_allow_list(self, url: str) -> bool:
        """Whether the local operator has permitted this URL's host and port with `wakewhen allow`."""

    def send(self, url: str, headers: Mapping[str, str], body: bytes) -> Page:
        """POST once, following no redirect and waiting for no turn. Raises CheckFailed if no reply comes.

        Any status is a Page, with its Retry-After and the start of its body.
        """
