"""Parses a path with jsonpath-ng, and refuses or replaces the parts that it would not read as documented."""

import operator
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from jsonpath_ng import Child, DatumInContext, Descendants, Fields, Index, JSONPath, Root, Slice, This, Wildcard
from jsonpath_ng.exceptions import JSONPathError
from jsonpath_ng.ext.filter import And, Expression, Filter, Or
from jsonpath_ng.ext.parser import ExtendedJsonPathParser

from wakewhen.content import regexes
from wakewhen.content.json import jsondata
from wakewhen.content.json.path_syntax import UNION_PART, bracketed
from wakewhen.model.values import Json

_FILTER_SHAPE = "a filter compares @.key with a quoted string, a number or another @.key, joined by && or ||"
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_parser = cache(ExtendedJsonPathParser)


class Members(JSONPath):
    """Selects members by name or index. Digits may be either, so `years.2027` and `items.0` both work."""

    def __init__(self, names: list[str], indexes: bool) -> None:
        self.keys = [(name, int(name) if indexes and re.fullmatch("-?[0-9]{1,18}", name) else None) for name in names]
        self._paths = {name: MemberName(name) for name in names}

    def find(self, data: Any) -> list[DatumInContext]:
        datum = data if isinstance(data, DatumInContext) else DatumInContext(data)
        value, found = datum.value, []
        for name, index in self.keys:
            if isinstance(value, dict):
                if name in value:
                    found.append(DatumInContext(value[name], self._paths[name], datum))
            elif index is not None and isinstance(value, list) and -len(value) <= index < len(value):
                found.append(DatumInContext(value[index], Index(index % len(value)), datum))
        return found


class MemberName(Fields):
    """Where a member was found. Unlike `Fields`, it takes "*" for an ordinary name."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.fields = (name,)


class DescendantMembers(Descendants):
    """`..key`. The library would wrap every value of the document, where only objects and arrays can have a member."""

    def find(self, data: Any) -> list[DatumInContext]:
        found, stack = [], [DatumInContext.wrap(data)]
        while stack:
            datum = stack.pop()
            found += self.right.find(datum)
            stack += [
                DatumInContext(value, Index(key) if isinstance(key, int) else _member_name(key), datum)
                for key, value in jsondata.members(datum.value)
                if isinstance(value, (dict, list))
            ][::-1]
        return found


_member_name = lru_cache(maxsize=1024)(MemberName)


class Union(JSONPath):
    """A list of selectors, such as `[1,5:7]`."""

    def __init__(self, selectors: list[JSONPath]) -> None:
        self._selectors = selectors

    def find(self, data: Any) -> list[DatumInContext]:
        return [match for selector in self._selectors for match in selector.find(data)]


class FilterComparison(Expression):
    """Replaces the library's comparison for `=~`, which must run on RE2, and in a lax path (see `queries.Path`)."""

    def find(self, datum: Any) -> list[DatumInContext]:
        others = [match.value for match in self.value.find(datum)] if isinstance(self.value, JSONPath) else [self.value]
        found = self.target.find(datum)
        holds = any(self._compare(one.value, other) for one in found for other in others) if found else self.op == "!="
        return [DatumInContext.wrap(datum)] if holds else []

    def _compare(self, one: Json, other: Json) -> bool:
        if self.op == "=~":
            return isinstance(one, str) and regexes.search(str(other), one) is not None
        if self.op not in _ORDER:
            return jsondata.same(one, other) == (self.op != "!=")
        if not (isinstance(one, str) and isinstance(other, str)):
            one, other = jsondata.as_number(one), jsondata.as_number(other)
        return one is not None and other is not None and bool(_ORDER[self.op](one, other))


def parse_segments(path: str, lax: bool) -> list[JSONPath]:
    """Return the segments after `$`, each to be applied to the matches of the last. Raises ValueError."""
    text = bracketed(path, lax)
    try:
        _, *nodes = _flattened(_parser().parse(text))
        return [_segment(node, lax) for node in nodes]
    except JSONPathError:
        raise ValueError(_FILTER_SHAPE if "[?" in text else "a slice is written start:end:step") from None


def selects_several(segment: JSONPath) -> bool:
    return not isinstance(segment, Members) or len(segment.keys) > 1


def selector_of(segment: JSONPath) -> JSONPath:
    """Return the segment without its `..`."""
    return segment.right if isinstance(segment, Descendants) else segment


def location_of(datum: DatumInContext) -> tuple[str | int, ...]:
    """Return the keys and indexes that lead from the root to a match."""
    keys: list[str | int] = []
    while datum.context is not None:
        step: Any = datum.path
        keys.append(step.indices[0] if isinstance(step, Index) else step.fields[0])
        datum = datum.context
    return tuple(reversed(keys))


def _flattened(node: JSONPath) -> Iterator[JSONPath]:
    if isinstance(node, Child | Descendants):
        yield from _flattened(node.left)
        first, *rest = _flattened(node.right)
        yield Descendants(This(), first) if isinstance(node, Descendants) else first
        yield from rest
    else:
        yield node


def _segment(node: JSONPath, lax: bool) -> JSONPath:
    if isinstance(node, Descendants):
        selector = _segment(node.right, lax)
        return (DescendantMembers if isinstance(selector, Members) else Descendants)(node.left, selector)
    if isinstance(node, Fields) and node.fields[0].startswith(UNION_PART):
        return Union([_segment(_parser().parse(part.removeprefix(UNION_PART)), lax) for part in node.fields])
    if isinstance(node, Fields):
        return Members(list(node.fields), indexes=lax)
    if isinstance(node, Index):
        return Members([str(index) for index in node.indices], indexes=True)
    if isinstance(node, Filter):
        return Filter([_test(expression, lax) for expression in node.expressions])
    if isinstance(node, Slice | Wildcard):
        return node
    raise ValueError(_FILTER_SHAPE)


def _test(node: Any, lax: bool) -> JSONPath:
    """Check a filter's expression, and rebuild it from our own parts."""
    if isinstance(node, And | Or):
        return type(node)([_test(operand, lax) for operand in node.operands])
    value = _query(node.value, lax) if isinstance(node.value, JSONPath) else node.value
    if node.op == "=~":
        regexes.compiled(str(value))
    kind = FilterComparison if node.op == "=~" or (lax and node.op not in (None, "!")) else Expression
    return kind(_query(node.target, lax), node.op, value)


def _query(node: JSONPath, lax: bool) -> JSONPath:
    """Check a query inside a filter. The library would take a string or a number in its place for a key."""
    start, *nodes = _flattened(node)
    if not isinstance(start, This | Root):
        raise ValueError("each comparison in a filter starts with @")
    query: JSONPath = start
    for each in nodes:
        query = Child(query, _segment(each, lax))
    return query
