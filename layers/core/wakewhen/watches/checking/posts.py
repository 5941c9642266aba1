"""Takes a post to a channel: checks its secret and signature, and has it judged."""

import hashlib
import hmac
from collections.abc import Mapping
from dataclasses import dataclass

from wakewhen.accounts.vault import Vault
from wakewhen.model.errors import Refusal
from wakewhen.model.replies import Posted
from wakewhen.model.secrets import hash_secret, ref_in_post_secret
from wakewhen.sources.channel import posted_page
from wakewhen.sources.spec import ChannelSource, Signature
from wakewhen.watches.definition import Definition
from wakewhen.watches.ports import CheckRunner
from wakewhen.watches.repository import Watches, WatchNotFound

DELIVERY_ID_HEADERS = ("webhook-id", "x-github-delivery", "svix-id", "idempotency-key", "x-gitlab-event-uuid")


@dataclass(frozen=True)
class Posts:
    watches: Watches
    vault: Vault
    check_runner: CheckRunner

    def post(self, secret: str, headers: Mapping[str, str], body: bytes) -> Posted:
        """Return only once the post's event, if it has one, is stored. Header names are in lower case."""
        definition, source = self._channel(secret)
        if source.signature:
            self._verify(definition, source.signature, headers, body)
        delivery_id = next(filter(None, map(headers.get, DELIVERY_ID_HEADERS)), None)
        return self.check_runner.receive(
            definition.ref, posted_page(body, headers.get("content-type", "")), delivery_id
        )

    def _channel(self, secret: str) -> tuple[Definition, ChannelSource]:
        try:
            definition = self.watches.load(ref_in_post_secret(secret) or "unknown").definition
            source = definition.source
            if isinstance(source, ChannelSource) and hmac.compare_digest(source.post_hash, hash_secret(secret)):
                return definition, source
        except WatchNotFound:
            pass
        raise Refusal("not_found", "No channel has this address. It is the start reply's postUrl.")

    def _verify(self, definition: Definition, signature: Signature, headers: Mapping[str, str], body: bytes) -> None:
        key = self.vault.open(signature.sealed_secret, definition.signature_context)
        if signature.type == "github":
            expected = f"sha256={hmac.new(key, body, hashlib.sha256).hexdigest()}"
            if not hmac.compare_digest(expected.encode(), headers.get("x-hub-signature-256", "").encode()):
                raise Refusal("unauthenticated", "The X-Hub-Signature-256 header is missing or wrong.")
            return

        from standardwebhooks import Webhook, WebhookVerificationError

        try:
            Webhook(key.decode()).verify(body, dict(headers), json_parse=False)
        except (WebhookVerificationError, ValueError):
            raise Refusal("unauthenticated", "The Standard Webhooks signature is missing, wrong or old.") from None
