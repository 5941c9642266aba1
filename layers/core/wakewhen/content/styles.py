"""Finds the elements that the simple rules in a page's own style sheets hide.

Style sheets are often larger than the rest of a page. So only the rules that set `display` are read, and their
selectors are indexed by class or id. A selector is run only when an element is asked about, and only if that element
and its ancestors have every class and id that the selector names.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple, TypeAlias

from selectolax.lexbor import LexborNode, SelectolaxError

from wakewhen.content.markup import Attributes, ancestors

_DISPLAY = re.compile(r"(?:^|;)\s*display\s*:\s*([\w-]+)\s*(!\s*important)?", re.IGNORECASE)
_SETS_DISPLAY = re.compile(r"display\s*:\s*(none)?")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_SIMPLE = re.compile(r"[\w.#\s>-]*([.#][\w-]+)", re.ASCII)
_ONE_CLASS = re.compile(r"\.[a-zA-Z_][\w-]*")
_NAME = re.compile(r"[.#]((?:[\w-]+|\\.)+)")
_TAG = re.compile(r"(?:^|[\s>+~])[a-zA-Z]")
_COMMA = re.compile(r",(?![^(),]*\))")
_IN_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_UNTIL_LOADED = re.compile(r"no-?js|cloak|loading|preload", re.IGNORECASE)
_NOT_AT_REST = re.compile(r":(?:hover|focus|active|before|after)|::")
_FOR_SCREENS = ("", "all", "screen")
_MOST_RULES = 500
"""The most selectors that are run on one page, and the most that are considered for one element."""
_FEW_NAMES = 12
"""Up to this many classes and ids, a search for each is quicker than looking at every element in Python."""
_FEW_MATCHES = 100
"""After this many tests of a selector on one element, each selector is run once over the whole page instead."""

_Selector: TypeAlias = tuple[str, int]
"""Its text, and where in the sheet its rule's declarations start."""


class _Rule(NamedTuple):
    """One selector's `display`. Of two rules that match an element, the greater wins."""

    important: bool
    specificity: tuple[int, int, int]
    position: int
    selector: str


