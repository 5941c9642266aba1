"""Joins ES modules into one script, so that the console needs neither a build step nor a request for each module.

It understands `import { a, b } from "./file.js";`, and `export` before a declaration. Imports may not form a cycle.
"""

import posixpath
import re
from collections.abc import Callable

_IMPORT = re.compile(r'^import (\{[\w\s,]+\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:async function|function|class|const) (\w+))", re.MULTILINE)


def join_modules(entry: str, read: Callable[[str], str]) -> str:
    """Wrap each module in a function that returns its exports, and put it after those that it imports."""
    wrapped: dict[str, str] = {}

    def add(name: str) -> None:
        def as_lookup(statement: re.Match[str]) -> str:
            imported = posixpath.normpath(posixpath.join(posixpath.dirname(name), statement[2]))
            if imported not in wrapped:
                add(imported)
            return f'const {statement[1]} = modules["{imported}"];'

        source = _IMPORT.sub(as_lookup, read(name))
        exports = ", ".join(_EXPORT.findall(source))
        wrapped[name] = f'modules["{name}"] = (() => {{\n{_EXPORT.sub("", source)}return {{ {exports} }};\n}})();\n'

    add(entry)
    return "\n".join(["const modules = {};\n", *wrapped.values()])
