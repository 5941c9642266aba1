"""Builds a start request from a URL or a file, and from flags, which override the file."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from wakewhen.cli.files import parse_fields, read_fields, read_text
from wakewhen.cli.watches.conditions import conditions_from
from wakewhen.client import Refusal
from wakewhen.client.base import collection_of
from wakewhen.model.enums import SourceType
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
    "render": "render",
    "credential": "credentialsNodeUrn",
}
MONITOR_FIELDS = {"interval": "interval", "ttl": "ttl"}
SHARED_FIELDS = {"name": "name", "note": "note", "parent_run": "parentRunId", "idempotency_key": "idempotencyKey"}
NESTED_FIELDS = (
    ("cron", "schedule"),
    ("cron", "schedule.cron"),
    ("time_zone", "schedule.timeZone"),
    ("graphql", "graphql"),
    ("graphql", "graphql.query"),
    ("variables", "graphql.variables"),
    ("tool", "tool"),
    ("tool", "tool.name"),
    ("arguments", "tool.arguments"),
)
IGNORES = {"ignore": "selector", "ignore_path": "path", "ignore_regex": "regex"}


def request_from(flags: Mapping[str, Any], interval: int = MINUTE, ttl: int = DAY) -> Request:
    return with_defaults(given_request(flags), interval, ttl)


def given_request(flags: Mapping[str, Any]) -> Request:
    """The request that the file and the flags give, without defaults."""
    if not (flags["file"] or flags["target"] or flags["script"] or flags["tool"]):
        raise click.UsageError("Give a URL, a JSON or YAML file, --tool APP.TOOL or --script FILE.")
    return changes_from(flags)


def changes_from(flags: Mapping[str, Any], source: SourceType | None = None) -> Request:
    """The fields that the file and the flags give. `source` is the type of the watch's source, if that is known."""
    request = _target(flags.get("target"), flags.get("file"))
    if flags.get("script"):
        request["script"] = read_text(flags["script"])
        if source is None:
            request.setdefault("name", "monitor" if flags["script"] == "-" else Path(flags["script"]).stem[:80])
    request.update(_nested_fields(flags))
    request.update(_fields(flags, SHARED_FIELDS))
    if flags.get("webhook"):
        request["webhook"] = {"url": flags["webhook"]}
    _add(request, "notify", list(flags.get("notify", ())))
    if source == "script" or "script" in request:
        return _monitor(request, flags)
    if flags.get("state"):
        raise click.UsageError("--state goes with --script.")
    is_channel = source == "channel" or (source is None and collection_of(request) == "channels")
    if is_channel and ("url" in request or "schedule" in request or flags.get("interval") is not None):
        raise click.UsageError("A channel only reads what is posted to it. Give no URL, --every or --cron.")
    return _with_conditions(request | _fields(flags, PAGE_FIELDS | (MONITOR_FIELDS if is_channel else {})), flags)


def with_defaults(request: Request, interval: int = MINUTE, ttl: int = DAY) -> Request:
    """Fill in what a page watch needs and a user may leave out."""
    if collection_of(request) == "watches":
        timing = {} if "schedule" in request else {"intervalSeconds": interval}
        request = {**timing, "ttlSeconds": ttl, "conditions": [{"type": "content_changed"}], **request}
    _give_ids(request.get("conditions"))
    return request


@contextmanager
def naming_flags(flags: Mapping[str, Any]) -> Iterator[None]:
    """Reword a refusal so that it names the flag that was typed, and not the API's field."""
    try:
        yield
    except Refusal as refusal:
        for name, field in (*PAGE_FIELDS.items(), *MONITOR_FIELDS.items(), *SHARED_FIELDS.items(), *NESTED_FIELDS):
            if field == refusal.field and (
                flags.get(name) is not None or (name == "interval" and flags.get("ttl") and "interval" in flags)
            ):
                unit = " (in seconds)" if name in ("interval", "ttl", "cooldown") else ""
                message = refusal.message.replace(f"{field}:", f"{_flag(name)}{unit}:", 1)
                raise Refusal(refusal.code, re.sub(r"raise ttl\w*", "raise --for", message), field) from None
        raise


def _flag(name: str) -> str:
    return next(each.opts[0] for each in click.get_current_context().command.params if each.name == name)


def _fields(flags: Mapping[str, Any], names: Mapping[str, str]) -> Request:
    return {field: flags[name] for name, field in names.items() if flags.get(name) is not None}


def _nested_fields(flags: Mapping[str, Any]) -> Request:
    """The objects that a pair of flags gives: a GraphQL query, a tool call and a cron schedule."""
    for second, first in (("variables", "graphql"), ("arguments", "tool"), ("time_zone", "cron")):
        if flags.get(second) and not flags.get(first):
            raise click.UsageError(f"{_flag(second)} goes with {_flag(first)}.")
    if flags.get("cron") and flags["interval"] is not None:
        raise click.UsageError("Give either --cron or --every, not both.")

    def json_of(name: str) -> Request:
        return {name: parse_fields(flags[name], f"--{name}", is_json=True)} if flags[name] else {}

    fields: Request = {}
    if query := flags.get("graphql"):
        fields["graphql"] = {"query": read_text(query[1:]) if query.startswith("@") else query, **json_of("variables")}
    if flags.get("tool"):
        fields["tool"] = {"name": flags["tool"], **json_of("arguments")}
    if flags.get("cron"):
        fields["schedule"] = _fields(flags, {"cron": "cron", "time_zone": "timeZone"})
    return fields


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


def _with_conditions(request: Request, flags: Mapping[str, Any]) -> Request:
    if flags["cooldown"] is not None and flags["policy"] is None:
        request["firePolicy"] = "cooldown"
    _add(request, "conditions", conditions_from(flags))
    _add(request, "ignore", [{kind: each} for name, kind in IGNORES.items() for each in flags[name]])
    if not all(re.match(r"[^=\[]+=.", each) for each in flags["report"]):
        raise click.UsageError("--report takes a name, = and a path or selector, such as link=html_url.")
    _add(request, "report", dict(each.split("=", 1) for each in flags["report"]))
    if not all(":" in header for header in flags.get("header", ())):
        raise click.UsageError("--header takes a name, a colon and a value, such as 'Accept-Language: de'.")
    _add(request, "headers", dict(header.split(":", 1) for header in flags.get("header", ())))
    _give_ids(request.get("conditions"))
    return request


def _add(request: Request, field: str, more: list[Json] | dict[str, Json]) -> None:
    """Add to a list or object in the request. If the file gave it the wrong type, the service will refuse that."""
    given = request.get(field)
    if more and given is None:
        request[field] = more
    elif isinstance(given, list) and isinstance(more, list):
        given.extend(more)
    elif isinstance(given, dict) and isinstance(more, dict):
        given.update(more)


def _give_ids(given: Json) -> None:
    """Name each condition that has no id after its field or type."""
    conditions = [each for each in given if isinstance(each, dict)] if isinstance(given, list) else []
    for place, condition in enumerate(conditions, 1):
        if "id" not in condition:
            name = str(condition.get("field") or condition.get("type"))[:40]
            taken = any(each.get("id") == name for each in conditions)
            condition["id"] = f"{name}_{place}" if taken else name
