"""The table of apps."""

from wakewhen.cli.output import table
from wakewhen.model.replies import AppSummary


def apps_view(*found: AppSummary) -> str:
    rows = (
        (
            app["name"],
            app["url"] or f"runs {app['command']}",
            app["readOnlyTools"],
            app["sharedCredential"],
            "signed in" if app["signedIn"] else app["credential"],
        )
        for app in found
    )
    headings = ("name", "server", "read only tools", "shared credential", "your credential")
    return table(headings, rows, "No apps but the built-in one, web. `wakewhen apps add` registers an MCP server.")
