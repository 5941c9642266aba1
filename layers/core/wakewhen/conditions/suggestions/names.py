"""Picks, from an element's attributes, the simple selectors that are likely to outlast a redeploy."""

import re
from collections.abc import Mapping
from functools import lru_cache

_NAMING_ATTRIBUTES = ("data-testid", "data-test-id", "data-test", "data-qa", "data-cy", "itemprop", "property", "name")
_IDENTIFIER = re.compile(r"_{0,2}[A-Za-z][A-Za-z0-9_-]{2,60}")
_PLAIN_VALUE = re.compile(r"[\w:. -]{2,60}", re.ASCII)
_GENERATED = re.compile(
    r"""
    \d{3} | [A-Za-z]\d+[A-Za-z] | [-_]\d+[A-Za-z] | [-_](?=[a-f]*\d)[0-9a-f]{5,}$     # a serial number or a hash
    | ^(?=.{1,8}$) (?: .*[A-Z].*[A-Z\d] | .*\d.*[A-Z] | _[^_] )                      # short, and in random case
    | ^(?:css|sc|jsx|jss|svelte|astro|ng|emotion|ember|radix|mui|react|yui)[-_\d]     # a framework's
    """,
    re.VERBOSE,
)
_CSS_MODULE = re.compile(r"([A-Za-z][A-Za-z_-]{2,}?(?:__+|--))(?=[\w-]*(?:\d|[A-Z][\w-]*[A-Z]))[\w-]{5,8}")
_LAYOUT = re.compile(
    r"(?:[mp][trblxyse]?|[whdzu]|col|row|span|text|font|bg|flex|grid|gap|items|justify|align|self|border|rounded|shadow"
    r"|min|max|space|leading|tracking|float|pull|overflow|opacity|order|small|medium|large)-.*"
    r"|flex|grid|row|col|block|inline.*|relative|absolute|clear.*|left|right|center|bold|uppercase|truncate|underline"
)
_STATE = re.compile(
    r"(?:is|has|no)[-_].*|(?:.*[-_])?(?:active|selected|current|first|last|odd|even|open|loaded|visible|hidden|disabled"
    r"|new|on-?sale|in-?stock|out-?of-?stock|sold-?out|(?:un)?available|success|danger|warning|ok|up|down|red|green)",
    re.IGNORECASE,
)


def lasting_names(attributes: Mapping[str, str | None]) -> list[str]:
    """Return simple selectors for the element, the most lasting first."""
    found = [f"#{attributes['id']}"] if _is_written_by_hand(attributes.get("id") or "") else []
    found += [
        f'[{attribute}="{value}"]'
        for attribute in _NAMING_ATTRIBUTES
        if (value := attributes.get(attribute)) and _PLAIN_VALUE.fullmatch(value) and not _GENERATED.search(value)
    ]
    return found + [name for name in map(_by_class, (attributes.get("class") or "").split()) if name]


def _is_written_by_hand(name: str) -> bool:
    return _IDENTIFIER.fullmatch(name) is not None and not _GENERATED.search(name)


@lru_cache(maxsize=4096)
def _by_class(name: str) -> str | None:
    if len(name) < 80 and (module := _CSS_MODULE.fullmatch(name)):
        # Only the end of a name like Price_amount__x7Yq2 changes with each build.
        return f'[class*="{module[1]}"]'
    return f".{name}" if _is_written_by_hand(name) and not (_LAYOUT.fullmatch(name) or _STATE.fullmatch(name)) else None
