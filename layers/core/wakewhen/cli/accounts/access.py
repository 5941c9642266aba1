"""The commands for keys, grants, policies and the audit log."""

from itertools import islice
from typing import get_args

import click

from wakewhen.cli.accounts.confirming import confirm_options, confirmed
from wakewhen.cli.options import Decorator, ListByDefault, remote
from wakewhen.cli.output import answer, columns, facts, note, table
from wakewhen.client import PAGE, Client, Layer
from wakewhen.model.enums import Role
from wakewhen.model.replies import GrantList, Identity, IssuedKey, Policy
from wakewhen.platforms.local.folder import data_folder
from wakewhen.platforms.local.profile import Profile, load_profile, save_profile

layer_argument: Decorator = click.argument("layer", metavar="org|user/NAME|app/NAME")


@click.command()
@remote
def whoami(client: Client) -> None:
    """Show what this key may do, and why."""
    answer(client.whoami(), lambda identity: _identity_view(client.connection.url, identity))


def _identity_view(url: str, identity: Identity) -> str:
    key, org = identity["key"], identity["org"]
    summary = {
        "Service": url,
        "Organisation": org["name"],
        "User": f"{key['user']} ({key['role']})",
        "Key": key["id"],
        "Client app": key["app"],
        "Declared tools": key["tools"],
        **{f"Policy of the {layer}": allow for layer, allow in identity["policies"].items()},
        "Monitors may write": org["allowMonitorWrites"],
        "Page watches": f"{org['quotas']['maxWatches']} in the organisation",
        "Monitors": f"{org['quotas']['maxMonitors']} for each person",
        "Tool calls": f"{org['quotas']['maxDailyToolCalls']} a day for each person",
        "Shortest interval": f"{max(identity['minIntervalSeconds'], 1)}s",
    }
    return f"{facts(summary)}\n\n{columns(identity['tools'], tool='tool', allowed='allowed', why='why')}"


@click.group(cls=ListByDefault)
def keys() -> None:
    """Issue, list, rotate and delete keys."""


def issued_view(key: IssuedKey) -> str:
    return facts({"Id": key["id"], "User": f"{key['user']} ({key['role']})", "Key": f"{key['key']} (shown only now)"})


@keys.command("create")
@click.argument("user")
@click.option("--role", type=click.Choice(get_args(Role)), default="member", show_default=True)
@click.option("--app", help="The client app that will hold it, whose policy then applies.")
@click.option("--allow", multiple=True, metavar="ACTION", help="Limit it to these actions, such as tool.web_poll.")
@click.option("--tool", multiple=True, metavar="TOOL", help="Limit it to these MCP tools, such as web_poll_start.")
@remote
def create_key(
    client: Client, user: str, role: Role, app: str | None, allow: tuple[str, ...], tool: tuple[str, ...]
) -> None:
    """Issue a key for a user."""
    answer(client.create_key(user, role, app, allow or None, tool or None), issued_view)


@keys.command("list")
@remote
def list_keys(client: Client) -> None:
    """List the organisation's keys."""
    fields = {name: name for name in ("id", "user", "role", "app", "allow", "tools")}
    answer(client.keys(), lambda reply: columns(reply["keys"], **fields, created="createdAt"))


@keys.command("rotate")
@click.argument("key_id", metavar="ID")
@remote
def rotate_key(client: Client, key_id: str) -> None:
    """Give a key a new secret, and keep its watches."""
    own = client.whoami()["key"]["id"] == key_id
    issued = client.rotate_key(key_id)
    answer(issued, issued_view)
    used = Profile(client.connection.url, client.connection.key)
    for which in ("remote", "local"):
        if own and load_profile(data_folder(), which) == used:
            save_profile(data_folder(), which, used._replace(key=issued["key"]))
            note("This was the saved key, so the new one is saved in its place.")


@keys.command("delete")
@click.argument("key_id", metavar="ID")
@confirm_options
@remote
def delete_key(client: Client, key_id: str, yes: bool, dry_run: bool) -> None:
    """Delete a key, and cancel its watches."""
    if confirmed(client.delete_key_dry_run(key_id), yes, dry_run):
        answer(client.delete_key(key_id), lambda reply: f"The key {reply['deleted']} is deleted, with its watches.")


