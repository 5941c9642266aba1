"""Rewrites a script's async functions so that the prelude sees the promises that they return.

The engine's binding does not report unhandled rejections. Without this, a script that calls `main()` and does not
await it would fail in silence at every run.
"""

from collections.abc import Iterator

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

_PARSER = Parser(Language(tree_sitter_javascript.language()))
_FUNCTIONS = ("function_declaration", "function_expression", "method_definition", "arrow_function")


def with_tracked_promises(script: str) -> str:
    """Turn `async function f(a) {…}` into `function f(...$args) {return $track($args, async (a) => {…})}`.

    Arrow functions and methods are treated alike. No line is added, so errors keep their line numbers.
    """
    if "async" not in script:
        return script
    source = script.encode()
    pieces, copied = [], 0
    for start, end, text in sorted(_edits(_PARSER.parse(source).root_node), key=lambda edit: edit[:2]):
        pieces += [source[copied:start], text]
        copied = end
    return b"".join([*pieces, source[copied:]]).decode()


def _edits(root: Node) -> Iterator[tuple[int, int, bytes]]:
    """Yield each range of bytes to replace, with its replacement."""
    nodes = [root]
    while nodes:
        node = nodes.pop()
        nodes += node.named_children
        if node.type not in _FUNCTIONS or node.has_error:
            continue
        tokens = {child.type: child for child in node.children}
        parameters = node.child_by_field_name("parameters") or node.child_by_field_name("parameter")
        if parameters and "async" in tokens and "*" not in tokens:
            yield tokens["async"].start_byte, tokens["async"].end_byte, b""
            outer_arrow, inner_arrow = (b"=>", b"") if "=>" in tokens else (b"", b"=>")
            opening = b"(...$args)%b{return $track($args, async " % outer_arrow
            yield parameters.start_byte, parameters.start_byte, opening
            yield parameters.end_byte, parameters.end_byte, inner_arrow
            yield node.end_byte, node.end_byte, b")}"
