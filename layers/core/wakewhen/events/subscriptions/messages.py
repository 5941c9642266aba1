"""Signs a subscription's messages, and says why one failed without repeating anything that the endpoint said."""

from collections.abc import Sequence

from wakewhen.events.destinations.chat import HttpMessage
from wakewhen.events.destinations.endpoints import DeliveryFailure
from wakewhen.events.destinations.webhook import signed
from wakewhen.events.subscriptions.records import ErrorCategory
from wakewhen.model.values import Json, encode


def signed_message(subscription_id: str, secrets: Sequence[str], token: str, body: Json, now: float) -> HttpMessage:
    """Sign with each secret. `token` is random, and is the same for every attempt at one message."""
    message_id, content = f"msg_{body.get('type', 'event')}_{token}", encode(body)
    headers = [signed(secret, message_id, content, now).headers for secret in secrets]
    signatures = " ".join(each["webhook-signature"] for each in headers)
    return HttpMessage(
        {**headers[0], "webhook-signature": signatures, "X-MCP-Subscription-Id": subscription_id}, content
    )


def error_category(failure: DeliveryFailure) -> ErrorCategory:
    if failure.status:
        return "http_5xx" if failure.status >= 500 else "http_4xx"
    if failure.code == "timeout":
        return "timeout"
    return "tls_error" if failure.problem.startswith("The TLS ") else "connection_refused"
