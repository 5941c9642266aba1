"""Sends to a receiving address, and backs off from it as a whole while it is failing."""

import random
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import Struct

from wakewhen.events.destinations.chat import HttpMessage
from wakewhen.model.errors import CheckFailed, FailureCode
from wakewhen.model.limits import DAY, HOUR, WEBHOOK_RETRIED_FOR
from wakewhen.model.secrets import hash_secret
from wakewhen.model.times import Clock
from wakewhen.net.ports import Web
from wakewhen.storage import layout
from wakewhen.storage.items import Address, Delete, Put
from wakewhen.storage.store import Store

GONE = 410
FEWEST_ATTEMPTS = 12
"""Even for a message whose day passed while the service was down or asleep."""
_UNAVAILABLE = (0, 408, 429, 502, 503, 504)
"""Statuses that say nothing about the message. 0 is no reply at all."""


class Backoff(Struct, frozen=True):
    failures: int = 0
    until: float = 0
    problem: str = ""
    message_id: str = ""


class DeliveryFailure(NamedTuple):
    """Why a message did not get through."""

    problem: str
    status: int = 0
    wait: float = 0
    """How long the endpoint is left alone."""
    code: FailureCode | None = None
    """Why a request that was made got no reply."""


def next_attempt(failure: DeliveryFailure, attempt: int, age: float) -> float | None:
    """Return the seconds until a message's next attempt, or None if it is given up."""
    if failure.status == GONE or (age >= WEBHOOK_RETRIED_FOR and attempt >= FEWEST_ATTEMPTS):
        return None
    delay = max(2.0 ** min(attempt, 12), failure.wait)
    # The jitter spreads out messages that failed together.
    return min(delay * random.uniform(1, 1.25), HOUR)


@dataclass(frozen=True)
class Endpoints:
    store: Store
    clock: Clock
    web: Web

    def send(self, org: str, url: str, message_id: str, message: HttpMessage) -> DeliveryFailure | None:
        """Return None if the receiver accepted it. Nothing is sent during a backoff."""
        address = Address(f"e#{hash_secret(f'{org} {url}')}", "backoff")
        item = self.store.get(address)
        backoff = layout.unpack(item, Backoff) if item and layout.is_kept(item, self.clock()) else Backoff()
        if 0 < (left := backoff.until - self.clock()) <= HOUR:
            return DeliveryFailure(backoff.problem, wait=left)

        failure = self._post(url, message)
        if failure is None:
            if item:
                self.store.write(Delete(address), sync=False)
            return None
        # One message that the receiver cannot handle must not hold up the others.
        about_endpoint = failure.status in _UNAVAILABLE or (failure.status >= 500 and message_id != backoff.message_id)
        if not (about_endpoint or failure.wait):
            return failure
        now, wait = self.clock(), min(max(2.0 ** min(backoff.failures + 1, 12), failure.wait), HOUR)
        backoff = Backoff(backoff.failures + 1, now + wait, failure.problem, message_id)
        self.store.write(Put(layout.pack(address, backoff, now + DAY)), sync=False)
        return failure._replace(wait=wait)

    def _post(self, url: str, message: HttpMessage) -> DeliveryFailure | None:
        try:
            reply = self.web.send(url, message.headers, message.body)
        except CheckFailed as failed:
            return DeliveryFailure(failed.failure.message, code=failed.failure.code)
        if 200 <= reply.status < 300:
            return None
        advice = " Redirects are not followed: give the final URL." if 300 <= reply.status < 400 else ""
        return DeliveryFailure(
            f"The receiver answered HTTP {reply.status}.{advice}", reply.status, reply.retry_after or 0
        )
