"""The command's exit codes, and how it turns an error into a message and a code."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import NoReturn

import click

from wakewhen.cli.output import note, say_json, wants_json
from wakewhen.client import Refusal, Unreachable
from wakewhen.storage.items import NewerFormat, StoreUnavailable


class Exit(IntEnum):
    OK = 0
    REFUSED = 1
    USAGE = 2
    TIMED_OUT = 3
    ENDED = 4
    UNREACHABLE = 5
    CHECK_FAILED = 6
    COMMAND_FAILED = 7
    INTERRUPTED = 130


def leave(code: Exit) -> NoReturn:
    raise click.exceptions.Exit(int(code))


@contextmanager
def reporting_errors(context: click.Context) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, click.Abort):
        leave(Exit.INTERRUPTED)
    except BrokenPipeError:
        raise
    except Refusal as refusal:
        _fail(context, refusal, Exit.UNREACHABLE if refusal.status >= 500 else Exit.REFUSED)
    except (Unreachable, StoreUnavailable) as error:
        _fail(context, Refusal("unavailable", str(error)), Exit.UNREACHABLE)
    except (ValueError, NewerFormat, OSError) as error:
        _fail(context, Refusal("invalid_request", str(error)), Exit.REFUSED)


def _fail(context: click.Context, refusal: Refusal, code: Exit) -> NoReturn:
    if wants_json(context):
        say_json(refusal.reply())
    note(f"Error: {refusal.message}")
    leave(code)
