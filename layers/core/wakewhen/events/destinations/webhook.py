"""Signs a webhook's body, as Standard Webhooks specifies."""

from datetime import UTC, datetime

from standardwebhooks import Webhook

from wakewhen.events.destinations.chat import JSON, HttpMessage


def signed(secret: str, message_id: str, body: bytes, now: float) -> HttpMessage:
    signature = Webhook(secret).sign(message_id, datetime.fromtimestamp(int(now), UTC), body.decode())
    headers = {"webhook-id": message_id, "webhook-timestamp": str(int(now)), "webhook-signature": signature}
    return HttpMessage(JSON | headers, body)
