"""What the list tools return: a short row for each watch, or one watch in full."""

from contextlib import suppress

from wakewhen.api.context import Context
from wakewhen.api.mcp.arguments import ListArguments
from wakewhen.model.enums import Kind
from wakewhen.model.errors import Refusal
from wakewhen.model.replies import WatchSummary
from wakewhen.model.values import Json

ROW_FIELDS = (
    *("jobId", "kind", "name", "status", "reason", "pageUrl", "triggers", "lastTriggeredAt"),
    *("lastError", "webhookError", "warnings", "overdue"),
)
"""Each is left out of a row when it is empty."""


def list_or_show(context: Context, arguments: ListArguments, kind: Kind) -> dict[str, Json]:
    service, caller = context.service, context.caller
    if arguments.job_id:
        history = service.actions.history(caller, arguments.job_id)["readings"] if arguments.history else None
        return {**service.details.get(caller, arguments.job_id), **({} if history is None else {"history": history})}
    page = service.listings.page(caller, arguments.model_copy(update={"kind": kind}))
    reply: dict[str, Json] = {**page, "watches": [_row(context, watch) for watch in page["watches"]]}
    if not arguments.cursor and (credentials := service.credentials.usable(caller)):
        reply["credentials"] = [{"name": each["name"], "urlPrefix": each["urlPrefix"]} for each in credentials]
    return reply


def _row(context: Context, watch: WatchSummary) -> dict[str, Json]:
    row: dict[str, Json] = {field: value for field in ROW_FIELDS if (value := watch.get(field))}
    if watch["source"] != watch["kind"]:
        row["source"] = watch["source"]
    if watch["source"] in ("script", "tool"):
        # These are slowed to fit the daily quota of tool calls, so the interval can be longer than was asked for.
        row["intervalSeconds"] = watch["intervalSeconds"]
    if watch["user"] != context.caller.owner.user:
        row["user"] = watch["user"]
    elif watch["source"] != "script":
        # The watch may have been removed since it was listed.
        with suppress(Refusal):
            readings = context.service.details.get(context.caller, watch["ref"]).get("readings", [])
            row["conditions"] = {reading["id"]: reading["description"] for reading in readings}
    return row
