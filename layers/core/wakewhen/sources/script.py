"""The script source: one run of a monitor's script, which emits its events itself."""

from dataclasses import dataclass

from wakewhen.accounts.records import Owner
from wakewhen.model import limits
from wakewhen.model.times import Clock
from wakewhen.sandbox.ports import Sandbox
from wakewhen.sources.memory import ScriptRecord
from wakewhen.sources.outcomes import Ran
from wakewhen.sources.pacing import Pacer
from wakewhen.sources.source import CheckContext
from wakewhen.sources.spec import ScriptSource
from wakewhen.sources.tool_calls import ToolCalls, ToolGateway


@dataclass(frozen=True)
class Scripts:
    sandbox: Sandbox
    gateway: ToolGateway
    pacer: Pacer
    clock: Clock

    def validate(self, spec: ScriptSource, owner: Owner) -> None:
        self.sandbox.validate(spec.script)

    def get(self, spec: ScriptSource, context: CheckContext) -> Ran:
        before = context.load_script_record()
        emits = max(limits.EMITS_PER_HOUR - len(context.emits.times(self.clock())), 0)
        with ToolCalls(self.gateway, context, before.tools_used) as calls:
            caller = calls.confirm_access()
            run = self.sandbox.run(spec.script, before.state or spec.first_state, emits, calls.call, context.seconds)

        failure = run.failure
        if failure and failure.code == "script_error" and calls.rate_limit:
            failure = calls.rate_limit
        record = ScriptRecord(run.state or before.state, tuple(calls.used))
        pace = self.pacer.pace(context, self.gateway.quotas(caller), calls.count)
        return Ran(
            emitted=run.emitted,
            record=None if record == before else record,
            stop=run.stop,
            logs=run.logs,
            failure=failure,
            rate_limit=calls.rate_limit,
            warnings=[pace.warning] if pace.warning else [],
            samples=calls.samples,
            pace=pace,
        )
