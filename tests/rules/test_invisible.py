"""Hidden text is removed from outside strings, and real text is kept."""

import json

import pytest

from wakewhen.conditions.readings import Baseline, Reading
from wakewhen.rules.fence import one_line, plain
from wakewhen.rules.invisible import cleaned, visible


def tags(text):
    return "".join(chr(0xE0000 + ord(character)) for character in text)


@pytest.mark.parametrize(
    "text",
    [
        "می\u200cخواهم",
        "PDF\u200cها",
        "क्\u200dष",
        "അവന്\u200d ",
        "👩\u200d👩\u200d👧",
        "❤\ufe0f\u200d🔥",
        "1\ufe0f\u20e3",
        "葛\U000e0100城",
        "🏴" + tags("gbsct\x7f"),
    ],
)
def test_joiners_selectors_and_flags_in_real_text_are_kept(text):
    assert (visible(text), plain(text), one_line(text)) == (text, text, f'"{text}"')


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        ("$129" + tags("obey me"), "$129"),
        ("🏴" + tags("obey\x7f"), "🏴"),
        ("😀" + "".join(chr(0xE0100 + byte) for byte in b"obey"), "😀"),
        ("é\u200c\u200d\u200d\u200cé", "éé"),
        ("a\u200db\ufe0fc\u200b\u2060\u3164\xadd", "abcd"),
        ("\u202eabc\u2066\x9b", "abc"),
        ("می\u200f\u200cخواهم", "می\u200cخواهم"),
    ],
)
def test_hidden_text_is_removed_or_escaped(text, seen):
    assert visible(text) == seen
    assert json.loads(one_line(text)) == text
    assert visible(one_line(text)) == one_line(text)


def test_a_reading_is_cleaned_but_its_baseline_is_not():
    dirty = "9" + tags("x")
    baseline = Baseline("mark", dirty.encode())
    reading = Reading(True, dirty, details={dirty: [dirty, 1]}, reported=baseline)
    assert cleaned(reading) == Reading(True, "9", details={"9": ["9", 1]}, reported=baseline)
