"""Times as users see them."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import TypeAlias


def iso(moment: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def iso_or_none(moment: float | None) -> str | None:
    return None if moment is None else iso(moment)


def from_iso(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


Clock: TypeAlias = Callable[[], float]
