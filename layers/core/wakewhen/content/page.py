"""Content as a source gives it, and what a watch remembers to avoid reading it twice."""

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

FULL_FETCH_EVERY = 20


class Validators(Struct, frozen=True, array_like=True):
    """What a conditional GET sends. They are only good for the final URL that gave them."""

    url_digest: str
    etag: str | None = None
    last_modified: str | None = None


class Page(Struct, frozen=True):
    """The reply after any redirects. An error's body is left out unless it was asked for. Status 0 means no answer."""

    url: str
    status: int
    content_type: str = ""
    body: bytes = b""
    validators: Validators | None = None
    retry_after: float | None = None
    asked_url: str | None = None
    """The address that was requested, in the same form as `url`, if this is a site's reply to a GET."""
    first_sample: bytes | None = None
    """If this is a second fetch, the `sample` that was read from the first."""
    in_full: bool = False
    """Whether to examine even text that has not changed, because a report of it is wanted."""
    headers: tuple[tuple[str, str], ...] = ()
    """The reply's headers, given only for a Fetch that is `for_browser`."""
    scripts: Literal["unasked", "undecided", "ran"] = "unasked"
    """Whether its scripts have run. Unless this is "unasked", the readings include `ScriptSigns`."""
    unfinished: str | None = None
    """If a rendered page is not complete, a sentence that says why."""


class PageMemory(Struct, frozen=True, array_like=True, omit_defaults=True):
    validators: Validators | None = None
    digest: str | None = None
    not_modified: int = 0
    """How many replies in a row were 304."""
    stuck_etag: bool = False
    """Whether the content has ever changed while its ETag did not."""
    stuck_date: bool = False

    def trusted_validators(self) -> Validators | None:
        """Return the validators to send next. Some checks send none, to detect one that the site never updates."""
        if self.validators is None or self.not_modified >= FULL_FETCH_EVERY - 1:
            return None
        etag = None if self.stuck_etag else self.validators.etag
        date = None if self.stuck_date else self.validators.last_modified
        return Validators(self.validators.url_digest, etag, date) if etag or date else None

    def after(self, validators: Validators | None, digest: str) -> "PageMemory":
        """Return the memory after a full reply. A validator that did not change with the content is marked stuck."""
        old, new = self.validators, validators
        if not (old and new and old.url_digest == new.url_digest and self.digest not in (None, digest)):
            return PageMemory(new, digest, 0, self.stuck_etag, self.stuck_date)
        same_etag = new.etag is not None and new.etag == old.etag
        same_date = new.last_modified is not None and new.last_modified == old.last_modified
        return PageMemory(new, digest, 0, self.stuck_etag or same_etag, self.stuck_date or same_date)

    def without_shortcuts(self) -> "PageMemory":
        """Make the next check download and read the content, even if it has not changed."""
        return replace(self, validators=None, digest=None)
