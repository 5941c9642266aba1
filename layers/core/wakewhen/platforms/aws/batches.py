"""SQS and EventBridge take ten entries a call, and fail them one by one inside a successful reply."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

ENTRIES_PER_CALL = 10

Entry = TypeVar("Entry")


class NotAccepted(Exception):
    """Some entries were not taken. Sending all of them again is safe."""


def batches(entries: Sequence[Entry]) -> Iterator[Sequence[Entry]]:
    for start in range(0, len(entries), ENTRIES_PER_CALL):
        yield entries[start : start + ENTRIES_PER_CALL]
