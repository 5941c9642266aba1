"""Writes a definition as the start request that would make it."""

from collections.abc import Callable

import msgspec

from wakewhen.conditions.editing import set_request
from wakewhen.model.values import Json
from wakewhen.sources.spec import PageSource, ScriptSource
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
    match source:
        case PageSource():
            fields = {"url": show_url(source.url), **set_request(definition.conditions)}
            fields |= {"intervalSeconds": interval, "ttlSeconds": ttl}
            optional |= {"headers": source.headers, "credentialsNodeUrn": source.credential}
        case ScriptSource():
            fields = {"script": source.script, "interval": interval, "ttl": ttl}
            optional["state"] = msgspec.json.decode(source.first_state)
    return {"name": definition.name, **fields, **{name: value for name, value in optional.items() if value}}
