"""The stack's EventBridge bus."""

from collections.abc import Sequence

from wakewhen.aws.batches import NotAccepted, batches
from wakewhen.aws.clients import client
from wakewhen.model.replies import PushedEvent
from wakewhen.model.values import encode

SOURCE = "wakewhen"


class EventBridgeBus:
    def __init__(self, name: str) -> None:
        self._name = name

    def publish(self, events: Sequence[PushedEvent]) -> None:
        entries = [
            {"EventBusName": self._name, "Source": SOURCE, "DetailType": each["kind"], "Detail": encode(each).decode()}
            for each in events
        ]
        for batch in batches(entries):
            results = client("events").put_events(Entries=batch)["Entries"]
            if failed := [result["ErrorCode"] for result in results if result.get("ErrorCode")]:
                raise NotAccepted(f"EventBridge did not accept {len(failed)} events: {failed[0]}")
