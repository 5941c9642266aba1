"""The command that waits for events, and prints them or starts a run for each."""

import click

from wakewhen.cli.endings import Exit, leave
from wakewhen.cli.files import parse_fields, read_text
from wakewhen.cli.options import remote
from wakewhen.cli.output import answer, cell, note
from wakewhen.cli.views import event_view
from wakewhen.cli.waiting.cursors import Cursors, Position
from wakewhen.cli.waiting.handling import EventHandler, handling_options
from wakewhen.client import Client, Events
from wakewhen.client.following import name_of
from wakewhen.model.limits import LAST_SEQ
from wakewhen.model.secrets import REF


@click.command()
@click.argument("watches", metavar="WATCH...", nargs=-1, required=True)
@click.option("--after", type=click.IntRange(0, LAST_SEQ), metavar="N", help="Skip the events up to this number.")
@click.option("--follow", is_flag=True, help="Go on until every watch has ended.")
@handling_options
@remote
def wait(
    client: Client,
    watches: tuple[str, ...],
    after: int | None,
    follow: bool,
    command: str | None,
    cursor: str | None,
    timeout: int | None,
) -> None:
    """Sleep until a watch has events, and print them.

    Name up to 50 watches, each by its ref, its name, its secret (mon_…) or its wait address. The last two need no key.
    With - they are read from standard input.

    \b
    --exec gives the command the event as a prompt on standard input, with the outside content fenced, and
    WAKEWHEN_EVENT_ID, WAKEWHEN_EVENT_KIND, WAKEWHEN_JOB_ID, WAKEWHEN_SEQ and WAKEWHEN_PARENT_RUN_ID in its
    environment. A cursor is saved, and moves past an event only when the command has succeeded.
    """
    handler = EventHandler(command, timeout)
    given = [found for watch in watches for found in (_piped() if watch == "-" else [watch])]
    named = [watch if REF.fullmatch(name_of(watch)) else client.ref(watch) for watch in given]
    refs = set(map(name_of, named))
    with Cursors(cursor or (command and "exec"), refs) as cursors:
        start = {ref: position.after for ref, position in cursors.load().items()} if after is None else after
        events = client.events(*named, after=start, timeout=handler.seconds_left())
        kinds = set()
        for event in events:
            handler.handle(event, cursors.locks)
            cursors.save(event["jobId"], Position(event["seq"]))
            kinds.add(event["kind"])
            if not (follow or command or events.ready):
                break
    ended = _note_endings(events)
    if follow or command:
        leave(Exit.OK if ended else Exit.TIMED_OUT)
    if kinds and not ended and not cursor and len(refs) == 1:
        note(f"For the next event, add --after {max(events.after.values())}.")
    if "poll.triggered" in kinds:
        leave(Exit.OK)
    if kinds:
        leave(Exit.ENDED if events.ended else Exit.CHECK_FAILED)
    leave(Exit.ENDED if ended else Exit.TIMED_OUT)


def until_fired(events: Events, follow: bool = False) -> Exit:
    """Print events until one is a trigger. Only triggers go to standard output, so output there means it fired."""
    fired = False
    for event in events:
        if event["kind"] == "poll.triggered":
            answer(event, event_view)
            fired = True
        else:
            note(event_view(event))
        if fired and not (follow or events.ready):
            return Exit.OK
    ended = _note_endings(events)
    return Exit.OK if fired else Exit.ENDED if ended else Exit.TIMED_OUT


def _note_endings(events: Events) -> bool:
    """Say which watches have ended, and return whether all have."""
    for ref, ending in events.ended.items():
        note(f"{ref} has ended: {cell(ending['reason'])}")
    return len(events.ended) == len(events.after)


def _piped() -> list[str]:
    """Read watches from standard input. Of a start reply only `url` is used, since other fields quote the page."""
    lines = [line.strip() for line in read_text("-").splitlines() if line.strip()]
    found = [parse_fields(line, "Standard input", True).get("url") if line[0] == "{" else line for line in lines]
    if not found or not all(isinstance(each, str) for each in found):
        raise ValueError("Standard input must have a watch, or the reply of `wakewhen start --json`, on each line.")
    return [str(each) for each in found]
