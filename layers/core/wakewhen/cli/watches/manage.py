"""The commands that list watches, and act on one after its start."""

from itertools import islice
from typing import get_args

import click

from wakewhen.cli.endings import Exit, leave
from wakewhen.cli.options import Decorator, duration, remote
from wakewhen.cli.output import answer, cell, clip, facts, note, relative, span, table
from wakewhen.cli.views import reading_cells, report_view, started_view, timing
from wakewhen.client import PAGE, Client
from wakewhen.model.enums import Kind, Status
from wakewhen.model.replies import History, WatchDetail, WatchSummary
from wakewhen.rules.fence import one_line

one_watch: Decorator = click.argument("watch", metavar="WATCH")


@click.command("list")
@click.option("--all", "everything", is_flag=True, help="Include watches that have ended.")
@click.option(
    "--status", type=click.Choice([*get_args(Status), "failing", "fired", "ended"]), help="Only those with this status."
)
@click.option("--kind", type=click.Choice(get_args(Kind)), help="Only page watches, or only monitors.")
@click.option("--user", help="Only this user's.")
@click.option("--search", default="", metavar="WORDS", help="Only those with these words in their name, note or URL.")
@click.option("--limit", type=click.IntRange(1), default=100, show_default=True, help="At most this many.")
@remote
def list_watches(
    client: Client, everything: bool, status: str | None, kind: Kind | None, user: str | None, search: str, limit: int
) -> None:
    """List the live watches, newest first."""
    watches = client.watches(
        status or ("all" if everything else "live"), kind, user, page=min(limit + 1, PAGE), words=search
    )
    found = list(islice(watches, limit + 1))
    headings = (
        "ref",
        "name",
        "status",
        "checks",
        "fired",
        "last fired",
        "next check",
        "expires",
        "problem",
        "watching",
    )
    answer(
        {"watches": found[:limit], "more": len(found) > limit},
        lambda _: table(headings, map(_row, found[:limit]), "No watches. `wakewhen start URL` starts one."),
    )
    if len(found) > limit:
        note(f"There are more than these {limit}. Raise --limit to see them.")


@click.command()
@one_watch
@remote
def show(client: Client, watch: str) -> None:
    """Show a watch's health, what it waits for and why it is quiet."""
    answer(client.get(watch), _details)


@click.command()
@one_watch
@remote
def history(client: Client, watch: str) -> None:
    """List a watch's readings, with a row for each change."""
    answer(client.history(watch), _history)


@click.command()
@click.argument("watches", metavar="WATCH...", nargs=-1, required=True)
@remote
def stop(client: Client, watches: tuple[str, ...]) -> None:
    """End watches for good."""
    for watch in watches:
        answer(client.stop(watch), lambda stopped: f"{stopped['jobId']} is {stopped['status']}.")


@click.command()
@one_watch
@remote
def check(client: Client, watch: str) -> None:
    """Check a watch now. It may fire."""
    report = client.check(watch)
    answer(report, report_view)
    leave(Exit.OK if report["ok"] else Exit.CHECK_FAILED)


@click.command()
@one_watch
@remote
def pause(client: Client, watch: str) -> None:
    """Stop checking a watch until it is resumed."""
    answer(client.pause(watch), _status_line)


@click.command()
@one_watch
@remote
def resume(client: Client, watch: str) -> None:
    """Resume checking a paused watch."""
    answer(client.resume(watch), _status_line)


@click.command()
@one_watch
@click.argument("seconds", metavar="DURATION", type=duration)
@remote
def renew(client: Client, watch: str, seconds: int) -> None:
    """Set the time that a watch has left, such as 7d."""
    answer(client.renew(watch, seconds), _status_line)


@click.command()
@one_watch
@remote
def rotate(client: Client, watch: str) -> None:
    """Replace a watch's lost or leaked secret."""
    answer(client.rotate(watch), started_view)


COMMANDS = [list_watches, show, history, stop, check, pause, resume, renew, rotate]


def _expiry(watch: WatchSummary) -> str | None:
    return relative(watch["expiresAt"]) if watch["status"] in ("active", "paused") else None


def _status_line(watch: WatchSummary) -> str:
    return f"{watch['ref']} is {watch['status']}, and expires {relative(watch['expiresAt'])}."


def _row(watch: WatchSummary) -> tuple[object, ...]:
    problems: list[str] = [watch["lastError"]["code"]] if watch["lastError"] else []
    problems += [
        *watch["warnings"],
        *(["webhook"] if watch["webhookError"] else []),
        *(["overdue"] if watch["overdue"] else []),
    ]
    return (
        watch["ref"],
        clip(watch["name"], 30),
        watch["status"],
        watch["checks"],
        watch["triggers"],
        relative(watch["lastTriggeredAt"]),
        relative(watch["nextCheckAt"]),
        _expiry(watch),
        problems or None,
        clip(watch["pageUrl"] or ", ".join(watch["toolsUsed"]) or f"(a {watch['source']})", 60),
    )


def _history(history: History) -> str:
    ids = list(dict.fromkeys(name for row in history["readings"] for name in row["values"]))
    rows = (
        (row["time"], *(clip(one_line(row["values"].get(name)), 60) for name in ids)) for row in history["readings"]
    )
    return table(("time", *map(cell, ids)), rows, "No readings yet.")


def _details(watch: WatchDetail) -> str:
    parts = [_health(watch)]
    if readings := watch.get("readings"):
        rows = ((each["id"], each["description"], *reading_cells(each)[1:]) for each in readings)
        parts.append(table(("condition", "waits for", "holds", "reads"), rows))
    if definition := watch.get("definition"):
        parts.append("Definition:\n" + "\n".join(f"  {name}: {one_line(value)}" for name, value in definition.items()))
    return "\n\n".join(parts)


def _health(watch: WatchDetail) -> str:
    error = watch["lastError"]
    return facts(
        {
            "Watch": watch["ref"],
            "Name": watch["name"],
            "Owner": watch["user"],
            "Status": watch["status"],
            "Reason": watch["reason"],
            "Quiet because": watch.get("quiet"),
            "Page": watch["pageUrl"],
            "Tools used": watch["toolsUsed"] or None,
            "Runs": timing(watch["intervalSeconds"], watch.get("definition")),
            "Checks": watch["checks"],
            "Fired": watch["triggers"],
            "Last fired": relative(watch["lastTriggeredAt"]),
            "Passed over as noise": watch["passedOver"] or None,
            "Last event": watch["lastSeq"] or None,
            "Failures in a row": watch["consecutiveFailures"] or None,
            "Error": f"{error['code']}: {error.get('message', '(only its owner sees the message)')}" if error else None,
            "Webhook error": watch["webhookError"],
            "Warnings": watch["warnings"] or None,
            "Started": relative(watch["createdAt"]),
            "Last check": relative(watch["lastCheckedAt"]),
            "Late by": span(watch["lateSeconds"]) if watch["lateSeconds"] else None,
            "Next check": relative(watch["nextCheckAt"]),
            "Expires": _expiry(watch),
        }
    )
