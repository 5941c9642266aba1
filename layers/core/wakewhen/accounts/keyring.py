"""Finding and decrypting the stored credential that a request may carry."""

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

URN_PREFIX = "urn:wakewhen:credential:"


def ambiguous_name_message(namesakes: list[Credential]) -> str:
    choices = ", ".join(f"{each.urn} ({each.user}'s)" for each in namesakes[:5])
    return f"The name is ambiguous: {len(namesakes)} credentials have it. Give the urn of one: {choices}."


class Keyring:
    """Finds and decrypts credentials. Each use reads the record, so a change takes effect at the next check."""

    def __init__(self, store: Store, vault: Vault) -> None:
        self._store = store
        self._vault = vault
        self._cached_unseal = lru_cache(maxsize=1024)(self._unseal)

    def seal(self, org: str, urn: str, secret: Secret) -> bytes:
        return self._vault.seal(encode(secret), _context(org, urn))

    def all(self, org: str) -> list[Credential]:
        """The organisation's credentials, sorted by name."""
        items = self._store.query(*layout.of_org(org, layout.CREDENTIALS))
        return sorted((layout.unpack(item, Credential) for item in items), key=lambda each: each.name)

    def named(self, org: str, reference: str) -> list[Credential]:
        """The credential with this urn, or all those with this name."""
        if not reference.startswith(URN_PREFIX):
            return [each for each in self.all(org) if each.name == reference]
        item = self._store.get(layout.credential(org, reference))
        return [layout.unpack(item, Credential)] if item else []

    def open(self, user: Owner, reference: str, url: str, shared_by_app: bool = False) -> Secret:
        """Decrypt a credential for a request to `url`.

        Set `shared_by_app` for an app's shared credential: every member may use it for that app, whoever stored it.
        """
        credential = self._usable(user, reference, url, shared_by_app)
        return self._cached_unseal(user.org, credential.urn, credential.sealed)

    def resolve(self, user: Owner, reference: str, url: str, field: str) -> str:
        """Return the urn of the credential that this name or urn means for `url`, or refuse `field`.

        Store the urn, because a name can later be changed, or be given to another credential.
        """
        try:
            return self._usable(user, reference, url, shared_by_app=False).urn
        except CheckFailed as failed:
            raise invalid(field, failed.failure.message) from None

    def _usable(self, user: Owner, reference: str, url: str, shared_by_app: bool) -> Credential:
        found = [each for each in self.named(user.org, reference) if shared_by_app or each.is_usable_by(user)]
        covering = [each for each in found if covers(each.url_prefix, url)]
        if len(covering) == 1:
            return covering[0]
        if covering:
            message = ambiguous_name_message(covering)
        elif found:
            message = f"The credential is only for URLs under {found[0].url_prefix}. Use one that covers this URL."
        else:
            message = "The credential does not exist, or is neither yours nor shared. Store one, and use its name."
        raise CheckFailed("credential_unavailable", message)

    def _unseal(self, org: str, urn: str, sealed: bytes) -> Secret:
        return msgspec.json.decode(self._vault.open(sealed, _context(org, urn)), type=Secret)


def _context(org: str, urn: str) -> dict[str, str]:
    return {"org": org, "credential": urn}
