"""The wakewhen command."""

import click

from wakewhen.cli.serve import serve

main = click.Group("wakewhen", [serve])
