"""The vault: AES-GCM under a data key that KMS wraps, since KMS itself encrypts only 4 KB."""

import os
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

import msgspec
from botocore.exceptions import BotoCoreError, ClientError

from wakewhen.model.errors import CheckFailed, Refusal
from wakewhen.platforms.aws.clients import client
from wakewhen.platforms.aws.metrics import logger

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM


class Envelope(msgspec.Struct, frozen=True, array_like=True):
    wrapped_key: bytes
    nonce: bytes
    ciphertext: bytes


class KmsVault:
    def __init__(self, key_arn: str) -> None:
        self._key_arn = key_arn
        # A call to KMS costs more than the rest of a check. Every secret has its own data key, so the cache
        # cannot go stale when a credential is replaced.
        self._unwrapped = lru_cache(maxsize=1024)(self._unwrap)

    def seal(self, plain: bytes, context: Mapping[str, str]) -> bytes:
        try:
            key = client("kms").generate_data_key(
                KeyId=self._key_arn, KeySpec="AES_256", EncryptionContext=dict(context)
            )
        except (BotoCoreError, ClientError) as error:
            logger.exception("KMS did not make a data key")
            raise Refusal("unavailable", "The stack's KMS key could not be used. Try again shortly.") from error
        nonce = os.urandom(12)
        ciphertext = _cipher(key["Plaintext"]).encrypt(nonce, plain, None)
        return msgspec.msgpack.encode(Envelope(key["CiphertextBlob"], nonce, ciphertext))

    def open(self, sealed: bytes, context: Mapping[str, str]) -> bytes:
        from cryptography.exceptions import InvalidTag

        try:
            envelope = msgspec.msgpack.decode(sealed, type=Envelope)
            cipher = self._unwrapped(envelope.wrapped_key, frozenset(context.items()))
            return cipher.decrypt(envelope.nonce, envelope.ciphertext, None)
        except (BotoCoreError, ClientError, InvalidTag, ValueError) as error:
            logger.error("A secret did not open: %r", error)
            raise CheckFailed(
                "credential_unavailable",
                f"The stack's KMS key did not open the secret ({type(error).__name__}). If this lasts, store it again.",
            ) from error

    def _unwrap(self, wrapped_key: bytes, context: frozenset[tuple[str, str]]) -> "AESGCM":
        key = client("kms").decrypt(KeyId=self._key_arn, CiphertextBlob=wrapped_key, EncryptionContext=dict(context))
        return _cipher(key["Plaintext"])


def _cipher(key: bytes) -> "AESGCM":
    """cryptography is imported on first use, since most checks open no secret."""
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    return AESGCM(key)
