"""One boto3 client for each service, made when it is first needed."""

import threading
from functools import cache
from typing import Any

import boto3
from botocore.config import Config

from wakewhen.model import limits

# boto3's own timeouts are a minute each, longer than a request through API Gateway may take.
QUICK = Config(
    connect_timeout=2,
    read_timeout=5,
    retries={"mode": "standard", "total_max_attempts": 4},
    tcp_keepalive=True,
    max_pool_connections=16,
)
# An invocation lasts as long as its check. Its caller decides when a retry is safe.
INVOKING = QUICK.merge(
    Config(read_timeout=limits.SCHEDULED_RUN_SECONDS + 15, retries={"mode": "standard", "total_max_attempts": 1})
)

_making = threading.Lock()


@cache
def client(service: str, config: Config = QUICK) -> Any:
    # Clients may be shared between threads, but the session that makes them may not.
    with _making:
        return boto3.client(service, config=config)  # type: ignore[call-overload]
