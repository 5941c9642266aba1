"""Content as a source gives it, and what a watch remembers to avoid reading it twice."""

from msgspec import Struct
from msgspec.structs import replace


class Validators(Struct, frozen=True, array_like=True):
    """What a conditional GET sends. They are only good for the final URL that gave them."""

    url_digest: str
    etag: str | None = None
    last_modified: str | None = None


class Page(Struct, frozen=True):
    """The final reply. Unless `status` is 2xx the body is empty; status 0 stands for a site that did not answer."""

    url: str
    status: int
    content_type: str = ""
    body: bytes = b""
    validators: Validators | None = None
    retry_after: float | None = None


class PageMemory(Struct, frozen=True, array_like=True, omit_defaults=True):
    validators: Validators | None = None
    digest: str | None = None

    def without_shortcuts(self) -> "PageMemory":
        """Make the next check download and read the content, even if it has not changed."""
        return replace(self, validators=None, digest=None)
