"""Addresses as they are shown: without the query values that look like secrets."""

import re
from functools import lru_cache
from urllib.parse import quote, unquote, urlsplit

import msgspec

from wakewhen.model.secret_names import names_a_secret
from wakewhen.model.values import Json, encode, shorten

MASK = "***"
DEEPEST = 3
"""A query value with addresses nested deeper than this is masked whole, without being examined."""

_RANDOM_VALUE = re.compile(r"(?=\D*\d)(?=[^A-Za-z]*[A-Za-z])[A-Za-z0-9]{20,}|[0-9a-f]{8}(-[0-9a-f]{4}){3}-")
_PARAMETER = re.compile(r"(?<=[?&;#])(?:([^=&;#?]*)=)?([^&;#]*)")
_JSON_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')
_MESSAGE_URL_BYTES = 500
_UNMISTAKABLE_CHARS = 16
"""A shorter value could be an ordinary word, so it is masked only as the value of a parameter."""


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"


def mask_url(url: str, depth: int = 0) -> str:
    def masked(match: re.Match[str]) -> str:
        name, value = match[1], unquote(match[2])
        if _is_secret(name or "", value, depth):
            return MASK if name is None else f"{name}={MASK}"
        return match[0]

    start = len(re.split(r"[?#]", url, maxsplit=1)[0])
    return url[:start] + _PARAMETER.sub(masked, url[start:])


def shown_url(url: str) -> str:
    """The URL, masked and shortened for a message."""
    return shorten(mask_url(url), _MESSAGE_URL_BYTES)


def _is_secret(name: str, value: str, depth: int) -> bool:
    nested = "?" in value and (depth == DEEPEST or mask_url(value, depth + 1) != value)
    return bool(value and (nested or names_a_secret(unquote(name)) or _RANDOM_VALUE.search(value)))


def mask_echoes(data: Json, url: str) -> Json:
    """Mask the URL's secrets where a page repeats them, as a relative link does once it is made absolute."""
    secrets = _secret_values(url)
    if secrets is None:
        return data

    def masked(string: re.Match[bytes]) -> bytes:
        return encode(secrets.sub(MASK, msgspec.json.decode(string[0])))

    return msgspec.json.decode(_JSON_STRING.sub(masked, encode(data)))


@lru_cache(maxsize=16384)
def _secret_values(url: str) -> re.Pattern[str] | None:
    """A pattern for every value that `mask_url` hides, as it is written, percent-decoded or percent-encoded."""
    parts = urlsplit(url)
    found = _PARAMETER.findall(f"?{parts.query}#{parts.fragment}")
    values = [value for name, value in found if len(value) >= 6 and _is_secret(name, unquote(value), 0)]
    forms = {form for value in values for form in (value, unquote(value), quote(value, safe=""))}
    return re.compile("|".join(map(_pattern, sorted(forms, key=len, reverse=True)))) if forms else None


def _pattern(value: str) -> str:
    if len(value) < _UNMISTAKABLE_CHARS:
        return rf"(?:(?<==)|(?<=%3[Dd])){re.escape(value)}"
    # An excerpt may start or end in the middle of it.
    start, end = re.escape(value[:8]), re.escape(value[-8:])
    return rf"{re.escape(value)}|{start}[\w%-]{{0,{len(value)}}}(?=…)|(?<=…)[\w%-]{{0,{len(value)}}}{end}"
