"""The OAuth clients that may ask for access: those that registered here, and those that publish a metadata document.

Adding one needs no key, so their rate and size are limited.
"""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from msgspec import Struct

from wakewhen.accounts.quotas import spend
from wakewhen.accounts.records import ClientApp
from wakewhen.accounts.sign_in.tickets import Tickets
from wakewhen.accounts.vault import Vault
from wakewhen.model.errors import CheckFailed, Refusal
from wakewhen.model.limits import DAY, HOUR, KB, MINUTE, URL_CHARS
from wakewhen.model.secrets import hash_secret
from wakewhen.model.times import Clock
from wakewhen.net.ports import Fetch, Web
from wakewhen.storage.items import Conflict
from wakewhen.storage.store import Store

CLIENT_BYTES = 8 * KB
PER_MINUTE = 120
"""The whole service's limit on registrations. Document fetches and requests for access each have the same."""
UNAPPROVED_SECONDS = 7 * DAY
APPROVED_SECONDS = 365 * DAY
DOCUMENT_SECONDS = HOUR
FETCH_SECONDS = 5
LOOPBACK = ("127.0.0.1", "localhost", "::1")
BROWSER_SCHEMES = ("javascript", "data", "vbscript", "file", "blob", "about", "filesystem", "view-source", "ftp")


class _ClientRecord(Struct, frozen=True):
    sealed: bytes
    saved_at: float


def has_document(client_id: str) -> bool:
    return client_id.startswith("https://") and len(client_id) <= URL_CHARS


def redirect_problem(uri: str) -> str | None:
    """Why a code may not be sent to this address, or None if it may."""
    parts = urlsplit(uri)
    if "#" in uri or "@" in parts.netloc:
        return "A redirect URI must have no fragment, user or password."
    if parts.scheme in BROWSER_SCHEMES or (parts.scheme == "http" and parts.hostname not in LOOPBACK):
        return "A redirect URI must be https, http on this machine's loopback address, or an app's own scheme."
    return None


def app_name(client: ClientApp, redirect_uri: str) -> str:
    """The client's name in policies: the host of its metadata document or https redirect, or else its own name.

    Its own name loses any dots, so that it cannot pass for a host.
    """
    parts = urlsplit(redirect_uri)
    host = client.published_by or (parts.hostname if parts.scheme == "https" else None)
    name = re.sub(r"[^a-z0-9.]+", "-", host) if host else re.sub(r"[^a-z0-9]+", "-", client.name.lower())
    return name.strip("-.")[:128] or "client"


@dataclass(frozen=True)
class OAuthClients:
    """Stores each client's metadata, as JSON for the SDK. It is encrypted, because it may hold the client's secret."""

    store: Store
    clock: Clock
    tickets: Tickets
    vault: Vault
    web: Web

    def limit_rate(self, what: str) -> None:
        try:
            self.store.write(spend("", f"oauth#{what}", PER_MINUTE, MINUTE, self.clock()), sync=False)
        except Conflict:
            raise Refusal("limit_reached", f"This service has had too many {what}. Try again in a minute.") from None

    def register(self, client_id: str, metadata: bytes) -> None:
        self.limit_rate("registrations")
        self._save(client_id, metadata, UNAPPROVED_SECONDS)

    def prolong(self, client_id: str) -> None:
        """Keep a client's record for another year. This is done whenever it is issued tokens."""
        if ticket := self.tickets.find("client", client_id, _ClientRecord):
            self.store.write(self.tickets.put("client", client_id, ticket.record, APPROVED_SECONDS))

    def update_document(self, client_id: str) -> None:
        """Fetch a client's metadata document, if it has one and the stored copy is old. Raises a Refusal.

        Only a new request for access does this, so a grant goes on working while the document is out of reach.
        """
        if not has_document(client_id):
            return
        ticket, now = self.tickets.find("client", client_id, _ClientRecord), self.clock()
        if ticket is None or now - ticket.record.saved_at > DOCUMENT_SECONDS:
            left = (ticket.item.ttl or 0) - now if ticket else 0
            self._save(client_id, self._fetch(client_id), max(left, UNAPPROVED_SECONDS))

    def metadata(self, client_id: str) -> bytes | None:
        ticket = self.tickets.find("client", client_id, _ClientRecord)
        return self.vault.open(ticket.record.sealed, _context(client_id)) if ticket else None

    def _fetch(self, url: str) -> bytes:
        self.limit_rate("client documents")
        try:
            page = self.web.fetch(Fetch(url, {"Accept": "application/json"}, seconds=FETCH_SECONDS))
        except CheckFailed:
            # The reason is left out: it would tell anyone what the service's network holds.
            message = "The client's metadata document could not be fetched. Check its client_id, and try again."
            raise Refusal("unavailable", message) from None
        if page.status != 200 or page.url != url or len(page.body) > CLIENT_BYTES:
            message = (
                "A client's metadata document must be served at its client_id, with status 200 and no redirect, "
                f"and be at most {CLIENT_BYTES // KB} KB."
            )
            raise Refusal("invalid_request", message)
        return page.body

    def _save(self, client_id: str, metadata: bytes, seconds: float) -> None:
        sealed = self.vault.seal(metadata, _context(client_id))
        self.store.write(self.tickets.put("client", client_id, _ClientRecord(sealed, self.clock()), seconds))


def _context(client_id: str) -> dict[str, str]:
    return {"oauthClient": hash_secret(client_id)}
