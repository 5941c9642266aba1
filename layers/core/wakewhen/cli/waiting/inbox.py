"""The command that reads, or follows, the events of all of a person's watches."""

import click

from wakewhen.cli.endings import Exit, leave
from wakewhen.cli.options import remote
from wakewhen.cli.output import answer, note
from wakewhen.cli.views import event_view
from wakewhen.cli.waiting.cursors import Cursors, Position
from wakewhen.cli.waiting.handling import EventHandler, handling_options
from wakewhen.client import Client
from wakewhen.client.following import TimeLimit
from wakewhen.model.limits import LAST_SEQ
from wakewhen.model.values import digest, encode
from wakewhen.platforms.local.folder import data_folder
from wakewhen.platforms.local.profile import load_profile


@click.command()
@click.option("--after", type=click.IntRange(0, LAST_SEQ), metavar="CURSOR", help="Start after this cursor.")
@click.option("--new", is_flag=True, help="Skip existing events, unless a saved cursor says where to resume.")
@click.option("--run", metavar="ID", help="Only the events of watches with this parent run.")
@click.option("--follow", is_flag=True, help="Go on printing events as they come.")
@handling_options
@remote
def inbox(
    client: Client,
    after: int | None,
    new: bool,
    run: str | None,
    follow: bool,
    command: str | None,
    cursor: str | None,
    timeout: int | None,
) -> None:
    """Print the events of all your watches, or wait for them.

    With no flags it prints the latest 20. With --after, --new or --cursor it sleeps until there are later ones.
    --exec works as in `wait`. A remembered cursor starts at the oldest event that is kept, unless --new is given.
    """
    handler = EventHandler(command, timeout)
    name, follow = cursor or (command and "exec"), follow or command is not None
    log = TimeLimit(timeout).retry(lambda: _log_name(client, run)) if name else "inbox"
    with Cursors(name, [log]) as cursors:
        position = cursors.load().get(log) if after is None else Position(after)
        if position is None and (new or not name):
            latest = TimeLimit(timeout if follow else 0).retry(lambda: client.inbox(run=run))
            position = Position(latest["cursor"])
            for event in () if new else latest["events"]:
                answer(event, event_view)
            if not (new or follow):
                note(f"For later events, add --after {position.after}.")
                leave(Exit.OK)
            cursors.save(log, position)
        start, handled = position or Position(0)
        events, woken = client.follow_inbox(start, handler.seconds_left(), run), False
        for event in events:
            if event["id"] not in handled:
                handler.handle(event, cursors.locks)
                handled, woken = (*handled, event["id"]), True
            handled = handled if events.ready else ()
            cursors.save(log, Position(events.after, handled))
            if woken and not (follow or events.ready):
                break
    if not (name or follow):
        note(f"For later events, add --after {events.after}.")
    leave(Exit.OK if woken and not follow else Exit.TIMED_OUT)


def _log_name(client: Client, run: str | None) -> str:
    """Name the inbox by service, person and run, so that its cursor outlasts a new key or a new local port."""
    url, identity = client.connection.url, client.whoami()
    service = "local" if url == load_profile(data_folder(), "local").url else url
    return f"inbox-{digest(encode([service, identity['org']['name'], identity['key']['user'], run]))}"
