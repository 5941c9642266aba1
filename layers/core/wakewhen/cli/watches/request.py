"""A start request, put together from a URL or a file, and the flags laid over it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

import click

from wakewhen.cli.files import parse_fields, read_fields, read_text
from wakewhen.cli.options import duration, together
from wakewhen.cli.watches.conditions import condition_options, conditions_from
from wakewhen.client import Refusal
from wakewhen.conditions.spec import ContentKind, FirePolicy
from wakewhen.model.limits import DAY, MINUTE
from wakewhen.model.values import Json

Request = dict[str, Json]

PAGE_FIELDS = {
    "interval": "intervalSeconds",
    "ttl": "ttlSeconds",
    "mode": "mode",
    "policy": "firePolicy",
    "cooldown": "cooldownSeconds",
    "confirm": "confirmChecks",
    "content_kind": "contentKind",
    "credential": "credentialsNodeUrn",
}
MONITOR_FIELDS = {"interval": "interval", "ttl": "ttl"}
SHARED_FIELDS = {"name": "name", "note": "note", "parent_run": "parentRunId", "idempotency_key": "idempotencyKey"}
IGNORES = {"ignore": "selector", "ignore_path": "path", "ignore_regex": "regex"}

request_options = together(
    click.argument("target", metavar="[URL|FILE]", required=False),
    click.option("-f", "--file", metavar="FILE", help="A request in JSON or YAML; - is standard input."),
    condition_options,
    click.option("--all", "mode", flag_value="all", default=None, help="Every condition must hold, not just one."),
    click.option("--ignore", multiple=True, metavar="CSS", help="Leave these elements out."),
    click.option("--ignore-path", multiple=True, metavar="PATH", help="Leave these JSON values out."),
    click.option("--ignore-regex", multiple=True, metavar="REGEX", help="Leave this text out."),
    click.option("--report", multiple=True, metavar="NAME=WHERE", help="Add this path or selector's value to events."),
    click.option("--confirm", type=int, metavar="N", help="Fire only at the Nth such check in a row."),
    click.option("--policy", type=click.Choice(get_args(FirePolicy)), help="When to fire. The default is once."),
    click.option("--cooldown", type=duration, help="Fire while it holds, at most this often."),
    click.option("--content-kind", type=click.Choice(get_args(ContentKind)), help="How to read the page."),
    click.option("--header", multiple=True, metavar="'NAME: VALUE'", help="A request header that is no secret."),
    click.option("--script", metavar="FILE", help="A monitor's JavaScript, in place of a URL; - is standard input."),
    click.option("--state", metavar="JSON", help="The monitor's first state."),
    click.option("--every", "--interval", "interval", type=duration, help="The time between checks, such as 5m."),
    click.option("--for", "--ttl", "ttl", type=duration, help="How long to keep watching, such as 2h or 7d."),
    click.option("--name", help="What lists and events call it."),
    click.option("--note", help="What to do when woken. It comes back with each event."),
)
service_request_options = together(
    click.option("--credential", metavar="NAME", help="A stored credential to send, by its name or URN."),
    click.option("--notify", multiple=True, metavar="NAME", help="Also tell this chat destination."),
    click.option("--webhook", metavar="URL", help="Also post each event here."),
    click.option("--parent-run", metavar="ID", help="The agent run that events should name as their parent."),
    click.option("--idempotency-key", metavar="KEY", help="A repeat within a day gives the same watch."),
)


def request_from(flags: Mapping[str, Any], interval: int = MINUTE, ttl: int = DAY) -> Request:
    return with_defaults(given_request(flags), interval, ttl)


def given_request(flags: Mapping[str, Any]) -> Request:
    """Only what the file and the flags say."""
    if not (flags["file"] or flags["target"] or flags["script"]):
        raise click.UsageError("Give a URL, a JSON or YAML file, or --script FILE.")
    return changes_from(flags, is_monitor=False)


def changes_from(flags: Mapping[str, Any], is_monitor: bool) -> Request:
    request = _target(flags["target"], flags["file"])
    if flags["script"]:
        request["script"] = read_text(flags["script"])
        if not is_monitor:
            request.setdefault("name", "monitor" if flags["script"] == "-" else Path(flags["script"]).stem[:80])
    request.update(_fields(flags, SHARED_FIELDS))
    if flags.get("webhook"):
        request["webhook"] = {"url": flags["webhook"]}
    _add(request, "notify", list(flags.get("notify", ())))
    if is_monitor or "script" in request:
        return _monitor(request, flags)
    if flags["state"]:
        raise click.UsageError("--state goes with --script.")
    return _page_watch(request, flags)


def with_defaults(request: Request, interval: int = MINUTE, ttl: int = DAY) -> Request:
    """Fill in what a page watch needs and a user may leave out."""
    if "script" in request:
        return request
    request = {"intervalSeconds": interval, "ttlSeconds": ttl, "conditions": [{"type": "content_changed"}], **request}
    _give_ids(request["conditions"])
    return request


@contextmanager
def naming_flags(flags: Mapping[str, Any]) -> Iterator[None]:
    """The service's refusals name its own fields, which whoever typed a flag has never seen."""
    try:
        yield
    except Refusal as refusal:
        for name, field in (*PAGE_FIELDS.items(), *MONITOR_FIELDS.items(), *SHARED_FIELDS.items()):
            if field == refusal.field and (flags.get(name) is not None or (name == "interval" and flags["ttl"])):
                unit = " (in seconds)" if name in ("interval", "ttl", "cooldown") else ""
                message = refusal.message.replace(f"{field}:", f"{_flag(name)}{unit}:", 1)
                raise Refusal(refusal.code, re.sub(r"raise ttl\w*", "raise --for", message), field) from None
        raise


