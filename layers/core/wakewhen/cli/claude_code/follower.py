"""Follows the inbox and prints the open conversation's events. Whatever goes to standard output wakes the model."""

import logging
import threading
import time

import click

from wakewhen.cli.background import ensure_served, is_served, uses_local_service
from wakewhen.cli.claude_code.output import RateLimit, next_message
from wakewhen.cli.claude_code.records import Conversation, Window
from wakewhen.client import Client, Refusal, Unreachable
from wakewhen.client.connection import is_temporary
from wakewhen.client.following import FIRST_PAUSE, LONGEST_PAUSE
from wakewhen.model.limits import MINUTE, WAIT_DEFAULT
from wakewhen.model.replies import Event
from wakewhen.platforms.local.folder import data_folder
from wakewhen.rules.fence import fence

TICK_SECONDS = 0.25

log = logging.getLogger(__name__)


def follow(window: Window) -> None:
    """Keep one Follower running for whichever conversation is open, until the window closes."""
    rate_limit = RateLimit()
    while window.is_open() and (session_id := window.followed_conversation()):
        follower = Follower(Conversation(session_id), rate_limit)
        follower.start()
        while window.is_open() and window.followed_conversation() == session_id:
            follower.join(TICK_SECONDS)
            if not follower.is_alive():
                raise ValueError("The inbox is no longer being followed. Restart Claude Code.")
        follower.stopped.set()


class Follower(threading.Thread):
    """Delivers one conversation's events. It is a thread, so that a switch need not wait for its long-poll."""

    def __init__(self, conversation: Conversation, rate_limit: RateLimit) -> None:
        super().__init__(daemon=True)
        self.stopped = threading.Event()
        self._conversation = conversation
        self._rate_limit = rate_limit
        self._cursors: dict[tuple[str, str | None], int] = {}
        """A cursor for each service address and key, since those can change while Claude Code runs."""
        self._warned = False

    def run(self) -> None:
        pause = 0.0
        while not self.stopped.wait(pause):
            try:
                events = self._read()
            except (Refusal, Unreachable, ValueError) as error:
                self._report(error)
                pause = min(max(2 * pause, FIRST_PAUSE), LONGEST_PAUSE)
            else:
                self._deliver(events)
                pause = 0 if events else FIRST_PAUSE / 2

    def _read(self) -> list[Event]:
        """Read the next events. Only a conversation with watches starts a local service, or waits on a remote one."""
        has_watches, local, seconds = self._conversation.has_watches(), uses_local_service(), WAIT_DEFAULT
        if local and has_watches:
            ensure_served(data_folder())
        elif local and not is_served(data_folder()):
            return []
        elif not local and not has_watches and self._cursors:
            # On AWS a waiter costs money and concurrency.
            self._sleep_until_first_watch(MINUTE)
            seconds = 0
        with Client() as client:
            inbox = client.connection.url, client.connection.key
            # With no cursor the service reads only the end of the inbox, which is enough for a new conversation.
            after = self._cursors.get(inbox, 0 if has_watches else None)
            reply = client.inbox(after, seconds, self._conversation.id)
        self._cursors[inbox], self._warned = reply["cursor"], False
        return reply["events"]

    def _sleep_until_first_watch(self, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not self._conversation.has_watches():
            time.sleep(TICK_SECONDS)

    def _deliver(self, events: list[Event]) -> None:
        while events:
            time.sleep(self._rate_limit.seconds_to_wait())
            with self._conversation.delivery():
                given = self._conversation.given()
                events = [event for event in events if event["id"] not in given]
                if not events or self.stopped.is_set():
                    return
                text, count = next_message(events)
                self._send(text)
                self._conversation.mark_given(event["id"] for event in events[:count])
            events = events[count:]

    def _report(self, error: Refusal | Unreachable | ValueError) -> None:
        """Log an error. If it is not temporary, also tell the model once, since it is counting on being woken."""
        log.warning("%s", error)
        busy = isinstance(error, Refusal) and error.code == "limit_reached"
        temporary = busy or (isinstance(error, Refusal | Unreachable) and is_temporary(error))
        if not (temporary or self._warned or self.stopped.is_set()) and self._conversation.has_watches():
            self._warned = True
            self._send(f"wakewhen cannot wake you until this error is fixed. Tell the user.\n{fence(str(error)[:400])}")

    def _send(self, text: str) -> None:
        click.echo(text.encode())
        self._rate_limit.record_message()
