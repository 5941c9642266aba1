"""Opens one page in a browser, hands each of its requests to the caller, and waits until the page is at rest."""

import json
from base64 import b64decode
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.resources import files
from time import monotonic
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from websockets.exceptions import WebSocketException

from wakewhen.content.page import Page
from wakewhen.content.webpage.placeholders import LOADING
from wakewhen.model.errors import CheckFailed
from wakewhen.net.browser.cdp import Cdp, CommandFailed, Transport
from wakewhen.net.browser.engines import NO_PROXY_THERE, connection_to
from wakewhen.net.browser.ports import Answer, BrowserRequest, Purpose, Snapshot

QUIET_SECONDS = 0.05
LONGEST_PAUSE_SECONDS = 0.25
TIMER_SECONDS = 3
"""How long after its last new request a page may go on with timers and changes, as a clock or a carousel does."""
LOADING_SECONDS = 5
"""The same, for a page that is blank or says that it is loading."""
SNAPSHOT_SECONDS = 1
PARALLEL_REQUESTS = 6

_PURPOSES: dict[str, Purpose] = {"Document": "document", "Script": "script", "XHR": "data", "Fetch": "data"}
_POLICY = (
    "connect-src http: https: data: blob:; worker-src 'none'; frame-src 'none'; object-src 'none'; form-action 'none'"
)
_ADVICE = "Watch the API that the page calls, or try another browser."
_NO_DIGITS = str.maketrans("", "", "0123456789")

T = TypeVar("T")


class _State(Struct, frozen=True):
    """What page.js reports."""

    loading: bool = True
    timers: int = 0
    changes: int = 0


@cache
def _page_script() -> str:
    return files(__package__).joinpath("page.js").read_text().replace("LOADING_PATTERN", json.dumps(LOADING))


def render(browser: str, url: str, answer: Answer, deadline: float) -> Snapshot:
    try:
        with connection_to(browser, deadline) as transport:
            return _Tab(transport, answer, deadline).render(url)
    except TimeoutError:
        raise CheckFailed("timeout", f"The page's scripts did not finish in time. {_ADVICE}") from None
    except (OSError, WebSocketException, CommandFailed, ValueError, LookupError):
        message = f"The browser gave up on the page, most likely at its limit of CPU or memory. {_ADVICE}"
        raise CheckFailed("too_complex", message) from None


