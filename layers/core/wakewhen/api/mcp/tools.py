"""The MCP tools. Each docstring is sent to the agent on every turn, so keep them short."""

from dataclasses import replace

from wakewhen.accounts.requests import SearchRequest
from wakewhen.api.context import Context
from wakewhen.api.mcp.arguments import (
    CancelArguments,
    InboxArguments,
    ListArguments,
    StopArguments,
    UpdateArguments,
    WaitArguments,
)
from wakewhen.api.mcp.editing import edit
from wakewhen.api.mcp.listing import list_or_show
from wakewhen.api.mcp.tool import tool
from wakewhen.api.mcp.wait_commands import with_short_commands
from wakewhen.events.owner_waits import InboxFilter
from wakewhen.model import replies
from wakewhen.watches.starting.requests import ChannelRequest, MonitorRequest, PageWatchRequest, Preview

INSTRUCTIONS = (
    "Instead of polling, start a watch and wait: checks cost no tokens. Use web_poll_start for a URL or a tool, and "
    "monitor_start only for logic. If you have lost track of your watches, list them and read watch_inbox."
)
HIDDEN_IN_PREVIEW = (
    *("note", "parentRunId", "webhook", "idempotencyKey", "intervalSeconds", "ttlSeconds", "interval", "ttl"),
    *("schedule", "signature", "notify", "mode", "contentKind", "firePolicy", "cooldownSeconds", "confirmChecks"),
)
"""A preview accepts these, so that a start request can be tried as it is, but its schema leaves them out."""
HIDDEN_IN_CHANNEL_START = (
    *("contentKind", "ignore", "firePolicy", "cooldownSeconds", "confirmChecks", "mode"),
    *("webhook", "notify", "idempotencyKey"),
)
"""A channel accepts these too. Only web_poll_start's schema describes them."""


@tool("Watch a page", "starts")
def web_poll_start(context: Context, arguments: PageWatchRequest) -> replies.Started:
    """Watch a URL (HTML, JSON, feed, PDF or text; rendered if it needs JavaScript), or a tool's result, and be woken
    when conditions hold. Rather than guess a selector, use watch_preview. A change condition takes the first reading
    as its baseline. Check firstCheck's values and warnings. Do what next says; if absent, use web_poll_wait."""
    return with_short_commands(context.service.starter.start(context.caller, arguments, context.base_url))


@tool("List page watches", "reads_records", hidden=("kind",))
def web_poll_list(context: Context, arguments: ListArguments) -> object:
    """List page watches with their conditions, and the credentials that you may name in credentialsNodeUrn."""
    return list_or_show(context, arguments, "page")


@tool("Cancel a page watch", "ends")
def web_poll_cancel(context: Context, arguments: CancelArguments) -> replies.Stopped:
    """End a page watch for good."""
    return context.service.actions.cancel(context.caller, arguments.job_id)


@tool("Wait for events", "reads_outside")
async def web_poll_wait(context: Context, arguments: WaitArguments) -> replies.Waited | replies.WaitedMany:
    """Sleep until a watch or monitor has events after the cursor, or ends. No events means not yet: call again.
    For long waits, run the start reply's wait.curl in the background."""
    waits, authenticate = context.service.owner_waits, context.authenticate
    if arguments.monitors:
        return await waits.wait_many(authenticate, arguments.monitors, arguments.timeout)
    return await waits.wait(authenticate, arguments.monitor or "", arguments.after, arguments.timeout)


@tool("Start a monitor", "starts")
def monitor_start(context: Context, arguments: MonitorRequest) -> replies.Started:
    """Run JavaScript on a timer, to be woken by what tools return. script is an async function body, run now and
    each interval, with only: tools.<app>.<tool>(args) (see search_tools; tools.web.get({url, selector?}) is
    built in; throws ToolError), emit(data) to wake you, state (JSON kept between runs, 8 KB), stop(reason),
    console.log. Compare with state and emit only news; on the first run just record. A run has 200 ms of CPU
    and 20 calls. Then do what the reply's next says; if absent, use monitor_wait."""
    return with_short_commands(context.service.starter.start(context.caller, arguments, context.base_url))


monitor_wait = replace(web_poll_wait, name="monitor_wait")


@tool("List monitors", "reads_records", hidden=("kind", "history"))
def monitor_list(context: Context, arguments: ListArguments) -> object:
    """List monitors, tool watches and channels."""
    return list_or_show(context, arguments, "script")


@tool("Stop a monitor", "ends")
def monitor_stop(context: Context, arguments: StopArguments) -> replies.Stopped:
    """End a monitor for good."""
    return context.service.actions.cancel(context.caller, arguments.monitor)


@tool("Find tools for a script", "reads_outside")
def search_tools(context: Context, arguments: SearchRequest) -> replies.ToolList:
    """Find the tools that a monitor's script may call, with their input schemas. notReadOnly names tools that an
    admin must allow first; sampleResult is a result that you got before."""
    return context.service.tool_search.search(context.caller, arguments)


@tool(
    "Preview a watch",
    "reads_outside",
    hidden=("view", *HIDDEN_IN_PREVIEW),
    brief=("graphql", "tool", "conditions", "ignore", "report", "headers"),
)
def watch_preview(context: Context, arguments: Preview) -> replies.CheckReport:
    """Look once, storing nothing. With only url, it suggests conditions that you can use as they are. find, a text
    on the page such as "129.00", gives the conditions that read it. It also tries out the arguments of
    the start tools; for a channel, add sample."""
    return context.service.starter.preview(context.caller, arguments)


@tool("Change a watch", "changes")
def watch_update(context: Context, arguments: UpdateArguments) -> object:
    """Edit a watch or monitor of yours, keeping its baselines, events and waiters. Or pause, resume, renew, check it
    now, or rotate its secret, which cuts off whoever waits with the old one."""
    if arguments.changes is not None:
        return edit(context, arguments.job_id, arguments.changes)
    actions, caller, ref = context.service.actions, context.caller, arguments.job_id
    if arguments.ttl_seconds is not None:
        return actions.renew(caller, ref, arguments.ttl_seconds)
    if arguments.action == "rotate":
        return with_short_commands(actions.rotate(caller, ref, context.base_url))
    return {"pause": actions.pause, "resume": actions.resume, "check": actions.check_now}[arguments.action](caller, ref)


@tool("Read the inbox", "reads_outside")
async def watch_inbox(context: Context, arguments: InboxArguments) -> replies.InboxReply:
    """The events of all your watches and monitors. With no arguments: the latest 20, at once, so use it to see what
    you missed. With after: sleep until there are later ones."""
    only = InboxFilter(run=arguments.run)
    return await context.service.owner_waits.inbox(context.authenticate, arguments.after, arguments.timeout, only)


@tool("Start a channel", "starts", hidden=HIDDEN_IN_CHANNEL_START, brief=("conditions", "report"))
def channel_start(context: Context, arguments: ChannelRequest) -> replies.Started:
    """Get a postUrl for a webhook or a job to POST to. Each post wakes you, or with conditions only
    those that match. Conditions and further options are as in web_poll_start. Then use the monitor tools."""
    return with_short_commands(context.service.starter.start(context.caller, arguments, context.base_url))


TOOLS = {
    each.name: each
    for each in (
        *(web_poll_start, web_poll_list, web_poll_cancel, web_poll_wait),
        *(monitor_start, monitor_wait, monitor_list, monitor_stop),
        *(search_tools, watch_preview, watch_update, watch_inbox, channel_start),
    )
}
