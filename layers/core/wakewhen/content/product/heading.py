"""Finds the heading that names what a page is about."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from wakewhen.content.markup import Markup, ancestors
from wakewhen.content.text import folded, normalised

_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|\d+(?:[.,]\d+)?[^\W\u3040-\u9fff]*|[^\W_\u3040-\u9fff]+")
_MAYBE_HEADINGS = "h2, h3, [itemprop=name], [class*=title i], [class*=name i]"
_MOST_TRIED = 200
NAME_CHARS = 300


class Heading(NamedTuple):
    node: LexborNode | None
    text: str
    title: str
    """The page's `og:title` and `<title>`, joined."""


def words_of(text: str) -> set[str]:
    """Return its folded words. In writing systems without spaces, each character counts as a word."""
    return set(_WORD.findall(folded(text[: 2 * NAME_CHARS])))


def share_in(name: str, text: str) -> float:
    """How much of a name's words the text has, from 0 to 1."""
    words = words_of(name)
    return len(words & words_of(text)) / len(words) if words else 0


def heading_of(markup: Markup) -> Heading:
    """The `h1` most like the page's title, else another element that repeats the title, else the first `h1`."""
    og_title = next((meta.get("content") for meta in markup.meta_tags if meta.get("property") == "og:title"), None)
    tab = markup.first("title")
    titles = [normalised(title)[:NAME_CHARS] for title in (og_title or "", tab.text() if tab else "")]
    title = " ".join(titles).strip()
    title_words = words_of(title)

    def likeness(heading: Heading) -> int:
        words = words_of(heading.text)
        return 2 * len(words & title_words) - len(words)

    def with_text(selector: str) -> list[Heading]:
        nodes = markup.select(selector)[:_MOST_TRIED]
        found = (Heading(node, normalised(node.text()[: 10 * NAME_CHARS])[:NAME_CHARS], title) for node in nodes)
        return [heading for heading in found if heading.text]

    def repeats_title(heading: Heading) -> bool:
        return any(one.startswith(heading.text) and 4 * len(heading.text) > len(one) for one in titles)

    def prominent_first(headings: list[Heading]) -> list[Heading]:
        return sorted(headings, key=lambda heading: _is_out_of_the_way(markup, heading.node))

    first_level = prominent_first(with_text("h1"))
    alike = [heading for heading in first_level if likeness(heading) > 0]
    if alike and not _is_out_of_the_way(markup, alike[0].node):
        return max(alike, key=lambda heading: (not _is_out_of_the_way(markup, heading.node), likeness(heading)))
    others = list(filter(repeats_title, with_text(_MAYBE_HEADINGS))) if title else []
    return next(iter(prominent_first(others + alike + first_level) or with_text("h2")), Heading(None, "", title))


def _is_out_of_the_way(markup: Markup, node: LexborNode | None) -> bool:
    """Whether it is hidden, in a menu, or the site's name as a link to its home page."""
    return node is None or (
        node.css_first("a[href='/']") is not None
        or any(markup.conceals(one) or one.tag in ("nav", "footer") for one in (node, *ancestors(node)))
    )
