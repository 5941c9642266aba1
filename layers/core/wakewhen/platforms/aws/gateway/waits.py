"""The `wait` function's app: the waiting routes, fitted to the account's Lambda concurrency."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from wakewhen.model.limits import WAIT_LONGEST
from wakewhen.platforms.aws.gateway.capacity import WaiterCapacity
from wakewhen.platforms.aws.gateway.proxy import App

FEW_PLACES = 50
SHORT_STREAM_SECONDS = WAIT_LONGEST + 10


@dataclass(frozen=True)
class LambdaWaitApp:
    make_app: Callable[[float, float], App]
    """Takes the longest wait and the longest stream, in seconds."""
    capacity: WaiterCapacity
    longest_wait: float
    longest_stream: float

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        async def send_with_quota(message: dict[str, Any]) -> None:
            # `wakewhen doctor` reads these. Only a caller with a key or a secret gets such a status.
            if message.get("status") in (200, 204):
                quota = {b"lambda-concurrency": self.capacity.concurrency(), b"waiter-places": self.capacity.places()}
                added = [(b"wakewhen-" + name, str(value).encode()) for name, value in quota.items()]
                message = {**message, "headers": [*message["headers"], *added]}
            await send(message)

        wait, stream = self.longest_wait, self.longest_stream
        if self.capacity.places() < FEW_PLACES:
            # A stream keeps its place after its client has gone, so one client that restarts could take them all.
            wait, stream = min(wait, WAIT_LONGEST), min(stream, SHORT_STREAM_SECONDS)
        await self.make_app(wait, stream)(scope, receive, send_with_quota)
