"""Makes a person's live watches match a list of start requests, which are known by name."""

import time
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NotRequired, TypedDict

import msgspec

from wakewhen.client.base import Fields, collection_of
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import MINUTE
from wakewhen.model.replies import CheckReport, Started, WatchDetail
from wakewhen.model.requests import parse
from wakewhen.model.times import from_iso
from wakewhen.model.values import Json
from wakewhen.rules.masking import mask_url
from wakewhen.watches.starting.requests import (
    FROZEN_FIELDS,
    ChannelRequest,
    MonitorRequest,
    PageWatchRequest,
    Start,
    alias_of,
)

if TYPE_CHECKING:
    from wakewhen.client import Client

MODELS: dict[str, type[Start]] = {"watches": PageWatchRequest, "monitors": MonitorRequest, "channels": ChannelRequest}
ONLY_AT_THE_START = ("state", "idempotencyKey")


class Applied(TypedDict):
    """What was done for one name, or in a dry run, what would be."""

    name: str
    action: Literal["start", "replace", "edit", "renew", "keep", "stop", "refused"]
    ref: NotRequired[str]
    fields: NotRequired[list[str]]
    """The fields that differed."""
    started: NotRequired[Started]
    check: NotRequired[CheckReport]
    error: NotRequired[dict[str, str]]


def apply(client: "Client", requests: Sequence[Fields], dry_run: bool, prune: bool) -> Iterator[Applied]:
    """Yield what is done for each name. The list is validated first; after that, a refusal affects only its watch."""
    wanted = _by_name(requests)
    live: dict[str, list[str]] = {}
    for watch in client.watches(user=client.whoami()["key"]["user"]):
        live.setdefault(watch["name"], []).append(watch["ref"])
    for name in wanted:
        if len(live.get(name, ())) > 1:
            raise ValueError(f'Several of your watches are named "{name}": {", ".join(live[name])}. Keep one.')
    # Stopping comes first, to make room under the quota.
    for name, refs in live.items():
        for ref in refs if prune and name not in wanted else ():
            if not dry_run:
                client.stop(ref)
            yield {"name": name, "action": "stop", "ref": ref}
    for name, request in wanted.items():
        try:
            if name in live:
                yield _update(client, client.get(live[name][0]), request, dry_run)
            else:
                yield _start(client, request, dry_run)
        except Refusal as refusal:
            yield {"name": name, "action": "refused", "error": refusal.reply()["error"]}


def _by_name(requests: Sequence[Fields]) -> dict[str, Fields]:
    wanted: dict[str, Fields] = {}
    for number, request in enumerate(requests, 1):
        try:
            name = _parse(request).name
        except Refusal as refusal:
            raise Refusal(refusal.code, f"Watch {number}: {refusal.message}", refusal.field) from None
        if name is None or name in wanted:
            raise ValueError(f"Watch {number} needs a name of its own, by which it is found again.")
        wanted[name] = request
    return wanted


def _parse(request: Fields) -> Start:
    return parse(MODELS[collection_of(request)], dict(request))


def _start(client: "Client", request: Fields, dry_run: bool, replacing: str | None = None) -> Applied:
    applied: Applied = {"name": request["name"], "action": "replace" if replacing else "start"}
    if not dry_run:
        applied["started"] = client.start(request)
        applied["ref"] = applied["started"]["ref"]
        if replacing:
            client.stop(replacing)
    return applied


def _update(client: "Client", watch: WatchDetail, request: Fields, dry_run: bool) -> Applied:
    if "definition" not in watch:
        raise Refusal("ACTIVATION_DENIED", "This key may not read or edit watches: it lacks the tool watch_update.")
    ref, masked, seconds = watch["ref"], _masked(request), _parse(request).ttl_seconds
    fields = _differences(client, watch["definition"], masked)
    if any(field in fields for field in FROZEN_FIELDS):
        return _start(client, request, dry_run, replacing=ref)
    expiry_matches = abs(from_iso(watch["expiresAt"]) - time.time() - seconds) <= min(MINUTE, seconds / 10)
    applied: Applied = {"name": watch["name"], "ref": ref, "action": "keep" if expiry_matches else "renew"}
    if fields:
        applied.update({"action": "edit", "fields": fields})
    if dry_run:
        return applied
    # The service masks secrets in addresses, so send those addresses and let it compare them.
    if sent := [*fields, *(field for field in ("url", "webhook") if request.get(field) != masked.get(field))]:
        ttl = {alias_of(_parse(request), "ttl_seconds"): seconds}
        try:
            applied["check"] = client.edit(ref, {field: request.get(field) for field in sent} | ttl)
        except Refusal as refusal:
            if refusal.field != "url":
                raise
            return _start(client, request, dry_run, replacing=ref)
    elif not expiry_matches:
        client.renew(ref, seconds)
    return applied


def _masked(request: Fields) -> dict[str, Json]:
    """The request as the service shows it, without secrets."""
    masked = dict(request)
    if request.get("url"):
        masked["url"] = mask_url(request["url"])
    if request.get("webhook"):
        masked["webhook"] = {"url": mask_url(request["webhook"]["url"])}
    if request.get("signature"):
        masked["signature"] = {"type": request["signature"]["type"]}
    return masked


def _differences(client: "Client", current: Fields, wanted: Fields) -> list[str]:
    """List the fields that differ, once defaults are filled in and equivalent spellings are made the same."""
    before, after = _normalised(client, current), _normalised(client, wanted)
    fields = [field for field in before | after if field not in ONLY_AT_THE_START]
    # They are compared as JSON, since in Python True equals 1.
    encode = msgspec.json.Encoder(order="sorted").encode
    return [field for field in fields if encode(before.get(field)) != encode(after.get(field))]


def _normalised(client: "Client", request: Fields) -> dict[str, Json]:
    parsed = _parse(request)
    fields = parsed.model_dump(by_alias=True)
    fields["note"] = parsed.note or None
    fields["conditions"] = parsed.condition_set().conditions
    if credential := fields.get("credentialsNodeUrn"):
        names = {each["urn"]: each["name"] for each in client.credentials()["credentials"]}
        fields["credentialsNodeUrn"] = names.get(credential, credential)
    return fields
