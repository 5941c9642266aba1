"""The rules in a page's own style sheets that set `display`, indexed by class or id.

Style sheets are often larger than the rest of a page. So no other rule is read, and these only as far as is needed.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

from selectolax.lexbor import LexborNode

_DISPLAY = re.compile(r"(?:^|;)\s*display\s*:\s*([\w-]+)\s*(!\s*important)?", re.IGNORECASE)
_SETS_DISPLAY = re.compile(r"display\s*:\s*(none)?")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_SIMPLE = re.compile(r"[\w.#\s>-]*([.#][\w-]+)", re.ASCII)
_NAME = re.compile(r"[.#]((?:[\w-]+|\\.)+)")
_TAG = re.compile(r"(?:^|[\s>+~])[a-zA-Z]")
_COMMA = re.compile(r",(?![^(),]*\))")
_IN_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_UNTIL_LOADED = re.compile(r"no-?js|cloak|loading|preload", re.IGNORECASE)
_NOT_AT_REST = re.compile(r":(?:hover|focus|active|before|after)|::")
_FOR_SCREENS = ("", "all", "screen")
_KEPT_SHEETS = 32
_LONGEST_KEPT = 1_000_000

Selector: TypeAlias = tuple[str, int]
"""Its text, and where in the sheet its rule's declarations start."""


class Rule(NamedTuple):
    """One selector's `display`. Of two rules that match an element, the greater wins."""

    important: bool
    specificity: tuple[int, int, int]
    position: int
    selector: str


class StyleSheet:
    def __init__(self, css: str) -> None:
        self._css = _COMMENT.sub("", css)
        self._displays = list(_SETS_DISPLAY.finditer(self._css))
        self._rules: dict[tuple[Selector, bool], Rule | None] = {}
        self._names_needed: dict[str, list[str]] = {}
        self.subjects: set[str] = set()
        """The last `.class` or `#id` of each selector that hides, which is that of the element itself."""
        self.hiding: dict[str, list[Selector]] = {}
        """The selectors that hide, by the name in their subject."""
        for selectors, start in _at_top_level(self._css, self._rule_heads(hides=True)):
            for text in selectors.split(","):
                if simple := _SIMPLE.fullmatch(text := text.strip()):
                    self.subjects.add(subject := simple[1])
                    self.hiding.setdefault(subject[1:], []).append((text, start))

    @cached_property
    def showing(self) -> dict[str, list[Selector]]:
        """The selectors that may show an element, by a class or id of that element, else by its `<tag>`, if any."""
        found = defaultdict(list)
        for selectors, start in self._rule_heads(hides=False):
            for text in _COMMA.split(selectors) if "(" in selectors else selectors.split(","):
                subject = _subject_of(_without_brackets(text))
                names = _names_in(subject)
                found[names[-1] if names else f"<{subject}>" if subject.isalnum() else ""].append((text.strip(), start))
        return found

    def possible_rules(self, selectors: Iterable[Selector], present: frozenset[str], hides: bool) -> Iterator[Rule]:
        """Yield the rules of the selectors that name only classes and ids which are present."""
        for selector in selectors:
            text, start = selector
            if text not in self._names_needed:
                bare = _without_brackets(text)
                # The names before `+` or `~` are those of a sibling.
                self._names_needed[text] = _names_in(_subject_of(bare) if "+" in bare or "~" in bare else bare)
            if present.issuperset(self._names_needed[text]):
                if (selector, hides) not in self._rules:
                    applies = hides or not self._is_for_print(start)
                    self._rules[selector, hides] = _rule(self._css, text, start, hides) if applies else None
                if rule := self._rules[selector, hides]:
                    yield rule

    def _rule_heads(self, hides: bool) -> Iterator[tuple[str, int]]:
        """Yield the selectors, and the start of the declarations, of each rule that sets `none`, or another value."""
        css, start = self._css, 0
        for display in self._displays:
            if bool(display.lastindex) is hides and (brace := css.rfind("{", start, display.start())) >= 0:
                head = css[css.rfind("}", start, brace) + 1 or start : brace]
                start = brace + 1
                yield head.rpartition("{")[2].rpartition(";")[2], start

    @cached_property
    def _showing_at_top_level(self) -> set[int]:
        return {start for _, start in _at_top_level(self._css, self._rule_heads(hides=False))}

    def _is_for_print(self, start: int) -> bool:
        last_media = max(self._css.rfind("@media", 0, start), 0)
        return self._css.startswith("@media print", last_media) and start not in self._showing_at_top_level


_recent_sheet = lru_cache(_KEPT_SHEETS)(StyleSheet)


def style_sheet_of(root: LexborNode) -> StyleSheet:
    """Return a page's style sheets as one. They seldom change between checks, so the latest few are kept."""
    sheets = [(style.attributes.get("media") or "", style.text()) for style in root.css("style")]
    css = "".join(text if media.strip() in _FOR_SCREENS else f"@media {media}{{{text}}}" for media, text in sheets)
    return _recent_sheet(css) if len(css) <= _LONGEST_KEPT else StyleSheet(css)


def display_in(declarations: str) -> tuple[str, bool] | None:
    """Return the `display` that wins, and whether it is !important. The last wins, unless an earlier one is."""
    displays = [(value, bool(important)) for value, important in _DISPLAY.findall(declarations)]
    return max(reversed(displays), key=lambda display: display[1]) if displays else None


def _at_top_level(css: str, heads: Iterable[tuple[str, int]]) -> Iterator[tuple[str, int]]:
    """Leave out the rules that are inside another, such as @media."""
    depth = counted = 0
    for selectors, start in heads:
        depth = max(depth + css.count("{", counted, start) - css.count("}", counted, start), 1)
        counted = start
        if depth == 1:
            yield selectors, start


def _without_brackets(selector: str) -> str:
    return _IN_BRACKETS.sub("", selector) if "(" in selector or "[" in selector else selector


def _subject_of(selector: str) -> str:
    """Return its last part, which describes the element itself."""
    return selector.replace(">", " ").strip().rpartition(" ")[2]


def _names_in(selector: str) -> list[str]:
    r"""Return its classes and ids. An escape, as in `.md\:block`, is part of a name."""
    names = _NAME.findall(selector)
    return [name.replace("\\", "") for name in names] if "\\" in selector else names


def _rule(css: str, selector: str, start: int, hides: bool) -> Rule | None:
    """Return None if the rule applies only at times, or if a later declaration in it undoes what `hides` says."""
    display = display_in(css[start : css.find("}", start)])
    if display is None or (_UNTIL_LOADED if hides else _NOT_AT_REST).search(selector):
        return None
    value, important = display
    specificity = selector.count("#"), sum(map(selector.count, ".[:")), len(_TAG.findall(selector))
    return Rule(important, specificity, start, selector) if (value == "none") == hides else None
