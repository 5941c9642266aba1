"""The commands for credentials. A secret is read from a prompt or standard input, never from an argument."""

import sys

import click

from wakewhen.cli.files import read_text
from wakewhen.cli.options import ListByDefault, remote, together
from wakewhen.cli.output import answer, columns
from wakewhen.client import Client
from wakewhen.model.replies import CredentialSummary

kind_options = together(
    click.option("--username", help="The secret is this user's password, for basic authentication."),
    click.option("--header", metavar="NAME", help="The secret is this header's value, such as Cookie or X-Api-Key."),
    click.option("--shared/--private", default=None, help="Whether the whole organisation may use it."),
)


def read_secret(what: str) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(what.capitalize(), hide_input=True, err=True))
    try:
        return read_text("-").rstrip("\r\n")
    except ValueError as error:
        raise ValueError(f"{error} Pipe the {what} in, or run this in a terminal to be asked for it.") from None


def _secret_fields(username: str | None, header: str | None) -> dict[str, str]:
    if username is not None and header is not None:
        raise click.UsageError("Give --username or --header, not both.")
    if ":" in (username or header or ""):
        raise click.UsageError("Give only the name. The secret is read from a prompt, or from standard input.")
    if username is not None:
        return {"type": "basic", "username": username, "password": read_secret("password")}
    if header is not None:
        return {"type": "header", "header": header, "value": read_secret("header's value")}
    return {"type": "bearer", "token": read_secret("token")}


def _view(*found: CredentialSummary) -> str:
    fields = {name: name for name in ("urn", "name", "type", "user", "shared")}
    return columns(found, "No credentials. `wakewhen credentials add` stores one.", **fields, sent_to="urlPrefix")


@click.group(cls=ListByDefault)
def credentials() -> None:
    """Store the secrets that pages and apps ask for."""


@credentials.command()
@click.argument("name")
@click.argument("url_prefix")
@kind_options
@remote
def add(
    client: Client, name: str, url_prefix: str, username: str | None, header: str | None, shared: bool | None
) -> None:
    """Store a secret, to be sent only to URLs under a prefix.

    It is a bearer token, unless --username or --header is given. It is read from a prompt or from standard input.
    """
    request = {"name": name, "urlPrefix": url_prefix, "shared": shared, **_secret_fields(username, header)}
    answer(client.create_credential(request), _view)


@credentials.command("list")
@remote
def list_credentials(client: Client) -> None:
    """List credentials, without their secrets."""
    answer(client.credentials(), lambda reply: _view(*reply["credentials"]))


@credentials.command()
@click.argument("urn", metavar="CREDENTIAL")
@kind_options
@click.option("--bearer", is_flag=True, help="Change it to a bearer token.")
@click.option("--name", help="A new name.")
@click.option("--url-prefix", metavar="URL", help="A new prefix.")
@remote
def replace(
    client: Client,
    urn: str,
    username: str | None,
    header: str | None,
    shared: bool | None,
    bearer: bool,
    name: str | None,
    url_prefix: str | None,
) -> None:
    """Replace a credential's secret. Running watches use the new one."""
    if username is None and header is None and not bearer:
        user, found = client.whoami()["key"]["user"], client.credentials()["credentials"]
        was = next(
            (each["type"] for each in found if urn in (each["urn"], each["name"]) and each["user"] == user), "bearer"
        )
        if was != "bearer":
            flag = "--username" if was == "basic" else "--header"
            raise click.UsageError(f"This is a {was} credential: give {flag} again, or --bearer to make it a token.")
    request = {"name": name, "urlPrefix": url_prefix, "shared": shared, **_secret_fields(username, header)}
    answer(client.replace_credential(urn, request), _view)


@credentials.command()
@click.argument("urn", metavar="CREDENTIAL")
@remote
def delete(client: Client, urn: str) -> None:
    """Delete a credential. Watches that use it will fail."""
    answer(client.delete_credential(urn), lambda reply: f"{reply['deleted']} is deleted.")
