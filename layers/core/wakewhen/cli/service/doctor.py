"""The command that tries a running service end to end, and says what to change where it fails."""

import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import click

from wakewhen.cli.endings import Exit, leave
from wakewhen.cli.options import remote
from wakewhen.cli.output import answer, cell, span
from wakewhen.cli.service.discovery import discovery_problem
from wakewhen.cli.service.keep_alive import status_lines
from wakewhen.client import Client, Refusal, Unreachable
from wakewhen.model.limits import MINUTE, REREAD_SECONDS
from wakewhen.model.replies import Started
from wakewhen.model.times import from_iso
from wakewhen.model.values import Json

LONG_WAIT = 35
"""Longer than the 29 seconds after which API Gateway ends a buffered reply."""
SLOW_SECONDS = 5
LATE_SECONDS = 45
SCHEDULE_SECONDS = 2 * MINUTE
"""On AWS, a start queues the first 70 s of checks itself. A check after this long shows that the schedule works."""
LOW_CONCURRENCY = 100

BUFFERED = (
    "The service is in buffered mode, which is meant for emulators: no event is lost, but waits end at 25 s and a "
    "stream ends with each event, so waiters make more requests. Deploy with ResponseMode=streaming for long waits."
)
PROXY = "Have any proxy or CDN in front of the service pass replies on unbuffered, and let them last 5 minutes."
RAISE_QUOTA = (
    "See the quota with `aws lambda get-account-settings`, and raise it with `aws service-quotas "
    "request-service-quota-increase --service-code lambda --quota-code L-B99A9384 --desired-value 1001`."
)


class StepFailed(Exception):
    """A step's outcome was wrong."""


class StepWarning(Exception):
    """A step works, but not as well as it can."""


class DoctorStep(NamedTuple):
    name: str
    run: Callable[[], str]
    advice: str
    vital: bool = False
    """Whether the later steps need it."""


