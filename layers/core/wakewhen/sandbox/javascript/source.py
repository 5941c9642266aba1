"""Compiles a script to bytecode, running none of it."""

import re
from bisect import bisect_left
from contextlib import suppress
from functools import lru_cache

from _quickjs import Context, JSException

from wakewhen.model import limits
from wakewhen.model.errors import CheckFailed
from wakewhen.model.values import shorten
from wakewhen.sandbox.javascript.async_functions import with_tracked_promises

FILE = "script"
"""What the engine calls the script in a stack. The wrappers add no line before it, so its lines are the user's."""
PLACE = re.compile(rf"\n\s+at {FILE}:(\d+)")
MODULE_SYNTAX = re.compile(r"\s*(import|export)[\s{*]")


def new_engine() -> Context:
    engine = Context()
    engine.set_memory_limit(limits.SCRIPT_MEMORY_BYTES)
    return engine


@lru_cache(maxsize=64)
def compiled(script: str) -> bytes:
    """Bytecode whose value is the async function that has the script as its body. Raises CheckFailed."""
    if len(script.encode()) > limits.SCRIPT_BYTES:
        raise CheckFailed("script_limit", f"The script is over {limits.SCRIPT_BYTES // limits.KB} KB. Shorten it.")
    if "\0" in script:
        line = script.count("\n", 0, script.index("\0")) + 1
        raise CheckFailed("script_error", f"line {line}: SyntaxError: a NUL character; write it as \\0")
    try:
        bytecode = _compile(script)
    except JSException as error:
        raise CheckFailed("script_error", _explain(str(error), script)) from None
    tracked = with_tracked_promises(script)
    # If the two parsers read some rare syntax differently, the script runs as it was written.
    with suppress(JSException):
        return bytecode if tracked == script else _compile(tracked)
    return bytecode


def _compile(script: str) -> bytes:
    # Only `,` or `}` can follow a method, and neither can follow a declaration.
    # So a script that closes its function early is a syntax error in one of the two.
    engine = new_engine()
    bytecode: bytes = engine.compile(f"({{async script() {{{script}\n}}}}).script", FILE)
    engine.compile(f"async function script() {{{script}\n}}", FILE)
    return bytecode


def _explain(error: str, script: str) -> str:
    lines = script.rstrip().split("\n")
    message = shorten(error.partition("\n")[0], 200)
    if place := PLACE.search(error):
        line = int(place[1])
    else:
        # The engine gives no place for a bad regular expression.
        line = bisect_left(range(len(lines)), True, key=lambda count: _fails_with(error, "\n".join(lines[:count])))
    if line > len(lines):
        line = len(lines)
        if re.search("unexpected|expecting", message, re.IGNORECASE):
            message = "SyntaxError: the script ends with a bracket unmatched or a statement unfinished"
    if MODULE_SYNTAX.match(lines[line - 1]):
        message = "SyntaxError: a script is the body of a function, so it has no import or export"
    return f"line {line}: {message}"


def _fails_with(error: str, script: str) -> bool:
    try:
        _compile(script)
    except JSException as other:
        return str(other) == error
    return False
