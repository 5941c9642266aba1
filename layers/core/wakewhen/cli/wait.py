"""The command that waits for events, and prints them or starts a run for each."""

import os
import subprocess

import click

from wakewhen.cli.cursors import Cursors
from wakewhen.cli.endings import Exit, leave
from wakewhen.cli.files import parse_fields, read_text
from wakewhen.cli.options import Decorator, duration, remote
from wakewhen.cli.output import answer, cell, note
from wakewhen.cli.views import event_view
from wakewhen.client import Client, Events
from wakewhen.client.following import place_of, ref_of
from wakewhen.model.limits import LAST_SEQ
from wakewhen.model.replies import Event
from wakewhen.rules.fence import prompt

timeout_option: Decorator = click.option("--timeout", type=duration, help="Give up waiting after this long.")


@click.command()
@click.argument("watches", metavar="SECRET...", nargs=-1, required=True)
@click.option("--after", type=click.IntRange(0, LAST_SEQ), metavar="N", help="Skip the events up to this number.")
@click.option("--follow", is_flag=True, help="Go on until every watch has ended.")
@click.option("--exec", "command", metavar="COMMAND", help="Follow, and run this shell command for each event.")
@click.option("--cursor", metavar="NAME", help="Go on from where the last wait with this name got to.")
@timeout_option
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

    Name up to 50 watches, each by its secret (mon_…) or its wait address. With - they are read from standard input.

    \b
    --exec gives the command the event as a prompt on standard input, with the outside content fenced, and
    WAKEWHEN_EVENT_ID, WAKEWHEN_EVENT_KIND, WAKEWHEN_JOB_ID, WAKEWHEN_SEQ and WAKEWHEN_PARENT_RUN_ID in its
    environment. Its place is remembered, and moves on only when the command has succeeded.
    """
    if command is not None and not command.strip():
        raise click.UsageError("--exec needs a command.")
    named = [found for watch in watches for found in (_piped() if watch == "-" else [watch])]
    refs = {ref_of(place_of(watch)[1]) for watch in named}
    with Cursors(cursor or (command and "exec"), refs) as cursors:
        events = client.events(*named, after=cursors.load() if after is None else after, timeout=timeout)
        kinds = set()
        for event in events:
            if command:
                _run(command, event)
            else:
                answer(event, event_view)
            cursors.save(event["jobId"], event["seq"])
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
    leave(Exit.CHECK_FAILED if kinds and not events.ended else Exit.ENDED if kinds or ended else Exit.TIMED_OUT)


def until_fired(events: Events, follow: bool = False) -> Exit:
    """Print triggers. Other events are only remarked on, so that standard output means that it fired."""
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
    """Whether all of the watches have ended."""
    for ref, ending in events.ended.items():
        note(f"{ref} has ended: {cell(ending['reason'])}")
    return len(events.ended) == len(events.after)


def _piped() -> list[str]:
    """Only a start reply's own fields count, since the readings in it come from the page."""
    lines = [line.strip() for line in read_text("-").splitlines() if line.strip()]
    found = [parse_fields(line, "Standard input", True).get("url") if line[0] == "{" else line for line in lines]
    if not found or not all(isinstance(each, str) for each in found):
        raise ValueError("Standard input must have a secret, or the reply of `wakewhen start --json`, on each line.")
    return [str(each) for each in found]


def _run(command: str, event: Event) -> None:
    ids = {
        "WAKEWHEN_EVENT_ID": event["id"],
        "WAKEWHEN_EVENT_KIND": event["kind"],
        "WAKEWHEN_JOB_ID": event["jobId"],
        "WAKEWHEN_SEQ": str(event["seq"]),
        "WAKEWHEN_PARENT_RUN_ID": event["run"]["parentRunId"] or "",
    }
    run = subprocess.run(command, shell=True, input=f"{prompt(event)}\n".encode(), env=os.environ | ids, check=False)
    if run.returncode:
        note(f"The command exited with {run.returncode} for {event['id']}. The next wait will start with that event.")
        leave(Exit.COMMAND_FAILED)
