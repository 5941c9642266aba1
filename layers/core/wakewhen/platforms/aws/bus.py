"""The stack's EventBridge bus."""

from collections.abc import Sequence

from wakewhen.model.replies import PushedEvent
from wakewhen.model.values import Json, encode
from wakewhen.platforms.aws.batches import NotAccepted, batches
from wakewhen.platforms.aws.clients import client

SOURCE = "wakewhen"
INTEGERS = range(-(2**63), 2**63)
DEEPEST = 100


def _acceptable(value: Json, depth: int = 0) -> Json:
    """Replace integers and nesting that PutEvents would refuse with their JSON text."""
    if isinstance(value, dict) and depth < DEEPEST:
        return {key: _acceptable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list) and depth < DEEPEST:
        return [_acceptable(item, depth + 1) for item in value]
    if isinstance(value, dict | list) or (isinstance(value, int) and value not in INTEGERS):
        return encode(value).decode()
    return value


class EventBridgeBus:
    def __init__(self, name: str) -> None:
        self._name = name

    def publish(self, events: Sequence[PushedEvent]) -> None:
        entries = [
            {
                "EventBusName": self._name,
                "Source": SOURCE,
                "DetailType": each["kind"],
                "Detail": encode(_acceptable(each)).decode(),
            }
            for each in events
        ]
        for batch in batches(entries):
            results = client("events").put_events(Entries=batch)["Entries"]
            if failed := [result["ErrorCode"] for result in results if result.get("ErrorCode")]:
                raise NotAccepted(f"EventBridge did not accept {len(failed)} events: {failed[0]}")
