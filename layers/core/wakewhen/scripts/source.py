"""From a script's text to bytecode, running none of it."""

import re
from functools import lru_cache

from _quickjs import Context, JSException

from wakewhen.model import limits
from wakewhen.model.errors import CheckFailed
from wakewhen.model.values import shorten

FILE = "script"
"""What the engine calls the script in a stack. The wrappers add no line before it, so its lines are the user's."""
PLACE = re.compile(rf"\n\s+at {FILE}:(\d+)")
MODULE_SYNTAX = re.compile(r"\s*(import|export)\b")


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
        raise CheckFailed("script_error", f"SyntaxError: a NUL character; write it as \\0 (line {line})")
    engine = new_engine()
    try:
        # Only `,` or `}` can follow a method, and neither can follow a declaration.
        # So a script that closes its function early is a syntax error in one of the two.
        bytecode: bytes = engine.compile(f"({{async script() {{{script}\n}}}}).script", FILE)
        engine.compile(f"async function script() {{{script}\n}}", FILE)
    except JSException as error:
        raise CheckFailed("script_error", _explain(str(error), script)) from None
    return bytecode


def _explain(error: str, script: str) -> str:
    message = shorten(error.partition("\n")[0], 200)
    place = PLACE.search(error)
    if not place:
        return message
    lines = script.rstrip().split("\n")
    line = int(place[1])
    if line > script.count("\n") + 1:
        return f"SyntaxError: the script ends with a bracket or a statement unfinished (line {len(lines)})"
    if line <= len(lines) and MODULE_SYNTAX.match(lines[line - 1]):
        return f"SyntaxError: a script is the body of a function, with no import or export (line {line})"
    return f"{message} (line {line})"
