"""Keeps waiters from using up the account's Lambda concurrency, which checks need too."""

import math
import random

from botocore.exceptions import BotoCoreError, ClientError

from wakewhen.model.limits import MINUTE
from wakewhen.model.times import Clock
from wakewhen.platforms.aws.clients import client
from wakewhen.platforms.aws.metrics import logger

NEW_ACCOUNT_CONCURRENCY = 10
QUOTA_KEPT = 15 * MINUTE
RETRY_AFTER_ERROR = 10
GROUP_SIZE = 100
"""Waiters are counted in groups of at most this many, so that counting stays one small read."""


class WaiterCapacity:
    """Waiters may use half of the account's unreserved concurrency, or `most` if that is set and is less."""

    def __init__(self, most: int, clock: Clock) -> None:
        self._most = most
        self._clock = clock
        self._concurrency = NEW_ACCOUNT_CONCURRENCY
        self._read_again_at = 0.0

    def concurrency(self) -> int:
        """Return the account's unreserved concurrency. Until Lambda has said, assume that of a new account."""
        if (now := self._clock()) >= self._read_again_at:
            try:
                limits = client("lambda").get_account_settings()["AccountLimit"]
                self._concurrency, self._read_again_at = limits["UnreservedConcurrentExecutions"], now + QUOTA_KEPT
            except (BotoCoreError, ClientError) as error:
                logger.warning("The account's concurrency quota could not be read: %s", error)
                self._read_again_at = now + RETRY_AFTER_ERROR
        return self._concurrency

    def places(self) -> int:
        """Return how many waiters the whole stack may hold."""
        half = max(self.concurrency() // 2, 1)
        return min(self._most or half, half)

    def choose_group(self) -> tuple[str, int]:
        """Return the name of a group for a new waiter to join, and its number of places."""
        places = self.places()
        groups = math.ceil(places / GROUP_SIZE)
        return f"all#{random.randrange(groups)}", places // groups
