"""The command that finds the tools that a script may call."""

import click

from wakewhen.cli.options import remote
from wakewhen.cli.output import answer, cell, clip
from wakewhen.client import Client
from wakewhen.model.replies import ToolList, ToolSummary
from wakewhen.rules.fence import one_line

DESCRIPTION_WIDTH = 400


@click.command()
@click.argument("words", nargs=-1)
@click.option("--limit", type=int, default=20, show_default=True, help="At most this many.")
@remote
def tools(client: Client, words: tuple[str, ...], limit: int) -> None:
    """Find the tools that your watches and scripts may call."""
    answer(client.tools(" ".join(words), limit), _tools_view)


def _tools_view(found: ToolList) -> str:
    blocks = [_tool_view(tool) for tool in found["tools"]] or ["No tool that you may call matches."]
    if found["more"]:
        blocks.append(f"{found['more']} more match. Add words, or raise --limit.")
    blocks += [f"Left out of {each['app']}: {cell(each['tools'])}\n  {each['remedy']}" for each in found["notReadOnly"]]
    blocks += [f"The app {each['app']} is unavailable: {cell(each['message'])}" for each in found["unavailable"]]
    return "\n\n".join(blocks)


def _tool_view(tool: ToolSummary) -> str:
    lines = [
        f"{cell(tool['call'])}{'' if tool['readOnly'] else ' (writes)'}",
        f"  about: {clip(cell(tool['description']), DESCRIPTION_WIDTH)}",
        f"  takes: {one_line(tool['inputSchema'])}",
    ]
    if "sampleResult" in tool:
        lines.append(f"  gave:  {one_line(tool['sampleResult'])}")
    if "resultNote" in tool:
        lines.append(f"  note:  {tool['resultNote']}")
    return "\n".join(lines)
