"""The vault, on a key file."""

import os
from collections.abc import Mapping
from pathlib import Path

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from wakewhen.model.errors import CheckFailed
from wakewhen.platforms.local.folder import write_private

FORMAT = b"\x01"
KEY_BYTES = 32
NONCE_BYTES = 12


class FileVault:
    def __init__(self, path: Path) -> None:
        if not path.exists():
            write_private(path, os.urandom(KEY_BYTES))
        key = path.read_bytes()
        if len(key) != KEY_BYTES:
            raise ValueError(f"{path} is damaged. Restore it, or remove it and store every credential again.")
        self._cipher = AESGCM(key)

    def seal(self, plain: bytes, context: Mapping[str, str]) -> bytes:
        nonce = os.urandom(NONCE_BYTES)
        return FORMAT + nonce + self._cipher.encrypt(nonce, plain, _bound(context))

    def open(self, sealed: bytes, context: Mapping[str, str]) -> bytes:
        nonce, data = sealed[1 : 1 + NONCE_BYTES], sealed[1 + NONCE_BYTES :]
        try:
            return self._cipher.decrypt(nonce, data, _bound(context))
        except (InvalidTag, ValueError):
            message = "The stored secret does not open with this data folder's key file. Store it again."
            raise CheckFailed("credential_unavailable", message) from None


def _bound(context: Mapping[str, str]) -> bytes:
    return msgspec.json.encode(dict(context), order="sorted")
