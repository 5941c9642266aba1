"""What a script can see and do."""

import json

import pytest

from wakewhen.model import limits
from wakewhen.model.values import encode

THROWS = "const throws = (f) => { try { f(); return false } catch { return true } };"


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("tools.tracker.echo({a: [1]})", ["tracker", "echo", {"a": [1]}]),
        ("await tools['my-app']['list-issues']()", ["my-app", "list-issues", {}]),
        ("tools.a.give({value: 'x\\0y'})", "x\0y"),
        ("await tools.a.give({value: null})", None),
        ("tools.a.give({value: 2 ** 40}) + 1", 2**40 + 1),
        ("await tools.a.give({value: {n: 1}}).then((r) => r.n + 1)", 2),
        ("await tools.a.give({value: [1]}).then((r) => r).catch(() => 0)", [1]),
        ("await tools.a.give({value: 'x'}).then((r) => r + 'y')", "xy"),
        ("await tools.a.give({value: 0}).finally(() => 1)", 0),
        ("await Promise.all([1, {a: 2}, [3]].map((value) => tools.a.give({value})))", [1, {"a": 2}, [3]]),
        ("await tools.a.give({value: {then: 1, catch: 2}})", {"then": 1, "catch": 2}),
        ("Object.keys(tools.a.give({value: {a: 1}}))", ["a"]),
        ("tools.a.give({value: {error: 'only data'}})", {"error": "only data"}),
        ("(await tools.a).echo()", ["a", "echo", {}]),
        ("tools.a.echo({text: '\\ud83d'})[2].text", "\ufffd"),
        ("undefined", None),
        ("10 ** 20", 10**20),
        ("[new Set([1]), new Map([['a', 2]]), new Date(0)]", [[1], {"a": 2}, "1970-01-01T00:00:00.000Z"]),
        ("new RangeError('far')", {"name": "RangeError", "message": "far"}),
        ("['\\ud800', '\\\\ud800', '😀', {'\\udc00': 1}]", ["\ufffd", "\\ud800", "😀", {"\ufffd": 1}]),
        ("new Date(0).getHours()", 0),
        ("(() => {}) instanceof Function", True),
    ],
)
def test_an_expression_is_emitted_as(run, expression, value):
    ran = run(f"emit({expression})")
    assert (ran.failure, ran.emitted) == (None, [value])


def test_state_tells_new_tickets_from_known_ones(run):
    script = """
        const tickets = tools.desk.open();
        for (const {id} of tickets) if (!state.seen?.includes(id)) emit({id});
        state.seen = tickets.map(({id}) => id);
    """
    first = run(script, call=lambda *_: b'[{"id":1}]')
    again = run(script, first.state, call=lambda *_: b'[{"id":1}]')
    later = run(script, first.state, call=lambda *_: b'[{"id":3},{"id":2},{"id":1}]')
    assert (first.emitted, again.emitted, later.emitted) == ([{"id": 1}], [], [{"id": 3}, {"id": 2}])
    assert (first.state, again.state, later.state) == (b'{"seen":[1]}', None, b'{"seen":[3,2,1]}')


@pytest.mark.parametrize(
    ("script", "state"),
    [
        ("", None),
        ("state = {n: 1}", None),
        ("state.gone = undefined", None),
        ("state.n++", b'{"n":2}'),
        ("state = {}", b"{}"),
        ("'use strict'; state = {at: new Date(0)}", b'{"at":"1970-01-01T00:00:00.000Z"}'),
        ("state.n = '\\udfff'", '{"n":"\ufffd"}'.encode()),
        ("(async () => { await 0; state.n = 3 })()", b'{"n":3}'),
    ],
)
def test_state_comes_back_only_if_it_changed(run, script, state):
    ran = run(script, b'{ "n": 1.0 }')
    assert (ran.failure, ran.state) == (None, state)


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("state.seen = new Set([1])", 'Set at "seen"'),
        ("state.a = {price: 0 / 0}", 'NaN at "price"'),
        ("state.f = () => 1", 'Function at "f"'),
        ("state.n = 1n", 'BigInt at "n"'),
        ("state.self = state", "circular"),
        ("state = [1]", "Array"),
        ("state = null", "Null"),
        ("delete globalThis.state", "Undefined"),
    ],
)
def test_state_that_is_not_a_json_object_is_an_error(run, script, said):
    failure = run(script).failure
    assert failure.code == "script_error"
    assert said in failure.message


def test_a_run_that_throws_keeps_only_its_logs(run):
    ran = run("state.n = 1; emit(1); console.log('so far'); throw new Error('broken')")
    assert (ran.emitted, ran.state, ran.logs, ran.failure.code) == ([], None, ["so far"], "script_error")


def test_each_run_starts_fresh(run):
    script = "emit([globalThis.n, [].extra]); globalThis.n = Array.prototype.extra = 1"
    assert run(script).emitted == run(script).emitted == [[None, None]]
    assert run("emit(Math.random())").emitted != run("emit(Math.random())").emitted


def test_there_is_only_the_language(run):
    names = ["fetch", "setTimeout", "require", "process", "std", "os", "print", "performance", "eval"]
    assert run(f"emit({names}.filter((name) => name in globalThis))").emitted == [[]]


