"""The channel source, whose content is posted to it. This turns a post into a page."""

from urllib.parse import parse_qsl

import msgspec

from wakewhen.accounts.records import Owner
from wakewhen.content.page import Page
from wakewhen.model.values import encode
from wakewhen.sources.outcomes import Unchanged
from wakewhen.sources.source import CheckContext
from wakewhen.sources.spec import ChannelSource

JSON = "application/json"
TEXT = "text/plain; charset=utf-8"


class Channels:
    def validate(self, spec: ChannelSource, owner: Owner) -> None:
        """A channel fetches nothing, so there is nothing to validate."""

    def get(self, spec: ChannelSource, context: CheckContext) -> Page | Unchanged:
        """Return a preview's sample post. Any other check has nothing to read."""
        return Unchanged(context.page) if spec.sample is None else posted_page(spec.sample, "")


def posted_page(body: bytes, content_type: str) -> Page:
    """Read a post as JSON, a form or text. The body decides too, since `curl -d` labels everything as a form."""
    is_form = content_type.lower().startswith("application/x-www-form-urlencoded")
    if body.lstrip().startswith((b"{", b"[")) and "text/" not in content_type:
        # "[prod] deployed" and JSON Lines both begin like JSON, but are read as text.
        content_type = JSON if content_type.startswith(JSON) or _is_json(body) else TEXT
    elif is_form and b"=" in body and b" " not in body:
        fields = dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
        # GitHub and Slack send JSON as a form's one field.
        is_wrapped = list(fields) == ["payload"] and fields["payload"].startswith("{")
        body, content_type = fields["payload"].encode() if is_wrapped else encode(fields), JSON
    elif is_form or not content_type:
        content_type = TEXT
    return Page("", 200, content_type, body)


def _is_json(body: bytes) -> bool:
    """Only the syntax is checked here. The values are read in the sandbox."""
    try:
        msgspec.json.decode(body, type=msgspec.Raw)
    except (ValueError, RecursionError):
        return False
    return True