class Doctor:
    """The steps. They share one watch, which fires at its first check and again on the timer."""

    watch: Started

    def __init__(self, client: Client, long_wait: int) -> None:
        self._client = client
        self._long_wait = long_wait
        self._quiet = long_wait + SLOW_SECONDS if long_wait else 2
        self._lines: Iterator[str] | None = None

    def steps(self) -> list[DoctorStep]:
        long = [DoctorStep("long wait", self._wait_long, f"Something cuts long replies short. {PROXY}")]
        return [
            DoctorStep(
                "reach", self._reach, "Set WAKEWHEN_URL to the stack's Url output, or run `wakewhen serve`.", True
            ),
            DoctorStep("key", self._identify, "`wakewhen org key NAME --use` issues one (add --stack on AWS).", True),
            DoctorStep("quota", self._read_quota, "On AWS, see the logs of the wait function."),
            DoctorStep(
                "start", self._start, "See `wakewhen whoami`; on AWS, the logs of the api and check functions.", True
            ),
            DoctorStep("fire", self._read_first, "On AWS, see the logs of the wait function.", True),
            DoctorStep(
                "204", lambda: self._wait_empty(0), "On AWS, deploy with ResponseMode=buffered if empty replies hang."
            ),
            DoctorStep("keep-alive", self._poll_twice, "On AWS, deploy with ResponseMode=buffered."),
            *(long if self._long_wait else []),
            DoctorStep("stream", self._open_stream, PROXY),
            DoctorStep(
                "timer", self._wait_for_timer, "On AWS, see the watch's schedule, and the dispatch and check logs."
            ),
            DoctorStep("cancel", self._cancel, PROXY),
            DoctorStep("mcp", self._call_tool, "On AWS, see the logs of the mcp function."),
            DoctorStep("oauth", self._discover, "On AWS, see the logs of the oauth function."),
        ]

    def clean_up(self) -> None:
        if hasattr(self, "watch"):
            with suppress(Refusal, Unreachable):
                self._client.stop(self.watch)

    def _reach(self) -> str:
        return f"{self._client.connection.url} runs wakewhen {self._client.health().get('version')}"

    def _identify(self) -> str:
        identity = self._client.whoami()
        self._interval = max(identity["minIntervalSeconds"], 1)
        self._monitors = any(each["tool"] == "monitor_start" and each["allowed"] for each in identity["tools"])
        return f"{identity['key']['user']} of {identity['org']['name']}"

    def _read_quota(self) -> str:
        with self._client.connection.open("GET", "/v1/inbox", query={"timeout": 0}) as response:
            _ = response.content
        if not (concurrency := response.headers.get("Wakewhen-Lambda-Concurrency")):
            return "the service is not on Lambda, so no concurrency quota applies"
        self._quiet = max(self._quiet, SCHEDULE_SECONDS)
        places = response.headers["Wakewhen-Waiter-Places"]
        found = f"{concurrency} Lambda functions may run at once, of which waiters may take {places}"
        if int(concurrency) < LOW_CONCURRENCY:
            raise StepWarning(f"Only {found}. {RAISE_QUOTA}")
        return found

    def _request(self) -> dict[str, Json]:
        """Describe a monitor, which needs no site, or else a watch on the service's own address."""
        ttl = 2 * self._interval + 10 * MINUTE
        if self._monitors:
            script = (
                f"if (Date.now() >= (state.due ?? 0)) {{ emit('doctor'); state.due = Date.now() + {self._quiet}e3 }}"
            )
            return {"script": script, "interval": self._interval, "ttl": ttl}
        return {
            "url": f"{self._client.connection.url}/healthz",
            "conditions": [{"id": "up", "type": "status", "op": "eq", "value": 200}],
            "firePolicy": "cooldown",
            "cooldownSeconds": self._quiet,
            "intervalSeconds": self._interval,
            "ttlSeconds": ttl,
        }

    def _start(self) -> str:
        self.watch = self._client.start({"name": "wakewhen doctor", **self._request()})
        self._started_at, report = time.time(), self.watch["firstCheck"]
        if not report["fired"]:
            raise StepFailed(f"The first check did not fire: {report['error'] or report}.")
        if not self.watch["url"].startswith(f"{self._client.connection.url}/"):
            raise StepWarning("Wait addresses do not begin with the address used here. If wrong, set PublicUrl.")
        return self.watch["ref"]

    def _read_first(self) -> str:
        if not self._client.wait(self.watch, timeout=SLOW_SECONDS)["events"]:
            raise StepFailed("The first check's event cannot be read.")
        return "the first check's event was read"

    def _poll(self, after: int, seconds: int) -> int:
        path, query = f"/m/{self.watch['monitor']}", {"after": after, "timeout": seconds}
        with self._client.connection.open("GET", path, query=query, keyed=False, seconds=seconds + 15) as response:
            _ = response.content
            return response.status_code

    def _wait_empty(self, seconds: int) -> str:
        # No event will have this number, however slow the earlier steps were.
        if (status := self._poll(1000, seconds)) != 204:
            raise StepFailed(f"A wait with no events gave HTTP {status}.")
        return "a wait with no events is empty"

    def _poll_twice(self) -> str:
        try:
            lines = status_lines(f"{self._client.connection.url}/m/{self.watch['monitor']}?after=1000&timeout=0")
        except OSError as error:
            raise StepWarning(f"This step needs a direct connection, with no proxy, which failed: {error}.") from None
        if wrong := [line for line in lines if line.split()[1:2] != [b"204"]]:
            raise StepFailed(f"A quiet poll on a reused connection began with {wrong[0]!r}, which breaks curl.")
        return "quiet polls leave no stray byte on their connection"

    def _wait_long(self) -> str:
        began = time.monotonic()
        self._wait_empty(self._long_wait)
        if (lasted := time.monotonic() - began) < self._long_wait - 1:
            raise StepWarning(f"A wait of {self._long_wait} s ended after {lasted:.0f} s. {BUFFERED}")
        return f"a silent wait lasted {lasted:.0f} s"

    def _open_stream(self) -> str:
        lines = self._client.stream(self.watch)
        if not (line := next(lines, "")).startswith("1 "):
            raise StepFailed(f"The stream began with {line!r}, and not with the first event.")
        self._lines = lines
        return "an event's line arrived"

    def _wait_for_timer(self) -> str:
        # After a longer wait the sweep would restore a lost schedule, and hide the fault.
        began = time.time()
        seconds = max(self._started_at + self._quiet + self._interval + LATE_SECONDS - began, SLOW_SECONDS)
        event = next(self._client.events(self.watch, after=1, timeout=seconds), None)
        if event is None or event["kind"] != "poll.triggered":
            raise StepFailed(
                f"No scheduled check fired in {span(time.time() - self._started_at)}."
                + (f" {event['data']}" if event else "")
            )
        lag = time.time() - max(from_iso(event["time"]), began)
        if lag > REREAD_SECONDS / 2:
            raise StepWarning(
                f"The event took {lag:.0f} s to wake its waiter. Unless this machine's clock is wrong, waiters are "
                "not being told of events: on AWS, see the dispatch function and the table's stream."
            )
        return "a scheduled check fired, and woke the waiter"

    def _cancel(self) -> str:
        self._client.stop(self.watch)
        if (status := self._poll(self._client.wait(self.watch, timeout=0)["cursor"], 0)) != 410:
            raise StepFailed(f"A wait on the cancelled watch gave HTTP {status}, and not 410.")
        last = ["", *self._lines][-1] if self._lines else "stopped:"
        if last.startswith("next "):
            raise StepWarning(f"The stream did not stay open. {BUFFERED}")
        if not last.startswith("stopped:"):
            raise StepFailed("The stream was cut off before the watch ended.")
        return "waiters were told that it ended"

    def _call_tool(self) -> str:
        connection, accept = self._client.connection, {"Accept": "application/json, text/event-stream"}
        with connection.open(
            "POST", "/mcp", {"jsonrpc": "2.0", "method": "notifications/initialized"}, headers=accept, seconds=30
        ) as response:
            _ = response.content

        def ask(method: str, **params: Json) -> Json:
            request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            reply = connection.call("POST", "/mcp", request, headers=accept)
            if "result" not in reply or reply["result"].get("isError"):
                raise StepFailed(f"{method} gave {reply.get('error') or reply['result']['content']}.")
            return reply["result"]

        tools, name = ask("tools/list")["tools"], "monitor_list" if self._monitors else "web_poll_list"
        ask("tools/call", name=name, arguments={})
        return f"{len(tools)} tools are listed, and {name} answered"

    def _discover(self) -> str:
        if problem := discovery_problem(self._client.connection.url):
            raise StepWarning(problem)
        return "MCP clients can find where to sign in"


@click.command()
@click.option("--quick", is_flag=True, help=f"Leave out the wait of {LONG_WAIT} seconds.")
@remote
def doctor(client: Client, quick: bool) -> None:
    """Test the service end to end, and say how to fix what fails.

    It starts a watch that needs no site, reads its event, waits in silence, opens the stream, lets the timer fire,
    cancels, and calls an MCP tool. That takes about a minute, or three on AWS.
    """
    runner, failed = Doctor(client, 0 if quick else LONG_WAIT), False
    try:
        for step in runner.steps():
            outcome, detail = _attempt(step)
            result = {"step": step.name, "outcome": outcome, "detail": detail}
            answer(result, lambda each: f"{each['outcome']:8}{each['step']:11}{cell(each['detail'])}")
            failed |= outcome == "failed"
            if outcome == "failed" and step.vital:
                break
    finally:
        runner.clean_up()
    leave(Exit.CHECK_FAILED if failed else Exit.OK)


def _attempt(step: DoctorStep) -> tuple[str, str]:
    try:
        return "ok", step.run()
    except StepWarning as warning:
        return "warning", str(warning)
    except (StepFailed, Refusal, Unreachable) as error:
        return "failed", f"{error} {step.advice}"
