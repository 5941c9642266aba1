"""The user's regular expressions, run by RE2 in time linear in the text."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from wakewhen.content.text import Span

_UNSUPPORTED = re.compile(r"\(\?<?[=!]|\\[1-9]|\(\?P=")


def comparable(text: str) -> str:
    """Put text in NFC with ordinary spaces, as a page's text is, so that a pattern pasted from a page matches it."""
    return re.sub("[\xa0\u202f]", " ", unicodedata.normalize("NFC", text))


@lru_cache(maxsize=256)
def compiled(pattern: str, ignore_case: bool = False) -> Any:
    """Compile a pattern, or raise ValueError with the reason."""
    import re2

    options = re2.Options()
    options.log_errors = False
    options.case_sensitive = not ignore_case
    try:
        return re2.compile(comparable(pattern), options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error.args[0]
        hint = "RE2 has no lookaround or backreferences" if _UNSUPPORTED.search(pattern) else "the syntax is RE2's"
        raise ValueError(f"not a valid regular expression ({reason}); {hint}") from None


def search(pattern: str, text: str, ignore_case: bool = False) -> Span | None:
    match = compiled(pattern, ignore_case).search(text)
    return (match.start(), match.end()) if match else None


def erase(pattern: str, text: str) -> str:
    """Return `text` without the matches. `^` and `$` match at each line."""
    # Bytes are quicker, since the binding need not convert each match's offset to characters.
    return str(compiled(f"(?m){pattern}").sub(b"", text.encode()).decode(errors="ignore"))
