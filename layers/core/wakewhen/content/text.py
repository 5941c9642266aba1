"""Text as a reader sees it: one form for text that looks the same, its lines, and searches in it."""

import re
import unicodedata
from bisect import bisect_left
from typing import TypeAlias

from wakewhen.model.limits import EXCERPT_CHARS
from wakewhen.rules.truncate import window

Span: TypeAlias = tuple[int, int]

# Raw text marks its structure with two characters that `str.split` takes for white space.
BREAK = "\x1e"
"""Between blocks: it ends a line."""
GAP = "\x1f"
"""Between cells: they share a line, but no number runs across it."""

# Zero-width joiners and non-joiners are kept after Arabic and Indic letters and emoji, whose shape they change.
_UNSEEN = re.compile("[\xad\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff](?<![^\0-\u05ff][\u200c\u200d])")


def cleaned(raw: str) -> str:
    """Return the text in NFC, without zero-width characters. White space is left as it is."""
    return raw if raw.isascii() else unicodedata.normalize("NFC", _UNSEEN.sub("", raw))


def normalised(raw: str) -> str:
    return " ".join(cleaned(raw).split())


def lines_of(raw: str) -> list[str]:
    """Split raw text into normalised lines. Joined by spaces, they equal `normalised(raw)`."""
    return [line for block in cleaned(raw).split(BREAK) if (line := " ".join(block.split()))]


def folded(text: str) -> str:
    # Folding "İ" leaves its dot behind as a character of its own.
    return text.casefold().replace("i\u0307", "i")


def find(text: str, phrase: str, ignore_case: bool) -> Span | None:
    """Where a normalised phrase first occurs in normalised text."""
    searched, phrase = (folded(text), folded(phrase)) if ignore_case else (text, phrase)
    start = searched.find(phrase)
    if start < 0:
        return None
    # Folding can change the length, as from "ß" to "ss", so the position is mapped back to the unfolded text.
    if drift := abs(len(searched) - len(text)):
        nearby = range(max(start - drift, 0), start + drift + 1)
        start = nearby[0] + bisect_left(nearby, start, key=lambda end: len(folded(text[:end])))
    return start, start + len(phrase)


def excerpt(text: str, focus: int = 0) -> str:
    return window(text, EXCERPT_CHARS, focus)
