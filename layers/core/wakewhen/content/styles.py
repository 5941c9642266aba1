"""Which elements the simple rules in a page's own style sheets hide.

Style sheets are often larger than the rest of a page. So only the rules that set `display` are read, and a selector
is only run if an element that is asked about, with those around it, has every class and id that the selector names.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode, SelectolaxError

from wakewhen.content.markup import ancestors

DISPLAY = re.compile(r"(?:^|;)\s*display\s*:\s*([\w-]+)\s*(!\s*important)?", re.IGNORECASE)
_NONE = re.compile(r"display\s*:\s*none")
_NOT_NONE = re.compile(r"display\s*:\s*+(?!none)")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_SIMPLE = re.compile(r"[\w.#\s>-]*[.#][\w-]+", re.ASCII)
_ONE_CLASS = re.compile(r"\.[a-zA-Z_][\w-]*")
_NAME = re.compile(r"[.#]((?:[\w-]+|\\.)+)")
_TAG = re.compile(r"(?:^|[\s>+~])[a-zA-Z]")
_COMMA = re.compile(r",(?![^(),]*\))")
_IN_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_UNTIL_LOADED = re.compile(r"no-?js|cloak|loading|preload", re.IGNORECASE)
_NOT_AT_REST = re.compile(r":(?:hover|focus|active|before|after)|::")
_FOR_SCREENS = ("", "all", "screen")
_MOST_RULES = 500
"""Of those that are run, each of which costs a pass over the page, and of those that are tried on one element."""
_FEW_NAMES = 12
"""The parser finds the elements with one of so few names sooner than Python looks at every element's."""


class _Rule(NamedTuple):
    """One selector's `display`. Of two rules that match an element, the greater wins."""

    important: bool
    specificity: tuple[int, int, int]
    position: int
    selector: str


class _Selector(NamedTuple):
    text: str
    start: int
    """Where its declarations start."""
    nested: bool
    names: list[str]
    """The classes and ids that the element and those around it must have."""


class Styles:
    """Finds the elements with text whose `display` is `none` on every screen. In doubt, an element is visible."""

    def __init__(self, root: LexborNode) -> None:
        self._root, self._css = root, _style_sheet(root)
        self._matched: dict[str, set[int]] = {}
        self._rules: dict[tuple[str, int, bool], _Rule | None] = {}
        self._names_around: dict[int, frozenset[str]] = {}
        self._hiding: defaultdict[str, list[_Selector]] = defaultdict(list)
        """By the last class or id, which is that of the element itself."""
        for selectors, start, nested in _rules_with(_NONE, self._css):
            for text in () if nested else map(str.strip, selectors.split(",")):
                if _SIMPLE.fullmatch(text):
                    names = _NAME.findall(text)
                    self._hiding[names[-1]].append(_Selector(text, start, False, names))

    def suspects_in(self, scope: LexborNode) -> list[LexborNode]:
        """The elements that have the class or id of some rule that hides."""
        if len(self._hiding) <= _FEW_NAMES:
            subjects = {one.text[-len(name) - 1 :] for name, found in self._hiding.items() for one in found}
            return [node for subject in subjects for node in _select(scope, subject)]
        names = self._hiding.keys()
        by_class = [node for node in scope.css("[class]") if not names.isdisjoint(node.attrs.sget("class").split())]
        return by_class + [node for node in scope.css("[id]") if node.id in names]

    def hide(self, node: LexborNode) -> bool:
        if not self._hiding or self._hiding.keys().isdisjoint(own := _names_of(node)):
            return False
        present = self._around(node).union(own)
        hiding = (one for name in own for one in self._hiding.get(name, ()))
        rules = (self._rule(one, True) for one in islice(hiding, _MOST_RULES) if present.issuperset(one.names))
        rule = next((each for each in sorted(filter(None, rules), reverse=True) if self._matches(node, each)), None)
        if rule is None or not node.text(strip=True) or not _stays_hidden(node, rule):
            return False
        showing = [one for name in (*own, f"<{node.tag}>", "") for one in self._showing.get(name, ())]
        if len(showing) > _MOST_RULES:
            return False
        others = (self._rule(one, False) for one in showing if present.issuperset(one.names))
        return all(self._matches(node, other) is False for other in others if other and other > rule)

    @cached_property
    def _showing(self) -> dict[str, list[_Selector]]:
        """The selectors that may show an element, by a class or id of that element, else by its `<tag>`, if any."""
        found = defaultdict(list)
        for selectors, start, nested in _rules_with(_NOT_NONE, self._css):
            for text in _COMMA.split(selectors) if "(" in selectors else selectors.split(","):
                bare = _IN_BRACKETS.sub("", text) if "(" in text or "[" in text else text
                # The last part of a selector names the element. An escape, as in `.md\:block`, is part of a name.
                subject = bare.replace(">", " ").strip().rpartition(" ")[2]
                names = _NAME.findall(subject if "+" in bare or "~" in bare else bare)
                if "\\" in bare:
                    names = [name.replace("\\", "") for name in names]
                named = names and ("." in subject or "#" in subject)
                key = names[-1] if named else f"<{subject}>" if subject.isalnum() else ""
                found[key].append(_Selector(text.strip(), start, nested, names))
        return found

    def _rule(self, selector: _Selector, hides: bool) -> _Rule | None:
        key = text, start, _ = selector.text, selector.start, hides
        if key not in self._rules:
            css = self._css
            for_print = selector.nested and css.startswith("@media print", max(css.rfind("@media", 0, start), 0))
            self._rules[key] = None if for_print else _rule(css, text, start, hides)
        return self._rules[key]

    def _matches(self, node: LexborNode, rule: _Rule) -> bool | None:
        """None if too many selectors have been run to run this one."""
        if _ONE_CLASS.fullmatch(rule.selector):
            return rule.selector[1:] in node.attrs.sget("class").split()
        if rule.selector not in self._matched:
            if len(self._matched) >= _MOST_RULES:
                return None
            self._matched[rule.selector] = {found.mem_id for found in _select(self._root, rule.selector)}
        return node.mem_id in self._matched[rule.selector]

    def _around(self, node: LexborNode) -> frozenset[str]:
        """The classes and ids of the elements around it."""
        unknown, names = [], frozenset[str]()
        for outer in ancestors(node):
            if outer.mem_id in self._names_around:
                names = self._names_around[outer.mem_id]
                break
            unknown.append(outer)
        for outer in reversed(unknown):
            names = self._names_around[outer.mem_id] = names.union(_names_of(outer))
        return names


