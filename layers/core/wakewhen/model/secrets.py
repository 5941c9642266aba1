"""How secrets are made, hashed and recognised."""

import hashlib
import re
import secrets

_WATCH_SECRET = re.compile(r"mon_([0-9a-f]{8})[0-9a-f]{32}")
REF = re.compile(r"m-[0-9a-f]{8}")


def hash_secret(secret: str) -> str:
    """The hash under which a secret is stored. Secrets are long and random, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()[:32]


def new_ref() -> str:
    return f"m-{secrets.token_hex(4)}"


def new_watch_secret(ref: str) -> str:
    """The ref's digits and then 128 random bits. The digits let a waiter find the watch without a look-up."""
    return f"mon_{ref[2:]}{secrets.token_hex(16)}"


def ref_in(secret: str) -> str | None:
    match = _WATCH_SECRET.fullmatch(secret)
    return f"m-{match[1]}" if match else None


def new_key() -> str:
    return f"wk_{secrets.token_hex(24)}"


def new_post_secret(ref: str) -> str:
    """The secret in a channel's postUrl. It is built like a watch's secret, but cannot read events."""
    return new_watch_secret(ref).replace("mon_", "chn_", 1)


def ref_in_post_secret(secret: str) -> str | None:
    return ref_in(f"mon_{secret[4:]}") if secret.startswith("chn_") else None
