"""An HTML page, and the text that a reader sees on it."""

import re
from collections.abc import Callable
from functools import cached_property

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from wakewhen.content.markup import Attributes, Markup, ancestors, resolve
from wakewhen.content.style_sheet import display_in
from wakewhen.content.styles import Styles
from wakewhen.content.text import BREAK, GAP, normalised

_BLOCKS = """address article aside blockquote body br caption center dd details dialog dir div dl dt fieldset
    figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol optgroup option p
    search section summary table tr ul"""
_CELLS = "button select td th"
_PREFORMATTED = "listing plaintext pre textarea xmp"
_UNSHOWN = "audio datalist desc head iframe noembed noframes noscript rp script style template title video"

# An element's role is the text that goes on either side of it, or that it is skipped. Inline ones have none.
# Tag ids are quicker than names, and the same in every document for the tags that lexbor knows.
_SKIP, _PRE = "skip", BREAK + BREAK
_EMPTY = LexborHTMLParser("")
_ROLES = {
    _EMPTY.create_node(name).tag_id: role
    for names, role in ((_BLOCKS, BREAK), (_CELLS, GAP), (_PREFORMATTED, _PRE), (_UNSHOWN, _SKIP))
    for name in names.split()
}
_DIALOG = _EMPTY.create_node("dialog").tag_id
_MAYBE_HIDDEN = "[hidden], [style*=none i], dialog"
_RUNNING_SCRIPT = "script:is(:not([type]), [type=''], [type*=script i], [type=module i])"
_MOUNT_POINTS = "main, [id]:is(#root, #app, #__next)"
_FRAMES = ("frame:is([name*=main i], [name*=content i], :last-of-type)", "iframe[src]:not([width='0'], [width='1'])")
_EMBED = re.compile(r"youtube|vimeo|captcha|doubleclick|googletag|facebook|twitter|/maps\b|\bads?\b")
"""Frames that are never a page's content."""
_LITTLE_TEXT = 64
_NEARBY_CHARS = 400
_FEW_SEARCHES = 4
"""After this many searches for hidden elements in parts of a page, the whole page is searched once instead."""
PLACEHOLDER = "\0"
"""Marks an element's place in the text. The parser lets no NUL into a page's own text."""


class Html(Markup):
    def __init__(self, data: bytes, url: str, read_noscript: bool = False, format_1: bool = False) -> None:
        """With `format_1`, shadow roots and style sheets are ignored, as they were for baselines of that format."""
        tree = LexborHTMLParser(data, options=LexborDocumentOptions.WO_EVENTS, scripting=not read_noscript)
        assert tree.root is not None, "the parser always makes an html element"
        super().__init__(tree.root, url)
        self._format_1 = format_1
        self._all_hidden: dict[int, str] | None = None
        """Every hidden element of the page, by `mem_id`, once the whole page has been searched."""
        self._judged: dict[int, bool] = {}
        self._searches = 0
        if not format_1 and tree.tags("template"):
            _attach_shadow_roots(tree.root)
        # Decided now, before ignored elements are removed: a page is not blank just because much of it is ignored.
        first_text = _first_text(tree.body, _LITTLE_TEXT, self._is_known_hidden)
        self.blank = not first_text
        self._sparse = len(first_text) < _LITTLE_TEXT

    @property
    def body(self) -> LexborNode | None:
        """None if it has been removed as ignored, or if the page is a frameset."""
        return self.root.css_first("body")

    def has_script(self) -> bool:
        return self.first(_RUNNING_SCRIPT) is not None

    def is_shell(self) -> bool:
        """Whether scripts seem to draw the content."""
        mount_points = [] if self._sparse else self.root.css(_MOUNT_POINTS)
        empty = self._sparse or any(not _first_text(node, 1, self._is_known_hidden) for node in mount_points)
        return empty and self.has_script()

    def shows_under(self, chars: int) -> bool:
        """Whether the page has fewer than `chars` characters of visible text."""
        return len(_first_text(self.body, chars, self._is_hidden)) < chars

    def frame_address(self, only_if_sparse: bool) -> str | None:
        """Return the address of the frame likeliest to hold content. `only_if_sparse` asks for a nearly empty page."""
        body = self.body
        # The parser keeps `frame` only in a frameset, which has no body.
        if not self.root.css_first("iframe[src]" if body else "frame"):
            return None
        if only_if_sparse and len(_first_text(body, _NEARBY_CHARS, self._is_known_hidden)) >= _NEARBY_CHARS:
            return None
        frames = [frame for selector in _FRAMES for frame in self.root.css(selector) if not self._is_hidden(frame)]
        addresses = (self.attribute(frame, "src") or "" for frame in frames)
        return next((each for each in addresses if each.startswith("http") and not _EMBED.search(each)), None)

    def whole_text(self) -> str:
        return "" if self.body is None else self.text(self.body)

    def text(self, node: LexborNode) -> str:
        return self.text_with(node, {})

    def text_with(self, node: LexborNode, instead: dict[int, str]) -> str:
        """Return the node's text, with the text in `instead` in place of some elements, which it names by `mem_id`."""
        hidden = self._hidden_in(node)
        return _text(node, instead | hidden if instead else hidden)

    def surroundings(self, node: LexborNode) -> tuple[str, str]:
        scope, enough = node, len(node.text()) + _NEARBY_CHARS
        for scope in ancestors(node):
            if scope.tag == "body" or len(scope.text(strip=True)) > enough:
                break
        edge = " " if node.tag_id in _ROLES else ""
        before, found, after = _text(scope, self._hidden_in(scope) | {node.mem_id: PLACEHOLDER}).partition(PLACEHOLDER)
        return (before[-4 * _NEARBY_CHARS :] + edge, edge + after[: 4 * _NEARBY_CHARS]) if found else ("", "")

    def conceals(self, node: LexborNode) -> bool:
        return _ROLES.get(node.tag_id) is _SKIP or self._is_hidden(node)

    def absolute(self, node: LexborNode, link: str) -> str:
        return resolve(self._base, link)

    def _hidden_in(self, node: LexborNode) -> dict[int, str]:
        """Return an empty text for each hidden element in `node`, by `mem_id`, and perhaps for some outside it."""
        if self._all_hidden is not None:
            return self._all_hidden
        if not any(child.is_element_node for child in node.iter()):
            return {}
        self._searches += 1
        scope = self.root if node.tag == "body" or self._searches > _FEW_SEARCHES else node
        candidates = scope.css(_MAYBE_HIDDEN) + (self._styles.candidates_in(scope) if self._styles else [])
        hidden = {part.mem_id: "" for part in candidates if self._is_hidden(part)}
        if scope is self.root:
            self._all_hidden = hidden
        return hidden

    def _is_hidden(self, node: LexborNode) -> bool:
        if self._all_hidden is not None:
            return node.mem_id in self._all_hidden
        if (hidden := self._judged.get(mem_id := node.mem_id)) is None:
            attributes = node.attributes
            hidden = self._judged[mem_id] = _hides_itself(node, attributes) or bool(
                self._styles and self._styles.hide(node, attributes) and not _is_streamed(node)
            )
        return hidden

    def _is_known_hidden(self, node: LexborNode) -> bool:
        """Like `_is_hidden`, but style rules count only if they have been run already. That is enough for a warning."""
        return _hides_itself(node, node.attributes) if self._all_hidden is None else node.mem_id in self._all_hidden

    @cached_property
    def _styles(self) -> Styles | None:
        return None if self._format_1 else Styles(self.root)

    @cached_property
    def _base(self) -> str:
        base = self.first("base[href]")
        return self.url if base is None else resolve(self.url, base.attrs.get("href") or "")