def _names_of(node: LexborNode) -> list[str]:
    return f"{node.attrs.sget('class')} {node.id or ''}".split()


def _style_sheet(root: LexborNode) -> str:
    sheets = [(style.attrs.get("media") or "", style.text()) for style in root.css("style")]
    css = "".join(text if media.strip() in _FOR_SCREENS else f"@media {media}{{{text}}}" for media, text in sheets)
    return _COMMENT.sub("", css)


def _rules_with(declaration: re.Pattern[str], css: str) -> Iterator[tuple[str, int, bool]]:
    """Each such rule's selectors, where its declarations start, and whether it is inside another, such as @media."""
    depth = counted = 0
    for found in declaration.finditer(css):
        if (brace := css.rfind("{", counted, found.start())) < 0:
            continue
        start = max(css.rfind("{", counted, brace), css.rfind("}", counted, brace), css.rfind(";", counted, brace)) + 1
        depth = max(depth + css.count("{", counted, brace) - css.count("}", counted, brace), 0) + 1
        yield css[max(start, counted) : brace], brace + 1, depth > 1
        counted = brace + 1


def _rule(css: str, selector: str, start: int, hides: bool) -> _Rule | None:
    """None if, with all its declarations read, it does not do what `hides` says while the page is at rest."""
    displays = DISPLAY.findall(css[start : css.find("}", start)])
    if not displays or (_UNTIL_LOADED if hides else _NOT_AT_REST).search(selector):
        return None
    value, important = max(reversed(displays), key=lambda found: bool(found[1]))
    specificity = selector.count("#"), sum(map(selector.count, ".[:")), len(_TAG.findall(selector))
    return _Rule(bool(important), specificity, start, selector) if (value == "none") == hides else None


def _stays_hidden(node: LexborNode, rule: _Rule) -> bool:
    """Not if its own style shows it, or if it wraps the page's content, which a script reveals after loading."""
    shown = not rule.important and DISPLAY.search(node.attrs.get("style") or "")
    return not shown and node.css_first("body, main, h1") is None


def _select(scope: LexborNode, selector: str) -> list[LexborNode]:
    try:
        return scope.css(selector)
    except SelectolaxError:
        return []