@pytest.mark.parametrize(
    "maker",
    [
        "eval",
        "Function",
        "new Function",
        "Object.constructor",
        "emit.constructor",
        "(async () => {}).constructor",
        "(function* () {}).constructor",
        "(async function* () {}).constructor",
        "Object.getPrototypeOf((async () => {}).constructor).constructor",
    ],
)
def test_text_cannot_be_made_code(run, maker):
    assert run(f"{THROWS} emit(throws(() => {maker}('1')))").emitted == [True]


def test_a_failed_call_throws_tool_error(run):
    ran = run("try { await tools.a.fail() } catch (e) { emit([e instanceof ToolError, e instanceof Error, `${e}`]) }")
    assert ran.emitted == [[True, True, "ToolError: the tracker is down"]]


@pytest.mark.parametrize(
    ("script", "said"),
    [
        ("\n\nnull.x", "line 3: TypeError"),
        ("function f() {\n  missing();\n}\nf()", "line 2: ReferenceError: missing is not defined"),
        ("await 0;\ntools.a.fail()", "line 2: ToolError: the tracker is down"),
        ("await tools.a.fail().catch(() => 0)", "handle it with try and catch"),
        ("\ntools.a.echo('text')", "line 2: TypeError: tools.a.echo takes one object"),
        ("\nemit((async () => 1)())", "line 2: TypeError: a Promise is not JSON"),
        ("class Late extends Error {}\n\nthrow new Late('very')", "line 3: Error: very"),
        ("\nthrow 'plain'", "line 2: Uncaught plain"),
        ("throw null", "line 1: Uncaught null"),
        ("throw {code: 7}", 'Uncaught {"code":7}'),
        ("throw new Error('a\\nb\\ud800')", "Error: a b\ufffd"),
        ("throw new Error('out of memory')", "line 1: Error: out of memory"),
        ("async function main() {\n  await 0; tools.a.fail();\n}\nmain()", "line 2: ToolError"),
        ("[1].forEach(async () => {\n  null.x;\n})", "line 2: TypeError"),
        ("await new Promise(() => {})", "never settles"),
        ("await import('os')", "could not load module"),
        ("const f = () => f() + 1; f()", "call stack"),
        ("Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)", "cannot block"),
    ],
)
def test_an_error_says_what_and_where(run, script, said):
    failure = run(script).failure
    assert failure.code == "script_error"
    assert said in failure.message


def test_a_rejection_that_is_handled_later_is_no_error(run):
    ran = run("const early = Promise.reject(1); await 0; await 0; await early.catch(emit)")
    assert (ran.failure, ran.emitted) == (None, [1])


def test_an_error_message_is_capped(run):
    assert len(run("throw new Error('é'.repeat(1e6))").failure.message.encode()) <= 400


def test_emit_takes_the_data_as_it_is_now(run):
    assert run("const data = {n: 1}; emit(data); data.n = 2; emit(data)").emitted == [{"n": 1}, {"n": 2}]


@pytest.mark.parametrize("allowed", [0, 3, 60])
def test_emit_returns_false_past_its_allowance(run, allowed):
    ran = run("state.took = Array.from({length: 70}, () => emit(0)).filter((ok) => ok === true).length", emits=allowed)
    assert (ran.emitted, json.loads(ran.state)) == ([0] * allowed, {"took": allowed})


@pytest.mark.parametrize(
    "data", ["'x'.repeat(8191)", "'x'.repeat(20000)", "'\"'.repeat(5000)", "'😀'.repeat(2100)", "nest(100)"]
)
def test_data_too_large_for_an_event_arrives_as_a_preview(run, data):
    (event,) = run(f"const nest = (n) => (n ? [nest(n - 1)] : 0); emit({data})").emitted
    assert event["truncated"] is True
    assert len(event["preview"]) > 200
    assert len(encode(event)) <= limits.EVENT_BYTES


def test_data_of_just_the_largest_size_arrives_whole(run):
    assert run("emit('x'.repeat(8190))").emitted == ["x" * 8190]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("emit('green'); return; stop('no')", None),
        ("stop('build finished'); emit('green')", "build finished"),
        ("emit('green'); stop('first'); stop('second'); throw new Error('late')", "first"),
        ("emit('green'); stop('a\\r\\n\\u2028 b\\x1b\\u202e')", "a b"),
        ("emit('green'); stop()", "done"),
        ("emit('green'); stop({id: 1})", '{"id":1}'),
        ("emit('green'); stop('x'.repeat(1e5))", "x" * 197 + "…"),
    ],
)
def test_stop_gives_one_line_and_the_run_succeeds(run, script, reason):
    ran = run(script)
    assert (ran.failure, ran.emitted, ran.stop) == (None, ["green"], reason)


def test_console_shows_any_value(run):
    ran = run("""
        const loop = {}; loop.loop = loop;
        console.log("a", 1, {b: [2n]}, undefined, null);
        console.warn(new Error("e"), loop);
        console.error(new Set([1]), /x/);
        console.info("\\ud800");
    """)
    assert ran.logs == ['a 1 {"b":["2"]} undefined null', "Error: e [Object]", "[1] /x/", "\ufffd"]


@pytest.mark.parametrize("line", ["''", "'x'.repeat(1e4)"])
def test_logs_are_capped_and_say_so(run, line):
    ran = run(f"const line = {line}; for (let i = 0; i < 1000; i++) console.log(line)")
    assert ran.failure is None
    assert len(ran.logs) <= limits.LOG_LINES + 1
    assert sum(map(len, ran.logs[:-1])) <= limits.LOG_BYTES
    assert "dropped" in ran.logs[-1]
