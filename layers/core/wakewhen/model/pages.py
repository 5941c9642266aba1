"""A request for a page, and what came back."""

from msgspec import Struct


class Secret(Struct, frozen=True):
    """An opened credential: one header, for URLs under `url_prefix`."""

    url_prefix: str
    header: str
    value: str
    parts: tuple[str, ...] = ()
    """What else must be blanked if a site echoes it: the bare token, the password."""

    def __repr__(self) -> str:
        return f"Secret(url_prefix={self.url_prefix!r})"


class Validators(Struct, frozen=True, array_like=True):
    """What a conditional GET sends. They are only good for the final URL that gave them."""

    url_digest: str
    etag: str | None = None
    last_modified: str | None = None


class Fetch(Struct, frozen=True):
    url: str
    headers: dict[str, str] = {}
    secret: Secret | None = None
    validators: Validators | None = None
    seconds: float = 20.0


class Page(Struct, frozen=True):
    """The final reply. Unless `status` is 2xx the body is empty; status 0 stands for a site that did not answer."""

    url: str
    status: int
    content_type: str = ""
    body: bytes = b""
    validators: Validators | None = None
    retry_after: float | None = None
