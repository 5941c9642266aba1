"""What a source asks of a browser. Importing this loads no WebSocket library and starts nothing."""

from collections.abc import Callable
from typing import Literal, NamedTuple, Protocol, TypeAlias

from wakewhen.content.page import Page

Purpose: TypeAlias = Literal["document", "script", "data"]


class BrowserRequest(NamedTuple):
    purpose: Purpose
    method: str
    url: str
    headers: dict[str, str]
    """Names are in lower case."""
    body: bytes | None = None


class Snapshot(NamedTuple):
    """The page as its scripts left it."""

    html: str
    loading: bool
    """Whether it is blank or says that it is loading."""


Answer: TypeAlias = Callable[[BrowserRequest], Page | None]
"""Gives the reply to a request, or None to fail it. It is called on several threads at once."""


class Browser(Protocol):
    def render(self, url: str, answer: Answer, seconds: float) -> Snapshot:
        """Open the page in a new profile, and wait until it is at rest or the time is up. Raises CheckFailed."""
