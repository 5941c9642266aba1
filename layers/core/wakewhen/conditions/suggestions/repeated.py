"""Finds the lists on a page: runs of like elements, such as articles, jobs or table rows."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from wakewhen.conditions.suggestions.page_index import IndexedElement, PageIndex
from wakewhen.content.html import Html

_FEWEST_ITEMS = 3
_SHORTEST_TITLE = 10
_LONGEST_TITLE = 60
_MOST_COUNTED = 30
_MOST_UNEVEN = 6
_LIST_TAGS = ("li", "tr", "article")
_TITLE_TAGS = ("a", "h2", "h3", "h4", "dt")
_PROSE_TAGS = ("p", "span", "b", "i", "em", "strong", "td", "th", "pre", "code", "font", "blockquote", "ul", "ol")


class _Group(NamedTuple):
    scope: IndexedElement
    step: str
    """What selects the members within the scope."""
    name: str | None
    """The simple selector that the members share, if they share more than a tag."""


def list_selectors(index: PageIndex) -> Iterator[str]:
    """Yield a selector for each list, the most prominent first. None lies within or around an earlier one."""
    titles = _link_titles(index)
    scored = [(_score(index, group, members, titles), group, members) for group, members in _groups(index).items()]
    taken: set[IndexedElement] = set()
    around_taken: set[IndexedElement] = set()
    scored.sort(key=lambda entry: -entry[0])
    for score, group, members in scored:
        if score <= scored[0][0] / 20:
            return
        first = members[0]
        if around_taken.isdisjoint(members) and taken.isdisjoint([*members, *first.ancestors()]):
            taken.update(members)
            around_taken.update(first.ancestors(), (member.parent for member in members if member.parent))
            everywhere = group.name is not None and index.count(group.name, index.root) == len(members)
            yield group.step.lstrip(">* ") if everywhere else f"{index.selector(group.scope)} {group.step}"


def _groups(index: PageIndex) -> dict[_Group, list[IndexedElement]]:
    """Group the elements that have the same tag, or tag and name, under one parent or grandparent."""
    groups: dict[_Group, list[IndexedElement]] = defaultdict(list)
    for element in index.elements:
        parent = element.parent
        if parent is None or not element.visible or element.tag in _PROSE_TAGS or parent.tag in ("p", "span"):
            continue
        groups[_Group(parent, f"> {element.tag}", None)].append(element)
        for name in element.names:
            groups[_Group(parent, f"> {element.tag}{name}", name)].append(element)
            if parent.parent is not None:
                # A grid spreads one list over several rows.
                groups[_Group(parent.parent, f"> * > {element.tag}{name}", name)].append(element)
    return {group: members for group, members in groups.items() if len(members) >= _FEWEST_ITEMS}


def _link_titles(index: PageIndex) -> dict[IndexedElement, tuple[int, str]]:
    """Return, for each element with links, the length of the longest link's text and its address."""
    titles: dict[IndexedElement, tuple[int, str]] = {}
    for element in reversed(index.elements):
        address = element.node.attrs.get("href") if element.tag == "a" else None
        if address and not address.startswith(("#", "javascript:")):
            titles[element] = (element.text_length, address)
        if element.parent is not None and element in titles:
            titles[element.parent] = max(titles[element], titles.get(element.parent, (0, "")))
    return titles


def _score(
    index: PageIndex, group: _Group, members: list[IndexedElement], titles: dict[IndexedElement, tuple[int, str]]
) -> float:
    """Score a group by the text of its members' different links, or by a little of their own text."""
    if not isinstance(index.markup, Html):
        return len(members) * bool(members[0].children or members[0].node.attributes)
    tag, filled = members[0].tag, [member for member in members if member.text_length]
    if not (group.name or tag in _LIST_TAGS or tag in _TITLE_TAGS) or 3 * len(filled) < 2 * len(members):
        return 0
    lengths = sorted(member.text_length for member in filled)
    # The sections of a layout differ in size far more than the items of a list do.
    are_alike = lengths[-1] <= _MOST_UNEVEN * lengths[len(lengths) // 2]
    linked = {titles[member][1]: titles[member][0] for member in filled if member in titles}
    if 4 * len(linked) >= 3 * len(filled):
        lengths, weight = sorted(linked.values()), 1.0 if are_alike else 0.2
    else:
        weight = 0.1 if are_alike and (group.name or tag in _LIST_TAGS) else 0
    usual = lengths[len(lengths) // 2]
    if not weight or index.is_in_margin(members[0]):
        return 0
    if usual < _SHORTEST_TITLE:
        weight /= 10
    # A class says more about what belongs to the list than a tag does.
    return min(usual, _LONGEST_TITLE) * min(len(lengths), _MOST_COUNTED) * weight * (1.25 if group.name else 1)
