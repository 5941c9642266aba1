"""What a reply's headers say about asking again: its validators, and Retry-After. Names are in lower case."""

from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from time import time

from wakewhen.content.page import Validators
from wakewhen.model.limits import ETAG_CHARS

_DATE_CHARS = 40
# Last-Modified counts whole seconds, and Date may be stamped a moment after the page was read.
_SETTLED_SECONDS = 2
_CLOCK_SKEW_SECONDS = 60


def validators_of(url_digest: str, headers: Mapping[str, str]) -> Validators | None:
    """Return the validators that are small enough to store and cannot hide a later change."""
    etag = _storable(headers.get("etag"), ETAG_CHARS)
    last_modified = _storable(headers.get("last-modified"), _DATE_CHARS)
    modified = _moment(last_modified)
    if modified is None:
        last_modified = None
    elif (_moment(headers.get("date")) or time() - _CLOCK_SKEW_SECONDS) - modified < _SETTLED_SECONDS:
        last_modified = None
        # nginx makes its ETag of that same second and the length.
        if etag and f'"{modified:x}-' in etag:
            etag = None
    return Validators(url_digest, etag, last_modified) if etag or last_modified else None


def renewed(sent: Validators, headers: Mapping[str, str]) -> Validators | None:
    """Return the validators to keep after a 304: those that it brings, and otherwise those that were sent."""
    if "etag" not in headers and "last-modified" not in headers:
        return sent
    return validators_of(
        sent.url_digest, {"etag": sent.etag or "", "last-modified": sent.last_modified or "", **headers}
    )


def conditions_of(validators: Validators) -> dict[str, str]:
    conditions = {"If-None-Match": validators.etag, "If-Modified-Since": validators.last_modified}
    return {name: value for name, value in conditions.items() if value}


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Return Retry-After in seconds from now. A date is measured against the server's own clock."""
    text = headers.get("retry-after", "")[:_DATE_CHARS]
    if text.replace(".", "", 1).isdecimal():
        return float(text)
    moment = _moment(text)
    return None if moment is None else max(moment - (_moment(headers.get("date")) or time()), 0.0)


def _storable(value: str | None, chars: int) -> str | None:
    return value if value and len(value) <= chars and value.isascii() and value.isprintable() else None


def _moment(text: str | None) -> int | None:
    try:
        fields = parsedate_tz(text[:_DATE_CHARS]) if text else None
        return mktime_tz(fields) if fields else None
    except (ValueError, OverflowError):
        return None
