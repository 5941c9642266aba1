"""The options that many commands share."""

import functools
import re
from collections.abc import Callable
from typing import Any, TypeAlias

import click

from wakewhen.cli.output import JSON_WANTED, UNITS
from wakewhen.client import Client

Callback: TypeAlias = Callable[..., None]
Decorator: TypeAlias = Callable[[Callback], Callback]


class ListByDefault(click.Group):
    """A group that runs `list` when no subcommand is given."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        bare = not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names)
        return super().parse_args(ctx, ["list", *args] if bare else args)


def duration(text: str) -> int:
    """Parse a duration into seconds. It serves as a parameter's type, so click reports the ValueError."""
    if not re.fullmatch(r"[0-9]{1,12}|([0-9]{1,12} ?[smhd] ?)+", text):
        raise ValueError(f"{text!r} is not a duration. Write one such as 45s, 5m, 1h30m or 7d.")
    return sum(int(count) * UNITS[unit or "s"] for count, unit in re.findall(r"([0-9]+) ?([smhd]?)", text))


def together(*decorators: Decorator) -> Decorator:
    """Combine several decorators into one."""
    return lambda callback: functools.reduce(lambda inner, outer: outer(inner), reversed(decorators), callback)


json_option: Decorator = click.option(
    "--json",
    is_flag=True,
    expose_value=False,
    is_eager=True,
    callback=lambda context, _, wanted: context.meta.update({JSON_WANTED: wanted}),
    help="Print JSON, one value on each line.",
)
service_option: Decorator = click.option(
    "--service", metavar="URL", help="The service's address, in place of WAKEWHEN_URL or the saved one."
)


def remote(callback: Callback) -> Callback:
    """Give a command --service and --json, and pass it a Client as its first argument."""

    @service_option
    @json_option
    @functools.wraps(callback)
    def connected(service: str | None, **arguments: Any) -> None:
        with Client(service) as client:
            callback(client, **arguments)

    return connected
