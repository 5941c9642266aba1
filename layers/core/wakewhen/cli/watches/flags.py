"""The flags that describe a watch, in the groups that commands share."""

from typing import get_args

import click

from wakewhen.cli.options import duration, together
from wakewhen.cli.watches.conditions import condition_options
from wakewhen.conditions.spec import ContentKind, FirePolicy

source_options = together(
    click.argument("target", metavar="[URL|FILE]", required=False),
    click.option("-f", "--file", metavar="FILE", help="A request in JSON or YAML; - is standard input."),
    click.option("--header", multiple=True, metavar="'NAME: VALUE'", help="A request header, without secrets."),
    click.option("--render/--no-render", default=None, help="Always or never run the page's JavaScript."),
    click.option("--graphql", metavar="QUERY|@FILE", help="Post this GraphQL query to the URL."),
    click.option("--variables", metavar="JSON", help="The query's variables."),
    click.option("--tool", metavar="APP.TOOL", help="Read a tool's result, in place of a URL."),
    click.option("--arguments", metavar="JSON", help="The tool's arguments."),
    click.option("--script", metavar="FILE", help="A monitor's JavaScript, in place of a URL; - is standard input."),
    click.option("--state", metavar="JSON", help="The monitor's first state."),
)
firing_options = together(
    condition_options,
    click.option("--all", "mode", flag_value="all", default=None, help="Every condition must hold, not just one."),
    click.option("--ignore", multiple=True, metavar="CSS", help="Leave these elements out."),
    click.option("--ignore-path", multiple=True, metavar="PATH", help="Leave these JSON values out."),
    click.option("--ignore-regex", multiple=True, metavar="REGEX", help="Leave this text out."),
    click.option("--report", multiple=True, metavar="NAME=WHERE", help="Add this path or selector's value to events."),
    click.option("--confirm", type=int, metavar="N", help="Fire only after it has held for N checks in a row."),
    click.option(
        "--policy",
        type=click.Choice(get_args(FirePolicy)),
        help="When to fire: once by default, every_change for a channel.",
    ),
    click.option("--cooldown", type=duration, help="Fire while it holds, at most this often."),
    click.option(
        "--content-kind", type=click.Choice(get_args(ContentKind)), help="Parse the reply as this kind of content."
    ),
)
lifetime_options = together(
    click.option("--for", "--ttl", "ttl", type=duration, help="How long to keep watching, such as 2h or 7d."),
    click.option("--note", help="What to do when woken. It comes back with each event."),
)
request_options = together(
    source_options,
    firing_options,
    click.option("--every", "--interval", "interval", type=duration, help="The time between checks, such as 5m."),
    click.option("--cron", metavar="EXPRESSION", help="Check at these times, in place of --every."),
    click.option("--time-zone", metavar="ZONE", help="The zone for --cron, such as Europe/Berlin. The default is UTC."),
    lifetime_options,
    click.option("--name", help="The watch's name in lists, events and commands."),
)
delivery_options = together(
    click.option("--notify", multiple=True, metavar="NAME", help="Also tell this chat destination."),
    click.option("--webhook", metavar="URL", help="Also post each event here."),
    click.option("--parent-run", metavar="ID", help="The agent run that events should name as their parent."),
    click.option("--idempotency-key", metavar="KEY", help="Repeating this start within a day gives the same watch."),
)
service_request_options = together(
    click.option("--credential", metavar="NAME", help="A stored credential to send, by its name or URN."),
    delivery_options,
)
