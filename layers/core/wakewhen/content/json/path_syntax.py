"""Rewrites a path as people type it, with plain keys, into the bracket notation that jsonpath-ng parses."""

import re
from decimal import Decimal

from wakewhen.content.json import jsondata

UNION_PART = "\ud800"
"""Starts a name that is really one selector of a list like `[1,5:7]`, which jsonpath-ng can only parse part by part."""
_QUOTED = r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_BRACKETS = rf"""(?P<filter>\[\s*\?)|\[(?P<selectors>(?:{_QUOTED}|[^\[\]'"])*)\]"""
_SEGMENT = re.compile(
    rf"\s*(?P<dots>\.{{0,2}})(?:{_BRACKETS}|(?<=\.)(?P<key>{_QUOTED}(?=$|[.\[])|[^.\[\]]+))", re.DOTALL
)
_FILTER_TOKEN = re.compile(
    rf"""\s*(?:(?P<dots>\.{{0,2}})(?:{_BRACKETS}|(?<=\.)(?P<key>{_QUOTED}|\*|[^\s.\[\]()=!<>&|'"*,`]+))"""
    rf"|(?P<string>{_QUOTED})|(?P<number>-?\d+(?:\.\d+)?(?:[eE][-+]?\d{{1,3}})?(?!\d))"
    r"|(?P<symbol>[=!]==?|=~|[<>]=?|&&?|\|\|?|[=!()$@\]]|(?:and|or|true|false|null)(?![\w@-]))"
    r"|(?P<word>[A-Za-z_][\w@-]*))",
    re.DOTALL,
)
_SELECTOR = re.compile(rf"""\s*({_QUOTED}|[^,'"()=<>?\s][^,'"()=<>]*?)\s*(?:,(?!\s*$)|$)""", re.DOTALL)
_INDEX = re.compile(r"0|-?[1-9][0-9]*")
_WILDCARD_OR_SLICE = re.compile(r"\*|[-0-9\s]*:[-0-9\s:]*")
_SYNONYMS = {"===": "==", "!==": "!=", "and": "&&", "&": "&&", "or": "||", "|": "||"}


def bracketed(path: str, lax: bool) -> str:
    """Return the path with every key quoted and in brackets. Raises ValueError, with the reason."""
    text = re.sub(r"^\$\s*(?=$|[.\[])", "", path.strip())
    text = "" if text == "." else text if text[:1] in ".[" else "." + text
    parts, position, open_filters = ["$"], 0, 0
    while position < len(text):
        token = (_FILTER_TOKEN if open_filters else _SEGMENT).match(text, position)
        if token is None:
            rest = text[position:].strip()
            unclosed = rest.count("[") > rest.count("]")
            raise ValueError("a bracket is not closed" if unclosed else f"it cannot be read from {rest[:20]!r} on")
        parts.append(_filter_token(token, parts[-1]) if token["dots"] is None else _segment(token, lax))
        open_filters += bool(token["filter"]) - (parts[-1] == "]")
        position = token.end()
    if open_filters:
        raise ValueError("a bracket is not closed")
    return " ".join(parts)


def _segment(token: re.Match[str], lax: bool) -> str:
    start = "..[" if token["dots"] == ".." else "["
    if token["filter"]:
        return start + "?"
    if key := token["key"]:
        return f"{start}{key if key == '*' else _name_or_index(key if lax else key.rstrip(), lax)}]"
    inside = token["selectors"].strip() or "*"
    selectors, position = [], 0
    while position < len(inside):
        selector = _SELECTOR.match(inside, position)
        if selector is None:
            raise ValueError("brackets take indexes, quoted keys, *, a slice, or a filter that starts with ?")
        selectors.append(selector[1])
        position = selector.end()
    if len(selectors) == 1 and _WILDCARD_OR_SLICE.fullmatch(inside):
        return f"{start}{''.join(inside.split())}]"
    written = [
        "".join(one.split()) if not lax and _WILDCARD_OR_SLICE.fullmatch(one) else _name_or_index(one, lax)
        for one in selectors
    ]
    if len(written) > 1 and not all(one.startswith("'") for one in written):
        written = [_quoted(f"{UNION_PART}[{one}]") for one in written]
    return f"{start}{','.join(written)}]"


def _name_or_index(key: str, lax: bool) -> str:
    if re.fullmatch(_QUOTED, key, re.DOTALL):
        return _quoted(_unquoted(key))
    return key if _INDEX.fullmatch(key) and not lax else _quoted(key)


def _filter_token(token: re.Match[str], previous: str) -> str:
    if token["string"]:
        return _quoted(_unquoted(token["string"]))
    if token["number"]:
        return format(Decimal(token["number"]), "f")
    if word := token["word"]:
        if token.string.startswith("(", token.end()):
            raise ValueError("a filter takes no functions")
        # In `name==API`, the first word is a key and the second a string.
        return _quoted(word) if previous[-1] in "=<>~" else f"@[{_quoted(word)}]"
    return _SYNONYMS.get(token["symbol"], token["symbol"])


def _quoted(text: str) -> str:
    """Quote a string for jsonpath-ng, to which a backslash only makes the next character plain."""
    return "'" + re.sub(r"['\\]", r"\\\g<0>", text) + "'"


def _unquoted(quoted: str) -> str:
    """Read a string in either kind of quotes, with JSON's escapes. Any other backslash is kept, as a regex needs."""
    for_json = {"\\'": "'", '"': '\\"'}
    inner = re.sub(
        r"""(\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})|\\'|["\\]""",
        lambda found: found[1] or for_json.get(found[0], "\\\\"),
        quoted[1:-1],
    )
    return str(jsondata.parse(f'"{inner}"'))
