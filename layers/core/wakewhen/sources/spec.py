"""Sources as they are stored. A watch's source is set at its start and never edited."""

from typing import ClassVar, Literal, TypeAlias

from msgspec import Struct

from wakewhen.model import limits
from wakewhen.model.enums import Kind, SourceType
from wakewhen.model.values import Json
from wakewhen.rules.masking import mask_url

SignatureType: TypeAlias = Literal["github", "standard"]


class BaseSource(Struct, frozen=True, omit_defaults=True):
    type_name: ClassVar[SourceType]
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


class WebSource(BaseSource, frozen=True):
    kind = "page"
    longest_ttl = limits.PAGE_TTL
    repeatable = True

    url: str
    headers: dict[str, str] = {}
    credential: str | None = None

    @property
    def watched_url(self) -> str:
        return self.url


class PageSource(WebSource, frozen=True, tag="page"):
    type_name = "page"

    render: bool | Literal["auto"] = "auto"


class GraphQLSource(WebSource, frozen=True, tag="graphql"):
    type_name = "graphql"

    body: bytes = b""
    """The query and its variables, as they are posted."""


class MonitorSource(BaseSource, frozen=True):
    """A source that is private to its owner, and counts among their monitors."""

    kind = "script"
    longest_ttl = limits.SCRIPT_TTL
    repeatable = False


class ToolSource(MonitorSource, frozen=True, tag="tool"):
    type_name = "tool"

    name: str
    arguments: dict[str, Json] = {}


class Signature(Struct, frozen=True):
    type: SignatureType
    sealed_secret: bytes = b""


class ChannelSource(MonitorSource, frozen=True, tag="channel"):
    type_name = "channel"
    repeatable = True

    post_hash: str = ""
    signature: Signature | None = None
    sample: bytes | None = None
    """A post for a preview to read. It is never stored."""


class ScriptSource(MonitorSource, frozen=True, tag="script"):
    type_name = "script"

    script: str
    first_state: bytes = b"{}"


SourceSpec: TypeAlias = PageSource | GraphQLSource | ToolSource | ChannelSource | ScriptSource