def _flag(name: str) -> str:
    return next(each.opts[0] for each in click.get_current_context().command.params if each.name == name)


def _fields(flags: Mapping[str, Any], names: Mapping[str, str]) -> Request:
    return {field: flags[name] for name, field in names.items() if flags.get(name) is not None}


def _target(target: str | None, file: str | None) -> Request:
    if target is None or "://" in target:
        return {**(read_fields(file) if file else {}), **({"url": target} if target else {})}
    if file or not (target == "-" or Path(target).exists()):
        raise click.UsageError(f"{target} is neither a file nor a URL. A URL starts with https:// or http://.")
    return read_fields(target)


def _monitor(request: Request, flags: Mapping[str, Any]) -> Request:
    for_pages = [*(PAGE_FIELDS.keys() - MONITOR_FIELDS.keys()), *IGNORES, "header", "report"]
    if "url" in request or conditions_from(flags) or any(flags.get(name) for name in for_pages):
        raise click.UsageError("A script decides for itself what to read and when to fire: give no URL or conditions.")
    state = {"state": parse_fields(flags["state"], "--state", is_json=True)} if flags["state"] else {}
    return {**request, **_fields(flags, MONITOR_FIELDS), **state}


def _page_watch(request: Request, flags: Mapping[str, Any]) -> Request:
    if flags["cooldown"] is not None:
        request["firePolicy"] = "cooldown"
    request.update(_fields(flags, PAGE_FIELDS))
    _add(request, "conditions", conditions_from(flags))
    _add(request, "ignore", [{kind: each} for name, kind in IGNORES.items() for each in flags[name]])
    if not all(re.match(r"[^=\[]+=.", each) for each in flags["report"]):
        raise click.UsageError("--report takes a name, = and a path or selector, such as link=html_url.")
    _add(request, "report", dict(each.split("=", 1) for each in flags["report"]))
    if not all(":" in header for header in flags["header"]):
        raise click.UsageError("--header takes a name, a colon and a value, such as 'Accept-Language: de'.")
    _add(request, "headers", dict(header.split(":", 1) for header in flags["header"]))
    _give_ids(request.get("conditions"))
    return request


def _add(request: Request, field: str, more: list[Json] | dict[str, Json]) -> None:
    """A file's field of the wrong shape is left for the service to refuse."""
    given = request.get(field)
    if more and given is None:
        request[field] = more
    elif isinstance(given, list) and isinstance(more, list):
        given.extend(more)
    elif isinstance(given, dict) and isinstance(more, dict):
        given.update(more)


def _give_ids(given: Json) -> None:
    conditions = [each for each in given if isinstance(each, dict)] if isinstance(given, list) else []
    for place, condition in enumerate(conditions, 1):
        if "id" not in condition:
            name = str(condition.get("field") or condition.get("type"))[:40]
            taken = any(each.get("id") == name for each in conditions)
            condition["id"] = f"{name}_{place}" if taken else name
