"""Asks a callback URL whether it wants deliveries, so that nobody can aim a subscription at someone else's server."""

import hmac
import secrets
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

import msgspec

from wakewhen.accounts.records import Owner
from wakewhen.events.destinations.endpoints import DeliveryFailure
from wakewhen.events.subscriptions.messages import error_category, signed_message
from wakewhen.events.subscriptions.records import PARTITION_PREFIX, ErrorCategory
from wakewhen.model.errors import CheckFailed, Refusal
from wakewhen.model.limits import HOUR, MINUTE
from wakewhen.model.times import Clock
from wakewhen.net.ports import Web
from wakewhen.storage.items import Add, Address, Conflict
from wakewhen.storage.store import Store

CHALLENGES_PER_MINUTE = 30
"""From one user to one host."""


class CallbackFailed(Exception):
    def __init__(self, reason: ErrorCategory) -> None:
        super().__init__(
            f"The callback URL was not verified ({reason}). "
            'It must answer the verification message with a 2xx status and {"challenge": <the challenge>}.'
        )
        self.reason = reason


class _Answer(msgspec.Struct):
    challenge: str


@dataclass(frozen=True)
class Verifier:
    store: Store
    clock: Clock
    web: Web

    def verify(self, owner: Owner, subscription_id: str, url: str, secret: str) -> None:
        """Raises CallbackFailed unless the endpoint echoes a challenge."""
        self._count_challenge(owner, url)
        challenge = secrets.token_urlsafe(32)
        body = {"type": "verification", "challenge": challenge}
        message = signed_message(subscription_id, [secret], secrets.token_hex(16), body, self.clock())
        try:
            reply = self.web.send(url, message.headers, message.body)
        except CheckFailed as failed:
            if failed.failure.code == "url_forbidden":
                raise Refusal("url_forbidden", f"delivery.url: {failed.failure.message}", "delivery.url") from None
            raise CallbackFailed(
                error_category(DeliveryFailure(failed.failure.message, code=failed.failure.code))
            ) from None
        with suppress(ValueError, RecursionError):
            echoed = msgspec.json.decode(reply.body, type=_Answer).challenge
            if 200 <= reply.status < 300 and hmac.compare_digest(echoed.encode(), challenge.encode()):
                return
        raise CallbackFailed("challenge_failed")

    def _count_challenge(self, owner: Owner, url: str) -> None:
        now, host = self.clock(), (urlsplit(url).hostname or "").rstrip(".")
        counter = Address(
            f"{PARTITION_PREFIX}challenges#{owner.org}#{owner.user}", f"{now // MINUTE:.0f}#{host[-255:]}"
        )
        try:
            self.store.write(Add(counter, 1, CHALLENGES_PER_MINUTE, int(now + HOUR)), sync=False)
        except Conflict:
            message = (
                f"You may verify {CHALLENGES_PER_MINUTE} callback URLs on one host each minute. Try again shortly."
            )
            raise Refusal("limit_reached", message, "verification") from None
