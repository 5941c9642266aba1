"""Finds the elements that the simple rules in a page's own style sheets hide.

A selector is run only when an element is asked about, and only if that element and its ancestors have every class and
id that the selector names.
"""

import re
from itertools import islice

from selectolax.lexbor import LexborNode, SelectolaxError

from wakewhen.content.markup import Attributes, ancestors
from wakewhen.content.style_sheet import Rule, display_in, style_sheet_of

_ONE_CLASS = re.compile(r"\.[a-zA-Z_][\w-]*")
_MOST_RULES = 500
"""The most selectors that are run on one page, and the most that are considered for one element."""
_FEW_NAMES = 12
"""Up to this many classes and ids, a search for each is quicker than looking at every element in Python."""
_FEW_MATCHES = 100
"""After this many tests of a selector on one element, each selector is run once over the whole page instead."""


class Styles:
    """Finds the elements with text whose `display` is `none` on every screen. In doubt, an element is visible."""

    def __init__(self, root: LexborNode) -> None:
        self._root, self._sheet = root, style_sheet_of(root)
        self._names_around: dict[int, frozenset[str]] = {}
        self._selectors_run: set[str] = set()
        self._matches_left = _FEW_MATCHES
        self._matched: dict[str, set[int]] = {}

    def candidates_in(self, scope: LexborNode) -> list[LexborNode]:
        """Return the elements that have the class or id of some rule that hides."""
        if len(self._sheet.hiding) <= _FEW_NAMES:
            return [node for subject in self._sheet.subjects for node in _select(scope, subject)]
        names = self._sheet.hiding.keys()
        by_class = [node for node in scope.css("[class]") if not names.isdisjoint((node.attrs["class"] or "").split())]
        return by_class + [node for node in scope.css("[id]") if node.id in names]

    def hide(self, node: LexborNode, attributes: Attributes) -> bool:
        if not self._sheet.hiding or self._sheet.hiding.keys().isdisjoint(own := _names_of(attributes)):
            return False
        present = self._around(node).union(own)
        hiding = islice((one for name in own for one in self._sheet.hiding.get(name, ())), _MOST_RULES)
        rules = sorted(self._sheet.possible_rules(hiding, present, hides=True), reverse=True)
        rule = next((each for each in rules if self._matches(node, each.selector)), None)
        if rule is None or not node.text(strip=True) or not _stays_hidden(node, rule):
            return False
        showing = [one for name in (*own, f"<{node.tag}>", "") for one in self._sheet.showing.get(name, ())]
        if len(showing) > _MOST_RULES:
            return False
        others = self._sheet.possible_rules(showing, present, hides=False)
        return all(self._matches(node, other.selector) is False for other in others if other > rule)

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


def _names_of(attributes: Attributes) -> list[str]:
    return f"{attributes.get('class') or ''} {attributes.get('id') or ''}".split()


def _stays_hidden(node: LexborNode, rule: Rule) -> bool:
    """False if its own style shows it, or if it wraps the page's content, which a script reveals after loading."""
    shown = not rule.important and display_in(node.attributes.get("style") or "")
    return not shown and node.css_first("body, main, h1") is None


def _select(scope: LexborNode, selector: str) -> list[LexborNode]:
    try:
        return scope.css(selector)
    except SelectolaxError:
        return []
