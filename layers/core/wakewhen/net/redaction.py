"""Blanks a credential wherever a server repeats it, in any of the usual encodings."""

from base64 import b64encode
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from wakewhen.model.errors import CheckFailed
from wakewhen.net.ports import Secret

BLANK = b"[redacted]"

# Blanking a shorter text would wreck the page, and the gaps would give it away.
_SHORTEST = 4
_MOST_MATCHES = 20_000
# Hardly anything escapes letters and digits. Allowing for it in a long token would make the pattern huge.
_FULLY_ESCAPED_CHARS = 128


def blank(secret: Secret | None, data: bytes) -> bytes:
    if secret is None or not data or not (pattern := _pattern(secret)):
        return data
    blanked, count = pattern.subn(_replacement, data, _MOST_MATCHES)
    if count == _MOST_MATCHES:
        raise CheckFailed("too_complex", f"The reply repeats the credential {_MOST_MATCHES:,} times or more.")
    return bytes(blanked)


def blank_text(secret: Secret | None, text: str) -> str:
    return blank(secret, text.encode(errors="replace")).decode(errors="replace") if secret else text


def _replacement(match: Any) -> bytes:
    return BLANK.decode().encode("utf-16-le") if b"\0" in match[0] else BLANK


@lru_cache(maxsize=256)
def _pattern(secret: Secret) -> Any:
    # Only checks with a credential pay for the import.
    import re2

    patterns = []
    for text in {text for text in (secret.value, *secret.parts) if len(text) >= _SHORTEST}:
        patterns.append(_escaped(text, len(text) <= _FULLY_ESCAPED_CHARS))
        patterns.append(_exactly(text.encode("utf-16-le")))
        patterns.extend(_escaped(form, False) for form in _base64_forms(text.encode()))
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.case_sensitive = False
    options.longest_match = True
    options.log_errors = False
    options.max_mem = 64 << 20
    return re2.compile("|".join(patterns).encode(), options) if patterns else None


def _base64_forms(data: bytes) -> set[str]:
    """Return the base64 of `data` on its own, and at each of the three offsets in a longer text, in both alphabets."""
    forms = {b64encode(data).rstrip(b"=")}
    for offset, start in enumerate((0, 2, 3)):
        forms.add(b64encode(bytes(offset) + data)[start : (offset + len(data)) * 4 // 3])
    texts = {form.decode() for form in forms if len(form) > _SHORTEST + 1}
    return texts | {text.replace("+", "-").replace("/", "_") for text in texts}


def _escaped(text: str, fully: bool) -> str:
    plain = "" if fully else "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
    return "".join(char if char in plain else _character(char) for char in text)


@cache
def _character(char: str) -> str:
    return f"(?:{'|'.join(_escapes(char))})"


def _escapes(char: str) -> Iterator[str]:
    """Patterns for one character. Each kind of escape may have been applied more than once."""
    from html.entities import html5

    point, utf8, utf16 = ord(char), char.encode(), char.encode("utf-16-be")
    yield _exactly(utf8)
    yield "".join(f"%(?:25)*{byte:02x}" for byte in utf8)
    yield "".join(rf"\\+u{utf16[at : at + 2].hex()}" for at in range(0, len(utf16), 2))
    names = "".join(f"|{name}" for name, meaning in html5.items() if meaning == char and name.endswith(";"))
    yield rf"(?:&|\\+u0026)(?:amp;)*(?:#0*{point};|#x0*{point:x};{names})"
    if point < 256:
        yield rf"\x{point:02x}|\\+x{point:02x}"
    if char in "\"'/\\":
        yield r"\\+" + _exactly(utf8)
    if char == " ":
        yield r"\+"


def _exactly(data: bytes) -> str:
    return "".join(rf"\x{byte:02x}" for byte in data)
