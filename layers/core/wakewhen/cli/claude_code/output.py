"""Prints events within Claude Code's limits on a monitor's output, beyond which it cuts or drops text."""

import time
from collections.abc import Iterator, Sequence

from wakewhen.model.replies import Event
from wakewhen.rules.fence import prompt

LINE_UNITS = 500
MESSAGE_UNITS = 3000
"""Lengths are in UTF-16 code units. The lines that are printed together are one message."""
GAP_SECONDS = 0.5
"""Messages that are closer than this may be joined into one."""
BURST = 6
REFILL_SECONDS = 2.2
"""Claude Code takes ten messages in a burst, and then one every two seconds."""


def next_message(events: Sequence[Event]) -> tuple[str, int]:
    """One message with as many of the first events as fit, and their number. Any one event fits."""
    text, count = "", 0
    for event in events:
        lines = prompt({**event, "data": event["summary"]}).split("\n")
        block = "".join(f"{part}\n" for line in lines for part in _wrap(line))
        if count and _units(text + block) > MESSAGE_UNITS:
            break
        text, count = text + block, count + 1
    return text.removesuffix("\n"), count


class RateLimit:
    """A token bucket for messages."""

    def __init__(self) -> None:
        self._sent_at = self._full_at = time.monotonic() - GAP_SECONDS

    def seconds_to_wait(self) -> float:
        allowed_at = max(self._sent_at + GAP_SECONDS, self._full_at - (BURST - 1) * REFILL_SECONDS)
        return max(allowed_at - time.monotonic(), 0)

    def record_message(self) -> None:
        self._sent_at = time.monotonic()
        self._full_at = max(self._full_at, self._sent_at) + REFILL_SECONDS


def _wrap(line: str) -> Iterator[str]:
    """Split a long line, at a space if there is one in the second half of a part."""
    while _units(line) > LINE_UNITS:
        fits = line.encode("utf-16-le")[: 2 * LINE_UNITS].decode("utf-16-le", "ignore")
        end = fits.rfind(" ", len(fits) // 2) + 1 or len(fits)
        yield line[:end]
        line = line[end:]
    yield line


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
