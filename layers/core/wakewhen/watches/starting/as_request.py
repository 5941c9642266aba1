"""Writes a definition as the start request that would make it."""

from collections.abc import Callable

import msgspec

from wakewhen.conditions.editing import set_request
from wakewhen.model.values import Json
from wakewhen.sources.spec import (
    ChannelSource,
    GraphQLSource,
    PageSource,
    ScriptSource,
    SourceSpec,
    ToolSource,
    WebSource,
)
from wakewhen.watches.update import Watch


def as_request(watch: Watch, show_url: Callable[[str], str] = str) -> dict[str, Json]:
    """Fields at their default are left out. `show_url` is applied to every address."""
    definition, source = watch.definition, watch.definition.source
    interval = definition.schedule.interval
    lived = max(round(watch.state.life.expires_at - definition.created_at), interval)
    ttl = definition.ttl_seconds or min(lived, source.longest_ttl)
    webhook = definition.destinations.webhook
    optional: dict[str, Json] = {
        "note": definition.note,
        "parentRunId": definition.parent_run_id,
        "webhook": webhook and {"url": show_url(webhook.url)},
        "notify": list(definition.destinations.notify),
    }
    schedule = definition.schedule
    is_monitor = isinstance(source, ScriptSource | ChannelSource)
    if schedule.cron:
        optional["schedule"] = {"cron": schedule.cron, "timeZone": schedule.time_zone}
    else:
        optional["interval" if is_monitor else "intervalSeconds"] = interval
    fields = {**_source_fields(source, show_url), "ttl" if is_monitor else "ttlSeconds": ttl}
    if isinstance(source, PageSource) and source.render != "auto":
        fields["render"] = source.render
    if definition.conditions.conditions:
        fields |= set_request(definition.conditions)
        if isinstance(source, ChannelSource):
            # Always given, since a channel's default policy is not a page's.
            fields["firePolicy"] = definition.conditions.fire_policy
    return {"name": definition.name, **fields, **{name: value for name, value in optional.items() if value}}


def _source_fields(source: SourceSpec, show_url: Callable[[str], str]) -> dict[str, Json]:
    fields: dict[str, Json]
    match source:
        case WebSource():
            fields = {"url": show_url(source.url), "headers": source.headers, "credentialsNodeUrn": source.credential}
            if isinstance(source, GraphQLSource):
                fields["graphql"] = msgspec.json.decode(source.body)
        case ToolSource():
            fields = {"tool": {"name": source.name, **({"arguments": source.arguments} if source.arguments else {})}}
        case ChannelSource():
            fields = {"signature": source.signature and {"type": source.signature.type}}
        case ScriptSource():
            fields = {"script": source.script, "state": msgspec.json.decode(source.first_state)}
    return {name: value for name, value in fields.items() if value}
