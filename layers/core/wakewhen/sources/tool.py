"""The tool source: one call of a read-only tool, whose result the conditions read."""

from contextlib import suppress
from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from wakewhen.accounts.records import Owner
from wakewhen.content.page import Page
from wakewhen.model.errors import CheckFailed, ToolError, ToolRefused
from wakewhen.model.limits import MB, TOOL_RESULT_BYTES
from wakewhen.sandbox.ports import Sandbox
from wakewhen.sources.memory import ScriptRecord
from wakewhen.sources.outcomes import Read, Unchanged
from wakewhen.sources.pacing import Pacer
from wakewhen.sources.reader import read_content
from wakewhen.sources.source import CheckContext
from wakewhen.sources.spec import ToolSource
from wakewhen.sources.tool_calls import ToolCalls, ToolGateway


class _Wrapped(msgspec.Struct, forbid_unknown_fields=True):
    """How the Python MCP SDK returns a string."""

    result: str


@dataclass(frozen=True)
class Tools:
    sandbox: Sandbox
    gateway: ToolGateway
    pacer: Pacer

    def validate(self, spec: ToolSource, owner: Owner) -> None:
        """Only a call shows whether the tool exists and is allowed, so the first check does this."""

    def get(self, spec: ToolSource, context: CheckContext) -> Read | Unchanged:
        before = context.load_script_record()
        with ToolCalls(self.gateway, context, before.tools_used, read_only=True) as calls:
            caller = calls.confirm_access()
            app, _, tool = spec.name.partition(".")
            try:
                result = calls.call(app, tool, spec.arguments)
            except ToolRefused as error:
                raise CheckFailed("tool_refused", str(error)) from None
            except ToolError as error:
                if limit := calls.rate_limit:
                    raise CheckFailed(limit.code, limit.message, limit.retry_after) from None
                raise CheckFailed("tool_error", str(error)) from None
        if len(result) > TOOL_RESULT_BYTES:
            raise CheckFailed("too_large", f"The result is over {TOOL_RESULT_BYTES // MB} MB. Ask the tool for less.")

        pace = self.pacer.pace(context, self.gateway.quotas(caller), 1)
        found = read_content(self.sandbox, _as_page(result), "", context)
        if pace.warning and isinstance(found, Read):
            found = replace(found, readings=replace(found.readings, warnings=[*found.readings.warnings, pace.warning]))
        return replace(found, record=None if before.tools_used else ScriptRecord(tools_used=(spec.name,)), pace=pace)


def _as_page(result: bytes) -> Page:
    """Turn a tool's JSON result into a page. A result that is a string is read as the JSON or text that it holds."""
    with suppress(ValueError, RecursionError):
        found = msgspec.json.decode(result, type=str | _Wrapped)
        text = found if isinstance(found, str) else found.result
        with suppress(ValueError, RecursionError):
            if text.lstrip().startswith(("{", "[")):
                return Page("", 200, "application/json", bytes(msgspec.json.decode(text, type=msgspec.Raw)))
        if isinstance(found, str):
            return Page("", 200, "text/plain; charset=utf-8", text.encode())
    return Page("", 200, "application/json", result)
