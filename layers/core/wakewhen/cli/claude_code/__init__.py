"""The commands that the Claude Code plugin runs."""

import os
import sys

import click
import msgspec

from wakewhen.cli.claude_code.follower import follow
from wakewhen.cli.claude_code.records import SESSION_VARIABLE, Window


class HookInput(msgspec.Struct):
    session_id: str


@click.group("claude-code")
def claude_code() -> None:
    """Wake Claude Code. Its plugin runs these commands."""


@claude_code.command("follow")
def follow_command() -> None:
    """Print each event of the conversation's watches once, until Claude Code exits."""
    if not (conversation := os.environ.get(SESSION_VARIABLE)):
        raise click.UsageError(f"{SESSION_VARIABLE} is not set. Outside Claude Code, use `wakewhen inbox --follow`.")
    with _window().followed(conversation) as window:
        follow(window)


@claude_code.command()
def switch() -> None:
    """Tell `follow` which conversation is open now. It reads a SessionStart hook's input."""
    try:
        conversation = msgspec.json.decode(sys.stdin.buffer.read(), type=HookInput).session_id
    except msgspec.DecodeError as error:
        raise ValueError(f"Standard input must be the JSON of a SessionStart hook. {error}") from None
    _window().switch_to(conversation)


def _window() -> Window:
    return Window(int(os.environ.get("CLAUDE_PID") or os.getppid()))
