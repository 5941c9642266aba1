"""What an operator can change, read from WAKEWHEN_* environment variables."""

from collections.abc import Mapping
from typing import Annotated

import msgspec

Count = Annotated[int, msgspec.Meta(ge=0)]


class Settings(msgspec.Struct, frozen=True, rename=lambda name: f"WAKEWHEN_{name.upper()}"):
    allow_hosts: str = ""
    browser: str = ""
    public_url: str = ""
    min_interval_seconds: Count = 30
    max_watches: Count = 100
    max_monitors: Count = 5
    max_daily_tool_calls: Count = 2000
    max_previews_per_minute: Count = 30
    max_waiters_per_watch: Count = 1000
    audit_retention_days: Count = 90

    @classmethod
    def from_environment(cls, environment: Mapping[str, str]) -> "Settings":
        """Read the settings. An empty variable counts as unset. A bad one raises a ValueError that names it."""
        return msgspec.convert({name: text for name, text in environment.items() if text}, cls, strict=False)