@click.group(cls=ListByDefault)
def grants() -> None:
    """List and revoke the clients that signed in by OAuth."""


@grants.command("list")
@remote
def list_grants(client: Client) -> None:
    """List your grants, or as an admin, everyone's."""
    answer(client.grants(), _grants_view)


def _grants_view(found: GrantList) -> str:
    rows = ((key["id"], key["user"], key["app"], key["client"]["name"], key["createdAt"]) for key in found["grants"])
    return table(("id", "user", "app", "calls itself", "created"), rows, "No client has signed in by OAuth.")


@grants.command("delete")
@click.argument("grant_id", metavar="ID")
@confirm_options
@remote
def delete_grant(client: Client, grant_id: str, yes: bool, dry_run: bool) -> None:
    """Revoke a grant, and cancel its watches."""
    if confirmed(client.delete_grant_dry_run(grant_id), yes, dry_run):
        answer(client.delete_grant(grant_id), lambda reply: f"{reply['deleted']} is revoked, with its watches.")


@click.group(cls=ListByDefault)
def policies() -> None:
    """Say what the organisation, a user or a client app may do."""


def _layer(text: str) -> tuple[Layer, str | None]:
    match text.split("/"):
        case ["org"]:
            return "org", None
        case ["user", name]:
            return "user", name
        case ["app", name]:
            return "app", name
    raise click.UsageError("Say whose policy it is: org, user/NAME or app/NAME.")


def _policies_view(found: list[Policy]) -> str:
    return columns(found, "No policies, so every action is allowed.", layer="layer", name="name", allows="allow")


@policies.command("list")
@remote
def list_policies(client: Client) -> None:
    """List the allow-lists."""
    answer(client.policies(), lambda reply: _policies_view(reply["policies"]))


@policies.command("set")
@layer_argument
@click.argument("actions", metavar="ACTION...", nargs=-1)
@click.option("--nothing", is_flag=True, help="Allow no action at all.")
@confirm_options
@remote
def set_policy(client: Client, layer: str, actions: tuple[str, ...], nothing: bool, yes: bool, dry_run: bool) -> None:
    """Set the allow-list of the organisation, a user or a client app.

    It replaces any earlier list. Actions are tool.web_poll, tool.monitor and tool.APP.TOOL, and * is a wildcard.
    """
    if bool(actions) == nothing:
        raise click.UsageError("Give either the actions to allow, or --nothing.")
    if confirmed(client.set_policy_dry_run(*_layer(layer), actions), yes, dry_run):
        policy = client.set_policy(*_layer(layer), actions)
        answer(policy, lambda _: "\n".join([_policies_view([policy]), *policy.get("warnings", [])]))


@policies.command("delete")
@layer_argument
@remote
def delete_policy(client: Client, layer: str) -> None:
    """Delete the allow-list of the organisation, a user or a client app."""
    answer(client.delete_policy(*_layer(layer)), lambda _: f"{layer} has no allow-list now.")


@policies.command("monitor-writes")
@click.argument("choice", type=click.Choice(["allow", "deny"]))
@remote
def monitor_writes(client: Client, choice: str) -> None:
    """Let monitors call tools that write, or not."""
    answer(
        client.allow_monitor_writes(choice == "allow"),
        lambda org: f"Monitors may {'also' if org['allowMonitorWrites'] else 'not'} call tools that write.",
    )


@click.command()
@click.option("--limit", type=click.IntRange(1), default=50, show_default=True, help="At most this many records.")
@click.option("--user", help="Only what this user did.")
@click.option("--action", help="Such as policy.put, or policy for all its actions. * is a wildcard.")
@click.option("--target", metavar="TEXT", help="Part of the target, or a monitor's ref.")
@click.option("--outcome", type=click.Choice(["allowed", "denied"]), help="Only records with this outcome.")
@click.option("--since", metavar="TIME", help="From this ISO date or time, in UTC.")
@click.option("--until", metavar="TIME", help="Up to this ISO date or time, in UTC.")
@remote
def audit(client: Client, limit: int, **filters: str | None) -> None:
    """Read the audit log, newest first."""
    fields = {name: name for name in ("time", "user", "action", "target", "outcome", "monitor", "detail")}
    records = list(islice(client.audit(min(limit, PAGE), **filters), limit))
    answer({"records": records}, lambda reply: columns(reply["records"], "No records.", **fields))