class _Tab:
    def __init__(self, transport: Transport, answer: Answer, deadline: float) -> None:
        self._cdp = Cdp(transport, self._on_event)
        self._answer = answer
        self._deadline = deadline
        self._threads = ThreadPoolExecutor(PARALLEL_REQUESTS)
        self._replies: list[Future[None]] = []
        self._asked: set[str] = set()
        self._waited = 0.0
        """Seconds since the last new reply. Time in which the browser was too busy to answer does not count."""
        self._frame = ""

    def render(self, url: str) -> Snapshot:
        try:
            self._open(url)
            state = self._wait_for_rest()
            return Snapshot(self._evaluate("html", str), state.loading)
        finally:
            self._threads.shutdown(wait=False, cancel_futures=True)

    def _open(self, url: str) -> None:
        cdp, deadline = self._cdp, self._deadline
        offline = {"proxyServer": NO_PROXY_THERE, "proxyBypassList": "<-loopback>"}
        profile = cdp.call("Target.createBrowserContext", deadline, disposeOnDetach=True, **offline)
        target = cdp.call("Target.createTarget", deadline, url="about:blank", **profile)["targetId"]
        cdp.session = cdp.call("Target.attachToTarget", deadline, targetId=target, flatten=True)["sessionId"]
        self._frame = target
        cdp.send("Page.enable")
        cdp.call("Page.addScriptToEvaluateOnNewDocument", deadline, source=_page_script())
        cdp.call("Fetch.enable", deadline)
        cdp.send("Page.navigate", url=url)

    def _wait_for_rest(self) -> _State:
        """A page is at rest once it has had all its replies, and has not changed between two looks."""
        before = None
        while True:
            pause = min(max(self._waited / 4, QUIET_SECONDS), LONGEST_PAUSE_SECONDS)
            self._cdp.listen(monotonic() + pause)
            self._waited += pause
            out_of_time = monotonic() > self._deadline - SNAPSHOT_SECONDS
            if self._is_waiting() and not out_of_time:
                before = None
                continue
            state = _State()
            # The page cannot be asked while it goes from one document to the next.
            with suppress(CommandFailed, msgspec.ValidationError):
                state = self._evaluate("state", _State)
            at_rest = state == before and not state.loading and not state.timers
            gave_up = self._waited > (LOADING_SECONDS if state.loading else TIMER_SECONDS)
            if out_of_time or ((at_rest or gave_up) and not self._is_waiting()):
                return state
            before = state

    def _is_waiting(self) -> bool:
        """Whether a reply has been under way since this was last asked."""
        replies, self._replies = self._replies, []
        for reply in replies:
            if reply.done():
                reply.result()
            else:
                self._replies.append(reply)
        return bool(replies)

    def _evaluate(self, function: str, kind: type[T]) -> T:
        expression = f"__wakewhen.{function}()"
        reply = self._cdp.call("Runtime.evaluate", self._deadline, expression=expression, returnByValue=True)
        return msgspec.convert(reply["result"].get("value"), kind)

    def _on_event(self, name: str, event: dict[str, Any]) -> None:
        if name == "Inspector.targetCrashed":
            raise ConnectionResetError
        if name != "Fetch.requestPaused":
            return
        number, sent, kind = event["requestId"], event["request"], event["resourceType"]
        headers = {name.lower(): value for name, value in sent["headers"].items()}
        if kind == "Stylesheet":
            # A page may wait for a style sheet, but what it says is not read.
            self._reply(number, Page("", 200, "text/css", headers=_permitting(headers)))
        elif sent["method"] == "OPTIONS":
            # The request that this preflight announces is judged when it comes, and its reply must still allow it.
            self._reply(number, Page("", 204, headers=_permitting(headers)))
        elif kind not in _PURPOSES or (kind == "Document" and event["frameId"] != self._frame):
            self._reply(number, None)
        else:
            request = BrowserRequest(_PURPOSES[kind], sent["method"], sent["url"], headers, _body(sent))
            self._replies.append(self._threads.submit(self._serve, number, request))

    def _serve(self, number: str, request: BrowserRequest) -> None:
        self._reply(number, self._answer(request))
        # A page that polls asks for the same thing for ever, perhaps with the time in its query.
        if (address := request.url.translate(_NO_DIGITS)) not in self._asked:
            self._asked.add(address)
            self._waited = 0

    def _reply(self, number: str, page: Page | None) -> None:
        if page is None:
            self._cdp.send("Fetch.failRequest", requestId=number, errorReason="Aborted")
            return
        headers = [*page.headers, ("Content-Type", page.content_type), ("Content-Security-Policy", _POLICY)]
        self._cdp.send(
            "Fetch.fulfillRequest",
            requestId=number,
            responseCode=page.status,
            responsePhrase="Status",
            responseHeaders=[{"name": name, "value": value} for name, value in headers if value],
            body=page.body,
        )


def _permitting(asked: dict[str, str]) -> tuple[tuple[str, str], ...]:
    return (
        ("Access-Control-Allow-Origin", asked.get("origin", "*")),
        ("Access-Control-Allow-Credentials", "true"),
        ("Access-Control-Allow-Headers", asked.get("access-control-request-headers", "")),
        ("Access-Control-Allow-Methods", asked.get("access-control-request-method", "")),
    )


def _body(sent: dict[str, Any]) -> bytes | None:
    if "postData" in sent:
        return str(sent["postData"]).encode()
    return b"".join(b64decode(part.get("bytes", "")) for part in sent.get("postDataEntries", ())) or None
