"""The command that runs the local service."""

import logging
import os

import click

from wakewhen.local.folder import data_folder
from wakewhen.local.profile import DEFAULT_PORT
from wakewhen.model.settings import Settings


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT)
def serve(port: int) -> None:
    """Run the service on this machine."""
    from wakewhen.local import server

    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    settings = Settings.from_environment(os.environ)
    key = os.environ.get("WAKEWHEN_API_KEY") or None
    server.serve(data_folder(), port, settings, key, lambda profile: click.echo(f"wakewhen is serving {profile.url}"))