class Styles:
    """Finds the elements with text whose `display` is `none` on every screen. In doubt, an element is visible."""

    def __init__(self, root: LexborNode) -> None:
        self._root, self._css = root, _style_sheet(root)
        self._displays = list(_SETS_DISPLAY.finditer(self._css))
        self._rules: dict[tuple[_Selector, bool], _Rule | None] = {}
        self._names_needed: dict[str, list[str]] = {}
        self._names_around: dict[int, frozenset[str]] = {}
        self._selectors_run: set[str] = set()
        self._matches_left = _FEW_MATCHES
        self._matched: dict[str, set[int]] = {}
        self._subjects: set[str] = set()
        """The last `.class` or `#id` of each selector that hides, which is that of the element itself."""
        self._hiding: defaultdict[str, list[_Selector]] = defaultdict(list)
        """The selectors that hide, by the name in their subject."""
        for selectors, start in _at_top_level(self._css, self._rule_heads(hides=True)):
            for text in selectors.split(","):
                if simple := _SIMPLE.fullmatch(text := text.strip()):
                    self._subjects.add(subject := simple[1])
                    self._hiding[subject[1:]].append((text, start))

    def candidates_in(self, scope: LexborNode) -> list[LexborNode]:
        """Return the elements that have the class or id of some rule that hides."""
        if len(self._hiding) <= _FEW_NAMES:
            return [node for subject in self._subjects for node in _select(scope, subject)]
        names = self._hiding.keys()
        by_class = [node for node in scope.css("[class]") if not names.isdisjoint((node.attrs["class"] or "").split())]
        return by_class + [node for node in scope.css("[id]") if node.id in names]

    def hide(self, node: LexborNode, attributes: Attributes) -> bool:
        if not self._hiding or self._hiding.keys().isdisjoint(own := _names_of(attributes)):
            return False
        present = self._around(node).union(own)
        hiding = islice((one for name in own for one in self._hiding.get(name, ())), _MOST_RULES)
        rules = sorted(self._possible_rules(hiding, present, hides=True), reverse=True)
        rule = next((each for each in rules if self._matches(node, each.selector)), None)
        if rule is None or not node.text(strip=True) or not _stays_hidden(node, rule):
            return False
        showing = [one for name in (*own, f"<{node.tag}>", "") for one in self._showing.get(name, ())]
        if len(showing) > _MOST_RULES:
            return False
        others = self._possible_rules(showing, present, hides=False)
        return all(self._matches(node, other.selector) is False for other in others if other > rule)

    def _rule_heads(self, hides: bool) -> Iterator[tuple[str, int]]:
        """Yield the selectors, and the start of the declarations, of each rule that sets `none`, or another value."""
        css, start = self._css, 0
        for display in self._displays:
            if bool(display.lastindex) is hides and (brace := css.rfind("{", start, display.start())) >= 0:
                head = css[css.rfind("}", start, brace) + 1 or start : brace]
                start = brace + 1
                yield head.rpartition("{")[2].rpartition(";")[2], start

    @cached_property
    def _showing(self) -> dict[str, list[_Selector]]:
        """The selectors that may show an element, by a class or id of that element, else by its `<tag>`, if any."""
        found = defaultdict(list)
        for selectors, start in self._rule_heads(hides=False):
            for text in _COMMA.split(selectors) if "(" in selectors else selectors.split(","):
                subject = _subject_of(_without_brackets(text))
                names = _names_in(subject)
                found[names[-1] if names else f"<{subject}>" if subject.isalnum() else ""].append((text.strip(), start))
        return found

    @cached_property
    def _showing_at_top_level(self) -> set[int]:
        return {start for _, start in _at_top_level(self._css, self._rule_heads(hides=False))}

    def _possible_rules(self, selectors: Iterable[_Selector], present: frozenset[str], hides: bool) -> Iterator[_Rule]:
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

    def _is_for_print(self, start: int) -> bool:
        last_media = max(self._css.rfind("@media", 0, start), 0)
        return self._css.startswith("@media print", last_media) and start not in self._showing_at_top_level

    def _matches(self, node: LexborNode, selector: str) -> bool | None:
        """Return None if too many selectors have been run to run this one."""
        if _ONE_CLASS.fullmatch(selector):
            return selector[1:] in node.attrs.sget("class").split()
        if selector not in self._selectors_run and len(self._selectors_run) >= _MOST_RULES:
            return None
        self._selectors_run.add(selector)
        if self._matches_left:
            self._matches_left -= 1
            # A search starts with the element itself, and a selector can match its ancestors.
            return any(found.mem_id == node.mem_id for found in _select(node, selector)[:1])
        if selector not in self._matched:
            self._matched[selector] = {found.mem_id for found in _select(self._root, selector)}
        return node.mem_id in self._matched[selector]

    def _around(self, node: LexborNode) -> frozenset[str]:
        """Return the classes and ids of its ancestors."""
        unknown, names = [], frozenset[str]()
        for outer in ancestors(node):
            if outer.mem_id in self._names_around:
                names = self._names_around[outer.mem_id]
                break
            unknown.append(outer)
        for outer in reversed(unknown):
            names = self._names_around[outer.mem_id] = names.union(_names_of(outer.attributes))
        return names


def display_in(declarations: str) -> tuple[str, bool] | None:
    """Return the `display` that wins, and whether it is !important. The last wins, unless an earlier one is."""
    displays = [(value, bool(important)) for value, important in _DISPLAY.findall(declarations)]
    return max(reversed(displays), key=lambda display: display[1]) if displays else None


def _names_of(attributes: Attributes) -> list[str]:
    return f"{attributes.get('class') or ''} {attributes.get('id') or ''}".split()


def _style_sheet(root: LexborNode) -> str:
    sheets = [(style.attributes.get("media") or "", style.text()) for style in root.css("style")]
    css = "".join(text if media.strip() in _FOR_SCREENS else f"@media {media}{{{text}}}" for media, text in sheets)
    return _COMMENT.sub("", css)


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


def _rule(css: str, selector: str, start: int, hides: bool) -> _Rule | None:
    """Return None if the rule applies only at times, or if a later declaration in it undoes what `hides` says."""
    display = display_in(css[start : css.find("}", start)])
    if display is None or (_UNTIL_LOADED if hides else _NOT_AT_REST).search(selector):
        return None
    value, important = display
    specificity = selector.count("#"), sum(map(selector.count, ".[:")), len(_TAG.findall(selector))
    return _Rule(important, specificity, start, selector) if (value == "none") == hides else None


def _stays_hidden(node: LexborNode, rule: _Rule) -> bool:
    """False if its own style shows it, or if it wraps the page's content, which a script reveals after loading."""
    shown = not rule.important and display_in(node.attributes.get("style") or "")
    return not shown and node.css_first("body, main, h1") is None


def _select(scope: LexborNode, selector: str) -> list[LexborNode]:
    try:
        return scope.css(selector)
    except SelectolaxError:
        return []
