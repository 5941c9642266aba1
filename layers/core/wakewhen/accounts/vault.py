"""The interface of the vault, which encrypts stored secrets."""

from collections.abc import Mapping
from typing import Protocol


class Vault(Protocol):
    def seal(self, plain: bytes, context: Mapping[str, str]) -> bytes:
        """Encrypt up to 400 KB. It can be decrypted only with the same context."""

    def open(self, sealed: bytes, context: Mapping[str, str]) -> bytes:
        """Decrypt what `seal` returned. Raises CheckFailed (`credential_unavailable`) if it cannot."""
