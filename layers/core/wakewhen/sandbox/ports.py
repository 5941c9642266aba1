"""What use cases ask of the sandbox. Importing this loads no parser and no JavaScript engine."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeAlias

from msgspec import Struct

from wakewhen.conditions.readings import LoadBaseline, Readings
from wakewhen.conditions.spec import ConditionSet
from wakewhen.content.page import Page
from wakewhen.model.errors import Failure
from wakewhen.model.values import Json


class ScriptRun(Struct, frozen=True, omit_defaults=True):
    """One run of a script. With a failure, it has emitted nothing and leaves the state as it was."""

    emitted: list[Json] = []
    state: bytes | None = None
    """The script's state as JSON, if the run changed it."""
    stop: str | None = None
    logs: list[str] = []
    failure: Failure | None = None


CallTool: TypeAlias = Callable[[str, str, dict[str, Json]], bytes]
"""From an app, a tool and arguments to the result's JSON. ToolError reaches the script; CheckFailed fails the run."""


class Sandbox(Protocol):
    """The only place where untrusted bytes are parsed and untrusted code runs."""

    def validate(self, spec: ConditionSet | str) -> None:
        """Compile conditions or a script. Raises a Refusal that names the field that does not compile."""

    def read(self, page: Page, spec: ConditionSet, marks: Sequence[str | None], load: LoadBaseline) -> Readings:
        """`marks` has each change condition's baseline mark, None until it has one. Raises CheckFailed."""

    def extract(self, page: Page, selector: str | None) -> bytes:
        """The JSON that `tools.web.get` returns for a page. Raises CheckFailed, or a Refusal for a bad selector."""

    def run(self, script: str, state: bytes, emits: int, call: CallTool, seconds: float) -> ScriptRun:
        """Run a script that may emit `emits` events. A failure comes back in the result, with the logs so far."""
