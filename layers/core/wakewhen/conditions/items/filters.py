"""Whether an item passes a `new_items` condition's `contains` and `regex`."""

import re
import unicodedata

from wakewhen.conditions.items.item import ListItem
from wakewhen.conditions.spec import Condition
from wakewhen.content import regexes
from wakewhen.content.text import folded, normalised

# Thai, Lao, Tibetan, Myanmar, Khmer, Japanese and Chinese put no spaces between words.
_UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]"
)


def passes(condition: Condition, item: ListItem) -> bool:
    if condition.contains is None and condition.regex is None:
        return True
    texts, phrase = item.texts(), normalised(condition.contains or "")
    fold = str if condition.ignore_case is False else folded
    if phrase and not any(_starts_a_word(fold(phrase), fold(text)) for text in texts):
        return False
    return not condition.regex or any(regexes.search(condition.regex, t, bool(condition.ignore_case)) for t in texts)


def _starts_a_word(phrase: str, text: str) -> bool:
    """Return whether the phrase occurs in the text, other than from the middle of a word."""
    start = text.find(phrase)
    while start > 0 and _is_in_a_word(phrase[0]) and _is_in_a_word(text[start - 1]):
        start = text.find(phrase, start + 1)
    return start >= 0


def _is_in_a_word(character: str) -> bool:
    is_accent = unicodedata.category(character).startswith("M") and not "\ufe00" <= character <= "\ufe0f"
    return (character.isalnum() or is_accent) and not _UNSPACED.match(character)
