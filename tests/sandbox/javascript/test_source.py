"""Vetting a script."""

import pytest

from wakewhen.model.errors import Refusal


def refusal_of(workers, script):
    with pytest.raises(Refusal) as raised:
        workers.validate(script)
    assert (raised.value.code, raised.value.field) == ("invalid_request", "script")
    return raised.value.message


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("let x = ;", "script: line 1: SyntaxError"),
        ("emit(1);\n\nlet x = ;\nemit(2);", "line 3: SyntaxError"),
        ("emit(1);\r\nlet x = ;", "line 2: SyntaxError"),
        ("if (state.a) {\n  emit(1);\n\n", "line 2: SyntaxError: the script ends with a bracket unmatched"),
        ("let a;\nlet a", "line 2: SyntaxError: invalid redefinition"),
        ("emit(1);\nconst bad = /(/;\nemit(2);\nemit(3);", "line 2: SyntaxError"),
        ("\nconst text = 'open", "line 2: SyntaxError"),
        ("\nimport fs from 'fs';", "line 2: SyntaxError: a script is the body of a function"),
        ("export default 1", "no import or export"),
        ("\nemit('\0')", "line 2: SyntaxError: a NUL character"),
        ("/" * 65537, "over 64 KB"),
    ],
    ids=range(11),
)
def test_a_refusal_gives_the_line_and_the_cause(workers, script, said):
    assert said in refusal_of(workers, script)


@pytest.mark.parametrize(
    "script",
    [
        "}); for (;;); (async function () {",
        "}, other() {",
        "}}); for (;;); ({other() {",
        "} for (;;); {",
        "} + function () {",
        "}}) /*",
    ],
)
def test_a_script_cannot_close_its_function(workers, run, script):
    assert "SyntaxError" in refusal_of(workers, script)
    assert run(script).failure.code == "script_error"


@pytest.mark.parametrize(
    "script",
    ["", "for (;;);", "throw 1", "return await 1 // the end", "const tools = 1, state = 2", "'\ud800'"],
    ids=ascii,
)
def test_vetting_passes_whatever_compiles_and_runs_none_of_it(workers, script):
    assert workers.validate(script) is None


def test_nesting_too_deep_to_compile_is_refused(workers):
    assert refusal_of(workers, "(" * 30000 + ")" * 30000).startswith("script: ")
