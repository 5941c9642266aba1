"""Paths into JSON: RFC 9535 queries, in which plain keys need no quotes. jsonpath-ng is loaded on first use."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wakewhen.content.json.queries import Path

_DIFFERS_WHEN_LAX = re.compile(r"""[=<>]\s*[-\d@$]|['"][-+\d.]+['"]|\[[^\]?]*,|\s[.\[]|[.\[]0\d""")


@lru_cache(maxsize=256)
def compiled(path: str) -> "Path":
    """Compile a path, or raise ValueError with the reason."""
    from wakewhen.content.json.queries import Path

    try:
        return Path(path)
    except ValueError as error:
        examples = "items[0].price, ['a.b'] or rows[?(@.id==7)].name"
        raise ValueError(f"not a valid path ({error}); write it like {examples}") from None


def from_format_1(path: str) -> str:
    """Return a path that finds what this one found in format 1."""
    if not _DIFFERS_WHEN_LAX.search(path):
        return path
    rest = re.sub(r"^\$(?=[.\[])", "", path.strip())
    return f"lax ${'' if rest[0] in '.[' else '.'}{rest}"
