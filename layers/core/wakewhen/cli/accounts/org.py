"""The operator's commands, which need no key since they work directly on the store."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from wakewhen.cli.accounts.access import issued_view
from wakewhen.cli.accounts.login import remember
from wakewhen.cli.options import Decorator, json_option, together
from wakewhen.cli.output import answer, facts, note
from wakewhen.cli.service.serve import local_store, read_settings
from wakewhen.client.connection import service_url
from wakewhen.model.replies import IssuedKey
from wakewhen.platforms.local.folder import data_folder
from wakewhen.platforms.local.profile import Profile, load_profile

if TYPE_CHECKING:
    from wakewhen.accounts.organisations import Organisations

operator_options = together(
    click.argument("name"),
    click.option("--stack", help="Work on this deployed stack, with your AWS credentials."),
    json_option,
)
key_options = together(
    click.option("--admin", default="admin", show_default=True, metavar="USER", help="The admin's user name."),
    click.option("--use/--no-use", default=None, help="Save the key for later commands. The default with --stack."),
)


def _quota(name: str, text: str) -> Decorator:
    return click.option(name, metavar="N|default", help=text)


@contextmanager
def _opened(stack: str | None) -> Iterator[tuple["Organisations", str | None]]:
    """Yield the organisations, and the stack's address, or None for the local service."""
    from wakewhen.accounts.organisations import Organisations

    if stack is not None:
        from wakewhen.platforms.aws.stack import open_stack

        store, url = open_stack(stack)
        yield Organisations(store, time.time, read_settings()), service_url(url)
    else:
        with local_store() as local:
            yield Organisations(local, time.time, read_settings()), None


def _show_and_save(issued: IssuedKey, url: str | None, use: bool | None) -> None:
    answer(issued, issued_view)
    if url and use is not False:
        remember("remote", Profile(url, issued["key"]))
        note(f"Commands now go to {url} with this key. `wakewhen doctor` tries the service out.")
    elif use:
        folder = data_folder()
        remember("local", load_profile(folder, "local")._replace(key=issued["key"]))
        note("Commands now use this key for the local service.")


@click.group()
def org() -> None:
    """Make organisations and set their quotas, as the operator.

    These commands work on the local data folder, even while it is being served, or with --stack on AWS.
    """


@org.command()
@operator_options
@key_options
def create(name: str, stack: str | None, admin: str, use: bool | None) -> None:
    """Make an organisation, and print its first admin key."""
    with _opened(stack) as (organisations, url):
        _show_and_save(organisations.create(name, admin), url, use)


@org.command()
@operator_options
@key_options
def key(name: str, stack: str | None, admin: str, use: bool | None) -> None:
    """Issue a new admin key, for when the others are lost."""
    with _opened(stack) as (organisations, url):
        _show_and_save(organisations.issue_admin_key(name, admin), url, use)


@org.command("set")
@operator_options
@_quota("--max-watches", "Live page watches in the organisation.")
@_quota("--max-monitors", "Live monitors for each person.")
@_quota("--max-daily-tool-calls", "Tool calls for each person in a day.")
def set_quotas(name: str, stack: str | None, **quotas: Any) -> None:
    """Change an organisation's quotas. The value `default` restores the service's setting."""
    given = {field: text for field, text in quotas.items() if text is not None}
    if not given or not all(text == "default" or (text.isdecimal() and len(text) < 10) for text in given.values()):
        raise click.UsageError("Give at least one quota, each as a whole number or the word default.")
    with _opened(stack) as (organisations, _):
        now = organisations.update(name, {field: None if n == "default" else int(n) for field, n in given.items()})
    own = {
        "maxWatches": now.max_watches,
        "maxMonitors": now.max_monitors,
        "maxDailyToolCalls": now.max_daily_tool_calls,
    }
    shown = {field: "default" if quota is None else quota for field, quota in own.items()}
    answer({"name": name, "quotas": own}, lambda _: facts({"Organisation": name, **shown}))
