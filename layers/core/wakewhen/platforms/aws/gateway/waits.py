"""The `wait` function's app: the waiting routes, fitted to the account's Lambda concurrency."""

from dataclasses import dataclass, replace
from typing import Any

from wakewhen.api.waiting import WaitingApp
from wakewhen.model.limits import WAIT_LONGEST
from wakewhen.platforms.aws.gateway.capacity import WaiterCapacity

FEW_PLACES = 50
SHORT_STREAM_SECONDS = WAIT_LONGEST + 10


@dataclass(frozen=True)
class LambdaWaitApp:
    app: WaitingApp
    capacity: WaiterCapacity

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        async def send_with_quota(message: Any) -> None:
            # `wakewhen doctor` reads these. Only a caller with a key or a secret gets such a status.
            if message.get("status") in (200, 204):
                quota = {b"lambda-concurrency": self.capacity.concurrency(), b"waiter-places": self.capacity.places()}
                added = [(b"wakewhen-" + name, str(value).encode()) for name, value in quota.items()]
                message = {**message, "headers": [*message["headers"], *added]}
            await send(message)

        app = self.app
        if self.capacity.places() < FEW_PLACES and app.longest_stream > SHORT_STREAM_SECONDS:
            # A stream keeps its place after its client has gone, so one client that restarts could take them all.
            app = replace(app, longest_wait=WAIT_LONGEST, longest_stream=SHORT_STREAM_SECONDS)
        await app(scope, receive, send_with_quota)
