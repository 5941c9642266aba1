"""The two SQS queues: ticks that wait for their second, and deliveries that wait for their next try."""

import math
from collections.abc import Sequence

from msgspec import Struct

from wakewhen.model.values import encode
from wakewhen.platforms.aws.batches import NotAccepted, batches
from wakewhen.platforms.aws.clients import client
from wakewhen.platforms.aws.ticks import Tick


class Delivery(Struct, frozen=True):
    ref: str
    seq: int
    to: str = ""
    """The name of a chat destination, or empty for the watch's webhook."""


def _send(url: str, messages: Sequence[tuple[Struct, int]]) -> None:
    entries = [
        {"Id": str(index), "MessageBody": encode(message).decode(), "DelaySeconds": delay}
        for index, (message, delay) in enumerate(messages)
    ]
    for batch in batches(entries):
        if failed := client("sqs").send_message_batch(QueueUrl=url, Entries=batch).get("Failed"):
            raise NotAccepted(f"SQS did not accept {len(failed)} messages: {failed[0]['Code']}")


class TickQueue:
    def __init__(self, url: str) -> None:
        self._url = url

    def add(self, ticks: Sequence[Tick], now: float) -> None:
        _send(self._url, [(tick, max(math.ceil(tick.time - now), 0)) for tick in ticks])


class SqsWebhookQueue:
    def __init__(self, url: str) -> None:
        self._url = url

    def add(self, ref: str, seqs: Sequence[int], to: str = "") -> None:
        _send(self._url, [(Delivery(ref, seq, to), 0) for seq in seqs])

    def postpone(self, receipt: str, seconds: float) -> None:
        """Hide the message for a while. A new one would lose its count of tries, and look like a loop to Lambda."""
        client("sqs").change_message_visibility(
            QueueUrl=self._url, ReceiptHandle=receipt, VisibilityTimeout=math.ceil(seconds)
        )