def _hides_itself(node: LexborNode, attributes: Attributes) -> bool:
    """Whether its own attributes hide it, whatever the style sheets say."""
    style = attributes.get("style")
    display = display_in(style) if style else None
    if "hidden" in attributes or (display and display[0].lower() == "none"):
        return not _is_streamed(node)
    return node.tag_id == _DIALOG and "open" not in attributes


def _is_streamed(node: LexborNode) -> bool:
    """Whether it holds content that React streams. React sends that hidden, and rows inside a hidden table."""
    streamed = node.css_first("[id^='S:']") if node.tag == "table" else node
    return streamed is not None and (streamed.id or "").startswith("S:")


def _attach_shadow_roots(root: LexborNode) -> None:
    """Put the content of each declarative shadow root into the page, where text and selectors find it."""
    for template in root.css("template:is([shadowrootmode], [shadowroot])"):
        for fragment in template.template_fragments():
            # Its styles apply only inside it.
            for style in fragment.css("style"):
                style.decompose()
            _attach_shadow_roots(fragment)
            for child in list(fragment.iter(include_text=True)):
                template.insert_before(child)
        template.decompose(recursive=False)


def _text(root: LexborNode, instead: dict[int, str]) -> str:
    """Return the raw text inside `root`, with `instead` as in `text_with`. This is a check's hottest loop."""
    parts: list[str] = []
    stack: list[tuple[LexborNode | None, str | None, int]] = []
    node = (next(iter(root.template_fragments()), root) if root.tag == "template" else root).first_child
    while True:
        while node is not None:
            if (text := node.text_content) is not None:
                parts.append(text)
            elif instead and node.mem_id in instead:
                parts.append(instead[node.mem_id])
            elif (role := _ROLES.get(node.tag_id)) is not _SKIP:
                if role:
                    parts.append(role)
                if (child := node.first_child) is not None:
                    stack.append((node.next, role, len(parts)))
                    node = child
                    continue
            node = node.next
        if not stack:
            return _by_lines(parts) if _ROLES.get(root.tag_id) is _PRE else "".join(parts)
        node, role, start = stack.pop()
        if role:
            if role is _PRE:
                parts[start:] = [_by_lines(parts[start:])]
            parts.append(role)


def _by_lines(parts: list[str]) -> str:
    return "".join(parts).replace("\n", BREAK)


def _first_text(root: LexborNode | None, chars: int, is_hidden: Callable[[LexborNode], bool]) -> str:
    """Return about the first `chars` characters that a reader sees in `root`, without walking the rest."""
    seen = ""
    stack = [root and root.first_child]
    while stack:
        node = stack.pop()
        while node is not None:
            if (text := node.text_content) is not None:
                if not text.isspace() and len(seen := seen + normalised(text)) >= chars:
                    return seen
            elif (child := node.first_child) and _ROLES.get(node.tag_id) is not _SKIP and not is_hidden(node):
                stack.append(node.next)
                node = child
                continue
            node = node.next
    return seen
