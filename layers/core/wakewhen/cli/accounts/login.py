"""The commands that save a service for later commands, forget it, and sign in to its console."""

import os

import click

from wakewhen.cli.accounts.credentials import read_secret
from wakewhen.cli.options import json_option, remote
from wakewhen.cli.output import answer, note
from wakewhen.client import Client
from wakewhen.client.connection import is_loopback, service_url
from wakewhen.platforms.local.folder import data_folder
from wakewhen.platforms.local.profile import Profile, Which, save_profile


def remember(which: Which, profile: Profile) -> None:
    save_profile(data_folder(), which, profile)
    for name, saved in (("WAKEWHEN_URL", profile.url), ("WAKEWHEN_API_KEY", profile.key)):
        if os.environ.get(name) not in (None, "", saved):
            note(f"{name} is set, and overrides what was just saved. Unset it to use the saved value.")


@click.command()
@click.argument("url")
@json_option
def login(url: str) -> None:
    """Save a service and your key for later commands.

    The key is read from a prompt or from standard input, and is tried before it is saved.
    """
    url = service_url(url)
    if url.startswith("http:") and not is_loopback(url):
        note("This address is not https, so the key will cross the network unencrypted.")
    with Client(url, read_secret("key")) as client:
        identity = client.whoami()
    remember("remote", Profile(url, client.connection.key))
    answer(identity, lambda _: f"Commands now go to {url}, as {identity['key']['user']} of {identity['org']['name']}.")


@click.command()
@json_option
def logout() -> None:
    """Forget the saved service, and go back to the local one."""
    path = data_folder() / "remote.json"
    forgotten = path.exists()
    path.unlink(missing_ok=True)
    said = "The saved service and key are forgotten." if forgotten else "No service was saved."
    answer({"forgotten": forgotten}, lambda _: said)


@click.command()
@click.option("--open", "in_browser", is_flag=True, help="Open it in the browser too.")
@remote
def console(client: Client, in_browser: bool) -> None:
    """Print a link that signs you in to the console, and works once."""
    client.health()
    link = client.sign_in_link()["url"] if client.connection.key else f"{client.connection.url}/console"
    answer({"url": link}, lambda _: link)
    if in_browser:
        click.launch(link)
