"""Sources as they are stored. A watch's source is set at its start and never edited."""

from typing import ClassVar, TypeAlias

from msgspec import Struct

from wakewhen.model import limits
from wakewhen.model.enums import Kind
from wakewhen.rules.masking import mask_url


class BaseSource(Struct, frozen=True, omit_defaults=True):
    kind: ClassVar[Kind]
    """Decides which policy, quota and privacy rules apply."""
    longest_ttl: ClassVar[int]
    repeatable: ClassVar[bool]
    """Whether two checks may overlap harmlessly. If not, a check takes a lease first."""

    @property
    def watched_url(self) -> str:
        """Empty for a source that has no address."""
        return ""

    @property
    def shown_url(self) -> str | None:
        """The address with its secrets masked."""
        return mask_url(self.watched_url) or None


class PageSource(BaseSource, frozen=True, tag="page"):
    kind = "page"
    longest_ttl = limits.PAGE_TTL
    repeatable = True

    url: str
    headers: dict[str, str] = {}
    credential: str | None = None

    @property
    def watched_url(self) -> str:
        return self.url


class ScriptSource(BaseSource, frozen=True, tag="script"):
    kind = "script"
    longest_ttl = limits.SCRIPT_TTL
    repeatable = False

    script: str
    first_state: bytes = b"{}"


SourceSpec: TypeAlias = PageSource | ScriptSource
