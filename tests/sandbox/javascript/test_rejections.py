"""A rejection that nothing handles fails the run, and tracking promises changes nothing else."""

import pytest


@pytest.mark.parametrize(
    "script",
    [
        "async function main()\n{ await inner() }\nasync function inner() { null.x }\nmain()",
        "async function main() { try { await 0 } catch {}\n null.x }; main(); emit(1)",
        "const main = async () => null.x\nmain()",
        "const main = async n => async m => null.x\nmain().then((inner) => { inner() })",
        "(async () => { await 0; null.x })()",
        "(async function () { null.x })().then(emit).finally(() => {})",
        "class Job { static async run() { null.x } }; Job.run()",
        "({ async ['é']({ x }) {} }).é(null)",
        "Promise.resolve().then(() => null.x)",
        "Promise.all([1].map(async () => null.x))",
        "new Promise(() => null.x)",
        "Promise.reject(new TypeError())",
        "Promise.withResolvers().reject(new TypeError())",
        "tools.a.echo().then(() => null.x)",
        "await 0; (async () => null.x)(); return",
    ],
)
def test_an_unhandled_rejection_fails_the_run(run, script):
    ran = run(script)
    assert (ran.failure.code, ran.emitted) == ("script_error", [])
    assert "TypeError" in ran.failure.message


@pytest.mark.parametrize(
    "script",
    [
        "async function f() { throw 1 }; try { await f() } catch (e) { emit(e) }",
        "async function f() { throw 1 }; async function g() { return f() }; g().catch(emit)",
        "const f = async () => { throw 1 }; emit((await Promise.allSettled([f(), f()]))[0].reason)",
        "const f = async () => { throw 1 }; Promise.all([f(), f()]).finally(() => {}).catch(emit)",
        "emit(await Promise.any([Promise.reject(0), (async () => 1)()]))",
        "emit(await Promise.race([1, Promise.reject(0)]))",
        "try { for await (const _ of [Promise.reject(1)]); } catch (e) { emit(e) }",
        "async function* each() { yield 1 }; for await (const n of each()) emit(n)",
        "emit(await { n: 1, async *a() {}, async get() { return this.n } }.get())",
        "class A { n() { return 1 } }; class B extends A { async n() { return super.n() } }; emit(await new B().n())",
        "async function f(a, b = 1) { var b; return arguments.length * b }; emit(await f(0))",
        "const f = async () => {}\n[1].forEach((n) => emit(n))",
        "const text = `async () => ${await (async () => 1)()}`; emit(+text.replace(/async \\(\\) => /, ''))",
        "class Mine extends Promise {}; try { await new Mine((_, no) => no(1)).then() } catch (e) { emit(e) }",
        "const p = (async () => {})(); emit(+(p instanceof Promise && Promise.resolve(p) === p))",
        "const async = (n) => n; emit(async(1))",
    ],
)
def test_a_script_that_handles_its_rejections_runs_as_written(run, script):
    ran = run(script)
    assert (ran.failure, ran.emitted) == (None, [1])
