"""Opening stored credentials for the requests that may carry them."""

from functools import lru_cache

import msgspec

from wakewhen.accounts.records import Credential, Owner
from wakewhen.accounts.vault import Vault
from wakewhen.model.errors import CheckFailed, invalid
from wakewhen.model.values import encode
from wakewhen.net.ports import Secret
from wakewhen.rules.prefix import covers
from wakewhen.storage import layout
from wakewhen.storage.store import Store


class Keyring:
    """The record is read for every use, so that a replacement or a deletion takes effect at the next check."""

    def __init__(self, store: Store, vault: Vault) -> None:
        self._store = store
        self._vault = vault
        self._unseal = lru_cache(maxsize=1024)(self._unsealed)

    def seal(self, org: str, urn: str, secret: Secret) -> bytes:
        return self._vault.seal(encode(secret), _context(org, urn))

    def find(self, org: str, urn: str) -> Credential | None:
        item = self._store.get(layout.credential(org, urn))
        return layout.unpack(item, Credential) if item else None

    def open(self, user: Owner, urn: str, url: str, lent: bool = False) -> Secret:
        """`lent` is for an app's shared credential, which an admin has put at everyone's service for that app."""
        return self._unseal(user.org, urn, self._usable(user, urn, url, lent).sealed)

    def validate(self, user: Owner, urn: str, url: str, field: str) -> None:
        try:
            self._usable(user, urn, url, lent=False)
        except CheckFailed as failed:
            raise invalid(field, failed.failure.message) from None

    def _usable(self, user: Owner, urn: str, url: str, lent: bool) -> Credential:
        credential = self.find(user.org, urn)
        if credential is None or not (lent or credential.shared or credential.user == user.user):
            message = "The credential does not exist, or is neither yours nor shared. Store one, and use its urn."
            raise CheckFailed("credential_unavailable", message)
        if not covers(credential.url_prefix, url):
            message = f"The credential is only for URLs under {credential.url_prefix}. Use one whose prefix covers it."
            raise CheckFailed("credential_unavailable", message)
        return credential

    def _unsealed(self, org: str, urn: str, sealed: bytes) -> Secret:
        return msgspec.json.decode(self._vault.open(sealed, _context(org, urn)), type=Secret)


def _context(org: str, urn: str) -> dict[str, str]:
    return {"org": org, "credential": urn}
