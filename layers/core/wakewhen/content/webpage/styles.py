"""Which elements the simple rules in a page's own style sheets hide.

Style sheets are often larger than the rest of a page, so only the rules that set `display` are looked at, and a
selector is only run if the page has its class or id.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from selectolax.lexbor import LexborNode, SelectolaxError

DISPLAY = re.compile(r"(?:^|;)\s*display\s*:\s*([\w-]+)\s*(!\s*important)?", re.IGNORECASE)
_NONE = re.compile(r"display\s*:\s*none")
_NOT_NONE = re.compile(r"display\s*:\s*+(?!none)")
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_SIMPLE = re.compile(r"[\w.#\s>-]*[.#][\w-]+", re.ASCII)
_NAME = re.compile(r"[.#]((?:[\w-]+|\\.)+)")
_TAG = re.compile(r"(?:^|[\s>+~])[a-zA-Z]")
_COMMA = re.compile(r",(?![^(),]*\))")
_IN_BRACKETS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_ATTRIBUTE_VALUES = [re.compile(name + rb"""=("[^"]*|'[^']*|[^\s>]*)""") for name in (b"class", b"id")]
_UNTIL_LOADED = re.compile(r"no-?js|cloak|loading|preload", re.IGNORECASE)
_NOT_AT_REST = re.compile(r":(?:hover|focus|active|before|after)|::")
_FOR_SCREENS = ("", "all", "screen")
_MOST_RULES = 300
"""Each rule that is run costs a pass over the page."""
_FEW_RULES = 6
"""So few are run sooner than the page's names are collected."""


class _Rule(NamedTuple):
    """One selector's `display`. Of two rules that match an element, the greater wins."""

    important: bool
    specificity: tuple[int, int, int]
    position: int
    selector: str


def hidden_by_styles(root: LexborNode, source: bytes) -> list[LexborNode]:
    """The elements with text whose `display` is `none` on every screen. In doubt, an element is visible."""
    css = _style_sheet(root)
    simple = [
        (selector, start)
        for selectors, start, nested in _rules_with(_NONE, css)
        for selector in (() if nested else map(str.strip, selectors.split(",")))
        if _SIMPLE.fullmatch(selector)
    ]
    if len(simple) > _FEW_RULES:
        present = _names_in(source)
        simple = [(selector, start) for selector, start in simple if present.issuperset(_NAME.findall(selector))]
    hiding = sorted(filter(None, (_rule(css, *each, hides=True) for each in simple[:_MOST_RULES])))
    hidden = {node.mem_id: (rule, node) for rule in hiding for node in _matches(root, rule) if node.text(strip=True)}
    showing = list(_showing_rules(css, [node for _, node in hidden.values()])) if hidden else []
    if len(showing) > _MOST_RULES:
        return []
    for rule in showing:
        for node in _matches(root, rule):
            if node.mem_id in hidden and rule > hidden[node.mem_id][0]:
                del hidden[node.mem_id]
    return [node for rule, node in hidden.values() if _stays_hidden(node, rule)]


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
        start = max(css.rfind(mark, counted, brace) for mark in "{};") + 1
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


def _showing_rules(css: str, hidden: list[LexborNode]) -> Iterator[_Rule]:
    """The rules, for any screen, that could show one of these elements."""
    names = {name for node in hidden for name in f"{node.id or ''} {node.attrs.get('class') or ''}".split()}
    tags = {node.tag for node in hidden}
    for selectors, start, nested in _rules_with(_NOT_NONE, css):
        for selector in _COMMA.split(selectors):
            # The last part of a selector names the element. An escape, as in `.md\:block`, is part of a name.
            subject = _IN_BRACKETS.sub("", selector).replace(">", " ").strip().rpartition(" ")[2]
            needed = [name.replace("\\", "") for name in _NAME.findall(subject)]
            if not (names.issuperset(needed) if needed else subject in tags or not subject.isalnum()):
                continue
            for_print = nested and css.startswith("@media print", max(css.rfind("@media", 0, start), 0))
            if not for_print and (rule := _rule(css, selector.strip(), start, hides=False)):
                yield rule


def _stays_hidden(node: LexborNode, rule: _Rule) -> bool:
    """Not if its own style shows it, or if it wraps the page's content, which a script reveals after loading."""
    shown = not rule.important and DISPLAY.search(node.attrs.get("style") or "")
    return not shown and node.css_first("body, main, h1") is None


def _matches(root: LexborNode, rule: _Rule) -> list[LexborNode]:
    try:
        return root.css(rule.selector)
    except SelectolaxError:
        return []


def _names_in(source: bytes) -> set[str]:
    """Every class and id, and perhaps some more. Searching the source is several times quicker than the tree."""
    values = b" ".join({value for pattern in _ATTRIBUTE_VALUES for value in pattern.findall(source)})
    return set(values.translate(None, b"\"'").decode(errors="replace").split())
