"""Which elements the simple rules in a page's own style sheets hide."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborNode, SelectolaxError

DISPLAY = re.compile(r"(?:^|;)\s*display\s*:\s*([\w-]+)\s*(!\s*important)?", re.IGNORECASE)
_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_SIMPLE = re.compile(r"[\w.#\s>-]*[.#][\w-]+", re.ASCII)
_NAMES = re.compile(r"[.#][\w-]+")
_TAGS = re.compile(r"(?:^|[\s>+~])[a-zA-Z]")
# These rules are for the moments before a script runs, or for when it is pointed at.
_TEMPORARY = re.compile(r"no-?js|cloak|loading|preload", re.IGNORECASE)
_ON_INTERACTION = re.compile(r":(?:hover|focus|active|before|after)|::")
_FOR_SCREENS = ("", "all", "screen")
_CONTENT = "body, main, h1"


class Rule(NamedTuple):
    """One selector's `display`. Of two rules that match an element, the greater wins."""

    important: bool
    specificity: tuple[int, int, int]
    position: int
    selector: str
    names: frozenset[str]
    """The classes and ids that the page must have for the selector to match."""
    hides: bool


def hidden_by_styles(root: LexborNode) -> list[LexborNode]:
    """The elements whose `display` is `none` on every screen. In doubt an element is visible."""
    sheets = [(style.attrs.get("media") or "", style.text()) for style in root.css("style")]
    css = "".join(text if media.strip() in _FOR_SCREENS else f"@media {media}{{{text}}}" for media, text in sheets)
    rules = _rules(css) if "none" in css else ()
    if not any(rule.hides for rule in rules):
        return []
    present = _names_in(root)
    rules = tuple(rule for rule in rules if rule.names <= present)
    hiding = {node.mem_id: (rule, node) for rule in rules if rule.hides for node in _matches(root, rule)}
    names = set().union(*(_names_of(node) for _, node in hiding.values()))
    for rule in rules if hiding else ():
        if not rule.hides and names.issuperset(_NAMES.findall(_outer(rule.selector).split()[-1])):
            for node in _matches(root, rule):
                if node.mem_id in hiding and rule > hiding[node.mem_id][0]:
                    del hiding[node.mem_id]
    return [node for rule, node in hiding.values() if _stays_hidden(node, rule)]


def _stays_hidden(node: LexborNode, rule: Rule) -> bool:
    """Not if its own style shows it, or if it wraps the page's content, which a script reveals after loading."""
    shown = not rule.important and DISPLAY.search(node.attrs.get("style") or "")
    return not shown and node.css_first(_CONTENT) is None


def _matches(root: LexborNode, rule: Rule) -> list[LexborNode]:
    try:
        return root.css(rule.selector)
    except SelectolaxError:
        return []


def _names_in(root: LexborNode) -> set[str]:
    classes = " ".join({node.attrs.get("class") or "" for node in root.css("[class]")})
    return {f".{name}" for name in set(classes.split())} | {f"#{node.id}" for node in root.css("[id]")}


def _names_of(node: LexborNode) -> set[str]:
    return {f"#{node.id}", *(f".{name}" for name in (node.attrs.get("class") or "").split())}


def _outer(selector: str) -> str:
    """The selector without escaped names and without what is in brackets, so that its names are all required."""
    plain = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", selector)
    return "*" if "\\" in plain or "(" in plain or not plain.strip() else re.sub("[>+~]", " ", plain) + "*"


@lru_cache(maxsize=16)
def _rules(css: str) -> tuple[Rule, ...]:
    """The simple, unconditional rules that hide, and every rule that could show an element again. Weakest first."""
    rules = []
    for position, (selectors, declarations, conditional) in enumerate(_blocks(css)):
        if not (displays := DISPLAY.findall(declarations)):
            continue
        value, important = max(reversed(displays), key=lambda found: bool(found[1]))
        hides = value.lower() == "none"
        for selector in map(str.strip, re.split(r",(?![^(),]*\))", selectors)):
            simple = not conditional and _SIMPLE.fullmatch(selector) and not _TEMPORARY.search(selector)
            if simple if hides else not _ON_INTERACTION.search(selector):
                specificity = selector.count("#"), sum(map(selector.count, ".[:")), len(_TAGS.findall(selector))
                names = frozenset(_NAMES.findall(_outer(selector)))
                rules.append(Rule(bool(important), specificity, position, selector, names, hides))
    return tuple(sorted(rules))


def _blocks(css: str) -> Iterator[tuple[str, str, bool]]:
    """The selectors and declarations of each rule that mentions `display`, and whether it is inside another rule."""
    enclosing: list[str] = []
    for chunk in _COMMENT.sub("", css).split("}"):
        *headers, declarations = chunk.split("{")
        enclosing += headers
        if not enclosing:
            continue
        selectors = enclosing.pop()
        if headers and "display" in declarations and not (enclosing and "print" in enclosing[-1]):
            yield selectors.rpartition(";")[2], declarations, bool(enclosing)
