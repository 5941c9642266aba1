"""What the use cases need from outside. Adapters store, signal and carry; they decide nothing.

Every synchronous method may be called from many threads at once.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol, TypeAlias

from wakewhen.model.access import AppTool
from wakewhen.model.errors import FailureCode
from wakewhen.model.items import Address, Change, Item
from wakewhen.model.pages import Fetch, Page, Secret
from wakewhen.model.readings import Outcome, Readings, Run
from wakewhen.model.replies import CheckReport, PushedEvent
from wakewhen.model.values import Json
from wakewhen.model.watch import Definition, PageSpec, ScriptSpec, Timetable

Clock: TypeAlias = Callable[[], float]


class Store(Protocol):
    """Items by address. Reads are strongly consistent, except `due`. Any call may raise StoreUnavailable."""

    def get(self, address: Address) -> Item | None: ...

    def get_many(self, addresses: Sequence[Address]) -> list[Item | None]:
        """In the order asked, however many."""

    def query(self, partition: str, prefix: str = "", after: str = "", limit: int | None = None) -> list[Item]:
        """The items whose name starts with `prefix` and sorts after `after`, by name. Fewer than `limit` means all."""

    def due(self, lane: str, until: float, limit: int | None = None) -> list[Address]:
        """What is due in a lane no later than `until`, earliest first. The index may lag behind writes."""

    def count(self, address: Address) -> int:
        """A counter's value. Counters are read by nothing else."""

    def write(self, *changes: Change, sync: bool = True) -> None:
        """All or nothing, at most one change an address; raises Conflict. Without `sync`, a power cut may undo it."""

    def retire(self, partition: str, ttl: int) -> None:
        """Give every item of a partition a TTL no later than this one. Stamps stay as they are."""


class Timer(Protocol):
    """Calls the check use case with a watch's ref and a slot's time: at least once, up to a minute late."""

    def set(self, ref: str, timetable: Timetable, due: float) -> None:
        """Tick the slot at `due`, at once if that is past, and those still to come after it. Repeating it is safe."""

    def clear(self, ref: str) -> None: ...


class Listener(Protocol):
    async def rung(self, seconds: float) -> None:
        """Return once the bell has rung since this last returned (or since listening began), or after `seconds`."""


class Bell(Protocol):
    """Only shortens a wait: a ring may be lost or spurious."""

    def listen(self, refs: Sequence[str], seconds: float, most: int) -> AbstractContextManager[Listener]:
        """Register a waiter for up to `seconds`. Refuses with `limit_reached` if a watch has `most` already."""

    def ring(self, ref: str) -> None: ...


class Bus(Protocol):
    def publish(self, events: Sequence[PushedEvent]) -> None:
        """Raises unless every event was accepted."""


class WebhookQueue(Protocol):
    def add(self, ref: str, seqs: Sequence[int]) -> None:
        """Durably arrange for the deliver use case to be called for each event, again as often as it asks."""


class Vault(Protocol):
    def seal(self, plain: bytes, context: Mapping[str, str]) -> bytes:
        """Encrypt up to 400 KB, such that it opens only under the same context."""

    def open(self, sealed: bytes, context: Mapping[str, str]) -> bytes:
        """Raises CheckFailed (`credential_unavailable`) if it cannot."""


class Meter(Protocol):
    """Logs and metrics."""

    def checked(
        self, ref: str, seconds: float, lateness: float, triggers: int, failure: FailureCode | None
    ) -> None: ...

    def pushed(self, lag: float) -> None: ...


class Web(Protocol):
    """Every request keeps the address rule."""

    def admit(self, url: str) -> None:
        """Raises CheckFailed (`url_forbidden`) if the host is forbidden now. One that does not resolve passes."""

    def fetch(self, request: Fetch) -> Page:
        """Raises CheckFailed, with any code but `http_status`: an error status is a Page.

        The status is 304 only in answer to the request's validators. The secret is blanked in all that comes back.
        """

    def post(self, url: str, secret: str, event_id: str, body: bytes, now: float) -> None:
        """One signed webhook delivery. Raises CheckFailed unless the receiver answers 2xx."""


class AppSession(Protocol):
    """Raises CheckFailed on any failure, an error result included; its code is `rate_limited` for a rate limit."""

    def tools(self) -> list[AppTool]: ...

    def call(self, tool: str, arguments: Mapping[str, Json]) -> bytes:
        """The JSON of what the script receives, with the secret blanked."""


class Apps(Protocol):
    def connect(self, url: str, secret: Secret | None, seconds: float) -> AbstractContextManager[AppSession]:
        """A session with a remote MCP server that ends within `seconds`, under the address rule."""


LoadBaseline: TypeAlias = Callable[[int], bytes]
"""The stored baseline body of the condition at this index; empty if there is none."""

CallTool: TypeAlias = Callable[[str, str, dict[str, Json]], bytes]
"""From an app, a tool and arguments to the result's JSON. ToolError reaches the script; CheckFailed fails the run."""


class Sandbox(Protocol):
    """The only place where untrusted bytes are parsed and untrusted code runs."""

    def vet(self, spec: PageSpec | ScriptSpec) -> None:
        """Raises a Refusal that names the selector, path, regex or script that does not compile."""

    def read(self, page: Page, spec: PageSpec, marks: Sequence[str | None], load: LoadBaseline) -> Readings:
        """`marks` has each change condition's baseline mark, None until it has one. Raises CheckFailed."""

    def extract(self, page: Page, selector: str | None) -> bytes:
        """The JSON that `tools.web.get` returns for a page. Raises CheckFailed, or a Refusal for a bad selector."""

    def run(self, script: str, state: bytes, emits: int, call: CallTool, seconds: float) -> Run:
        """Run a script that may emit `emits` events. A failure comes back in the Run, with the logs so far."""


class Examiner(Protocol):
    """The checks that a request asks for. On AWS they run in the `check` function, away from keys and policies."""

    def trial(self, definition: Definition, preview: bool) -> Outcome:
        """Vet a watch that is not stored, and look once. Raises a Refusal if it could not be started."""

    def check_now(self, ref: str) -> CheckReport: ...
