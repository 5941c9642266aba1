"""Asks before a change that would end watches or drop a setting."""

import click

from wakewhen.cli.options import Decorator, together
from wakewhen.cli.output import answer, cell, columns, note
from wakewhen.model.replies import Impact

confirm_options: Decorator = together(
    click.option("--yes", "-y", is_flag=True, help="Do not ask, even if this cancels watches."),
    click.option("--dry-run", is_flag=True, help="Only show which watches this would cancel."),
)


def confirmed(impact: Impact, yes: bool, dry_run: bool) -> bool:
    """Return whether to make the change. Raises if the person says no, or cannot be asked."""
    if dry_run:
        answer(impact, _view)
    elif (impact["ends"] or impact["losses"]) and not yes:
        note(_view(impact))
        if not asks("Go ahead?"):
            raise ValueError("Nothing was changed. Pass --yes to go ahead without being asked.")
    return not dry_run


def asks(question: str) -> bool:
    """Ask a question on standard error. The end of standard input counts as no."""
    try:
        return click.confirm(question, err=True)
    except click.Abort:
        note("")
        return False


def _view(impact: Impact) -> str:
    ends = columns(impact["ends"], ref="ref", user="user", name="name", why="why")
    ending = f"This cancels these watches for good:\n{ends}" if ends else "This cancels no watch."
    return "\n".join([*map(cell, impact["losses"] + impact["warnings"]), ending])
