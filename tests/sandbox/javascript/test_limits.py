"""The limits of a run, which no script can catch its way out of."""

import json
import time

import pytest

from wakewhen.model import limits
from wakewhen.model.errors import CheckFailed, Failure
from wakewhen.storage.items import StoreUnavailable


@pytest.mark.parametrize(
    "script",
    [
        "for (;;) try { for (;;); } catch {}",
        "const a = Array(1e5).fill(1); for (;;) JSON.stringify(a)",
        "/(a+)+$/.test('a'.repeat(60) + 'b')",
        "for (;;) await 0",
        "for (;;) emit(1)",
        "for (;;) console.log(1)",
        "Array.prototype.indexOf.call({length: 2 ** 53 - 1}, 1)",
        "const again = () => { Promise.resolve().then(again) }; again()",
        "state.toJSON = () => { for (;;); }",
        "throw {toJSON() { for (;;); }}",
        "tools.a.echo({get slow() { for (;;); }})",
        "try { tools.a.fail() } catch { for (;;); }",
        "stop('done'); for (;;);",
    ],
)
def test_a_script_that_never_ends_is_stopped(run, script):
    ran = run(f"console.log('began'); emit(1); {script}")
    assert (ran.failure.code, ran.emitted, ran.stop, ran.logs[0]) == ("script_limit", [], None, "began")
    assert "200 ms of CPU" in ran.failure.message


@pytest.mark.parametrize(
    "script",
    [
        "const a = []; for (;;) a.push(new Uint8Array(1 << 22))",
        "let text = 'x'; for (;;) text += text",
        "'x'.repeat(1e8)",
        "const most = new ArrayBuffer(30 << 20); for (let list; ; ) list = {list}",
        "Error.prepareStackTrace = null; const most = new ArrayBuffer(30 << 20); for (let list; ; ) list = {list}",
        "await new Promise(() => new ArrayBuffer(1e8)).catch(() => {})",
        "await Promise.resolve(1e8).then(''.repeat.bind('x')).catch(() => {})",
        "const most = new ArrayBuffer(30 << 20); tools.a.big()",
    ],
)
def test_running_out_of_memory_cannot_be_caught(run, script):
    failure = run(f"try {{ {script} }} catch {{}}", call=lambda *_: encode_rows(60_000)).failure
    assert failure.code == "script_limit"
    assert "32 MB" in failure.message


def encode_rows(count):
    return json.dumps([{"id": n, "title": f"ticket {n}"} for n in range(count)]).encode()


def test_most_of_the_memory_can_be_used(run):
    assert run("emit(new Uint8Array(28 << 20).length)").emitted == [28 << 20]


@pytest.mark.parametrize(("size", "code"), [(8184, None), (8185, "script_limit"), (1_000_000, "script_limit")])
def test_state_is_limited_in_size(run, size, code):
    ran = run(f"emit(1); state.s = 'x'.repeat({size})")
    assert (ran.failure and ran.failure.code, ran.emitted) == (code, [] if code else [1])


def test_state_is_limited_in_depth(run):
    assert "nested" in run("for (let i = 0; i < 500; i++) state = {a: state}").failure.message


@pytest.mark.parametrize(("tries", "code"), [(20, None), (21, "script_limit"), (1000, "script_limit")])
def test_no_more_than_twenty_calls_are_made(run, tries, code):
    calls = []
    script = f"for (let i = 0; i < {tries}; i++) try {{ tools.a.b() }} catch {{}}"
    failure = run(script, call=lambda *call: calls.append(call) or b"1").failure
    assert (failure and failure.code, len(calls)) == (code, 20)


def test_time_inside_tools_is_free(run):
    ran = run("for (let i = 0; i < 20; i++) emit(tools.a.b())", call=lambda *_: time.sleep(0.02) or b"1")
    assert ran.emitted == [1] * 20


def test_taking_in_large_results_is_free(run):
    rows = encode_rows(30_000)
    assert len(rows) > limits.MB
    assert run("for (let i = 0; i < 20; i++) emit(tools.a.b().length)", call=lambda *_: rows).emitted == [30_000] * 20


def test_a_call_does_not_renew_the_cpu(run):
    ran = run("for (let n = 1e5; ; n *= 1.2) { for (let i = 0; i < n * 5; i++); tools.a.echo() }")
    assert "CPU" in ran.failure.message


def test_a_run_ends_at_its_deadline(run):
    run("")
    calls = []
    script = "for (;;) try { tools.a.b() } catch {}"
    ran = run(script, call=lambda *call: calls.append(call) or time.sleep(0.3) or b"1", seconds=0.3)
    assert ran.failure.code == "timeout"
    assert len(calls) <= 1


@pytest.mark.parametrize(
    ("call", "said"),
    [
        ("tools.a.b()", "result is over 4 MB"),
        ("tools.a.b({text: 'x'.repeat(3e5)})", "arguments are over 256 KB"),
        ("tools.a.b({list: JSON.parse('['.repeat(99) + ']'.repeat(99))})", "nested over 64 deep"),
        ("tools.a['b'.repeat(200)]()", "at most 128 characters"),
    ],
)
def test_a_call_that_is_too_large_is_a_tool_error(run, call, said):
    huge = b" " * limits.TOOL_RESULT_BYTES + b"1"
    (message,) = run(f"try {{ {call} }} catch (e) {{ emit(`${{e}}`) }}", call=lambda *_: huge).emitted
    assert message.startswith("ToolError: ")
    assert said in message


def test_a_result_too_deep_to_read_fails_the_run(run):
    ran = run("try { tools.a.b() } catch {}", call=lambda *_: b"[" * 100_000 + b"]" * 100_000)
    assert "nested too deeply" in ran.failure.message


def test_a_call_can_fail_the_whole_run(run):
    def spent(*_):
        raise CheckFailed("rate_limited", "no calls left today", 60)

    ran = run("console.log('a'); emit(1); try { tools.a.b() } catch {}", call=spent)
    assert (ran.failure, ran.emitted, ran.logs) == (Failure("rate_limited", "no calls left today", 60), [], ["a"])


@pytest.mark.parametrize("error", [StoreUnavailable, TimeoutError, ConnectionError, EOFError])
def test_any_other_error_in_a_call_reaches_the_caller(run, error):
    def broken(*_):
        raise error

    with pytest.raises(error):
        run("try { tools.a.b() } catch {} emit('stale')", call=broken)
    assert run("emit('next')").emitted == ["next"]
