"""Addresses as they are shown: without the query values that look like secrets."""

import re
from functools import lru_cache
from urllib.parse import unquote, urlsplit

import msgspec

from wakewhen.model.secrets import names_a_secret
from wakewhen.model.values import Json, encode

MASK = "***"
DEEPEST = 3
"""A value with addresses nested deeper than this is masked unread."""

_RANDOM_VALUE = re.compile(r"(?=\D*\d)(?=[^A-Za-z]*[A-Za-z])[A-Za-z0-9]{20,}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-")
_PARAMETER = re.compile(r"(?<=[?&;#])(?:([^=&;#?]*)=)?([^&;#]*)")


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def mask_url(url: str, depth: int = 0) -> str:
    def masked(match: re.Match[str]) -> str:
        name, value = match[1], unquote(match[2])
        nested = "?" in value and (depth == DEEPEST or mask_url(value, depth + 1) != value)
        if value and (nested or names_a_secret(unquote(name or "")) or _RANDOM_VALUE.search(value)):
            return MASK if name is None else f"{name}={MASK}"
        return match[0]

    start = len(re.split(r"[?#]", url, maxsplit=1)[0])
    return url[:start] + _PARAMETER.sub(masked, url[start:])


def mask_echoes(data: Json, url: str) -> Json:
    """Mask the URL's secrets where a page repeats them, as a relative link does once it is made absolute."""
    secrets = _secret_values(url)
    if secrets is None:
        return data
    return msgspec.json.decode(secrets.sub(MASK.encode(), encode(data)))


@lru_cache(maxsize=16384)
def _secret_values(url: str) -> re.Pattern[bytes] | None:
    found = _PARAMETER.findall(f"?{urlsplit(url).query}")
    values = [value for name, value in found if names_a_secret(unquote(name)) and len(value) >= 6]
    # Straight after "=", a match in JSON can only be inside a string.
    spellings = [re.escape(encode(spelling)[1:-1]) for value in values for spelling in (value, unquote(value))]
    return re.compile(b"(?<==)(?:" + b"|".join(spellings) + b")") if values else None
