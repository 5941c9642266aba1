"""Filters in paths, such as `[?(@.name=='API')]`. jsonpath-ng parses them; values compare as in any condition."""

import operator
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any, TypeAlias

from jsonpath_ng import Child, DatumInContext, Descendants, Fields, Index, JSONPath, Root, Slice, This
from jsonpath_ng.exceptions import JSONPathError
from jsonpath_ng.ext.filter import And, Expression, Filter, Or
from jsonpath_ng.ext.parser import parse

from wakewhen.content import regexes
from wakewhen.content.json import jsondata
from wakewhen.content.json.paths import QUOTED, Key, Step, unquoted
from wakewhen.model.values import Json

Test: TypeAlias = Callable[[Any], bool]

_TOKEN = re.compile(
    rf"(?P<quoted>{QUOTED})|(?P<number>(?<![\w.@])-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)"
    r"|\.(?P<key>[^\s.\[\]()=!<>&|'\"*,`]+)|(?P<strict>[=!]=)=|(?P<word>\b(?:and|or)\b|\|\|?)|`"
)
_ORDER = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def filter_step(source: str) -> Step:
    """Raises ValueError for a filter that does not compile."""
    try:
        parsed = parse(f"$[{_TOKEN.sub(_respelled, source)}]").right  # type: ignore[attr-defined]
    except (JSONPathError, AttributeError):
        parsed = None
    if not isinstance(parsed, Filter):
        raise ValueError("a filter compares @.key with a quoted string or a number, joined by && or ||")
    tests = [_test(expression) for expression in parsed.expressions]

    def step(value: Json, root: Json) -> list[Key]:
        document = DatumInContext(root)
        candidates = ((key, DatumInContext(member, context=document)) for key, member in jsondata.members(value))
        return [key for key, candidate in candidates if all(test(candidate) for test in tests)]

    return step


def _respelled(token: re.Match[str]) -> str:
    """The library takes few keys unquoted, no exponents, and a backslash as making any next character plain."""
    if token[0] == "`":
        raise ValueError("a filter takes no functions")
    if token["number"]:
        return format(Decimal(token[0]), "f") if len(token[0].lower().partition("e")[2]) < 4 else token[0]
    if token["strict"] or token["word"]:
        return token["strict"] or ("&&" if token[0] == "and" else "||")
    escaped = re.sub(r"['\\]", r"\\\g<0>", token["key"] or unquoted(token[0]))
    return f"['{escaped}']" if token["key"] else f"'{escaped}'"


def _test(expression: Any) -> Test:
    if isinstance(expression, And | Or):
        tests, join = [_test(operand) for operand in expression.operands], all if isinstance(expression, And) else any
        return lambda candidate: join(test(candidate) for test in tests)
    if not isinstance(expression, Expression) or not _is_query(expression.target):
        raise ValueError("each comparison in a filter starts with @")
    target, op, wanted = expression.target, expression.op, expression.value
    if isinstance(wanted, JSONPath) and not _is_query(wanted):
        raise ValueError("a filter compares with a quoted string, a number or another @.key")
    if op is None or op == "!":
        return lambda candidate: bool(target.find(candidate)) == (op is None)
    if op == "=~":
        regexes.compiled(str(wanted))

    def test(candidate: Any) -> bool:
        others = [match.value for match in wanted.find(candidate)] if isinstance(wanted, JSONPath) else [wanted]
        found = [match.value for match in target.find(candidate)]
        return any(_compare(op, one, other) for one in found for other in others) if found else op == "!="

    return test


def _is_query(path: Any) -> bool:
    """Whether it starts at the member or the document, and only steps down. Arithmetic and literals do not."""
    while isinstance(path, Child | Descendants):
        if not isinstance(path.right, Fields | Index | Slice):
            return False
        path = path.left
    return isinstance(path, This | Root) or (isinstance(path, Fields) and not path.fields[0].lstrip("-").isdigit())


def _compare(op: str, one: Json, other: Json) -> bool:
    if op == "=~":
        return isinstance(one, str) and regexes.search(str(other), one) is not None
    if op not in _ORDER:
        return jsondata.same(one, other) == (op != "!=")
    if not (isinstance(one, str) and isinstance(other, str)):
        one, other = jsondata.as_number(one), jsondata.as_number(other)
    return one is not None and other is not None and bool(_ORDER[op](one, other))
