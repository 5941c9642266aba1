"""Edits a live watch. Its secret, events and waiters stay, and so do the baselines of conditions that read the same."""

from dataclasses import dataclass
from functools import partial
from typing import cast

from msgspec.structs import replace

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.quotas import limit_rate
from wakewhen.accounts.records import Caller
from wakewhen.conditions.editing import kept_mark, reads_the_same
from wakewhen.conditions.readings import Mark
from wakewhen.model.errors import Refusal, invalid
from wakewhen.model.replies import Edited
from wakewhen.model.requests import parse
from wakewhen.model.settings import Settings
from wakewhen.model.times import Clock
from wakewhen.model.values import Json
from wakewhen.rules.masking import mask_url
from wakewhen.schedules.progress import Progress
from wakewhen.sources.spec import WebSource
from wakewhen.storage.store import Store
from wakewhen.watches import transitions
from wakewhen.watches.access import WatchFinder
from wakewhen.watches.definition import Definition
from wakewhen.watches.ports import CheckRunner
from wakewhen.watches.repository import Watches
from wakewhen.watches.starting.as_request import as_request
from wakewhen.watches.starting.define import Definer
from wakewhen.watches.starting.requests import FROZEN_FIELDS, MODEL_OF_SOURCE
from wakewhen.watches.update import Update, Watch

TTL_FIELDS = {"ttlSeconds", "ttl"}


@dataclass(frozen=True)
class Editor:
    store: Store
    clock: Clock
    watches: Watches
    finder: WatchFinder
    definer: Definer
    check_runner: CheckRunner
    audit: Audit
    settings: Settings

    def edit(self, caller: Caller, name: str, patch: Json) -> Edited:
        """Edit a watch, and check it. `patch` has the start request's fields that change; a null resets one."""
        watch = self.finder.owned(caller, name)
        transitions.require_live(watch.state)
        definition, webhook_secret = self.definer.with_webhook_secret(self._revised(watch, patch))
        if self.settings.min_interval_seconds:
            limit_rate(self.store, caller.owner, "edits", 4 * self.settings.max_previews_per_minute, self.clock())
        self.check_runner.validate(definition)

        given = {field for field, value in patch.items() if value is not None}
        record = self.audit.record(caller.owner, "watch.edit", definition.ref)
        self.watches.change(definition.ref, partial(self._update, definition, given), record)
        try:
            reply = cast(Edited, self.check_runner.check_now(definition.ref))
        except Refusal as refusal:
            message = f"The edit was saved, but the watch was not checked. {refusal.message}"
            reply = {"ok": False, "fired": False, "error": {"code": "cancelled", "message": message}, "warnings": []}
        if webhook_secret:
            reply["webhookSecret"] = webhook_secret
        return reply

    def _revised(self, watch: Watch, patch: Json) -> Definition:
        old = watch.definition
        request = parse(MODEL_OF_SOURCE[old.source.type_name], _patched(watch, patch))
        now = round(self.clock(), 3)
        new = self.definer.define(old.ref, old.owner, request, now)
        same_schedule = replace(new.schedule, anchor=old.schedule.anchor) == old.schedule
        if any(patch.get(field) for field in TTL_FIELDS):
            self.definer.check_timing(request, request.ttl_seconds, now)
        elif not same_schedule:
            self.definer.check_timing(request, int(watch.state.life.expires_at - now), now)
        webhook, old_webhook = new.destinations.webhook, old.destinations.webhook
        if webhook and old_webhook:
            webhook = replace(old_webhook, url=webhook.url)
        return replace(
            new,
            created_at=old.created_at,
            source=new.source if isinstance(new.source, WebSource) else old.source,
            schedule=old.schedule if same_schedule else new.schedule,
            destinations=replace(new.destinations, webhook=webhook),
            default_name=new.default_name or (old.default_name and new.name == old.name),
            revision=old.revision + 1,
        )

    def _update(self, definition: Definition, given: set[str], watch: Watch, now: float) -> Update:
        state = watch.state
        transitions.require_live(state)
        if definition.revision != state.revision + 1:
            raise Refusal("conflict", "Another request has just edited this watch. Look at it again, and retry.")
        renews = given & TTL_FIELDS
        retries = "webhook" in given or definition.destinations != watch.definition.destinations
        marks, baselines = self._carried_over(watch, definition)
        state = replace(
            state,
            revision=definition.revision,
            life=replace(state.life, expires_at=round(now + definition.ttl_seconds, 3)) if renews else state.life,
            progress=state.progress if definition.schedule == watch.definition.schedule else Progress(),
            health=replace(state.health, webhook_error=None, webhook_gone=False) if retries else state.health,
            readings=replace(state.readings, marks=marks, reportable=False, streak=0),
            page=state.page.without_shortcuts(),
        )
        return Update(state, baselines=baselines, definition=definition)

    def _carried_over(self, watch: Watch, new: Definition) -> tuple[tuple[Mark, ...], dict[str, bytes]]:
        """Return each new condition's mark, and the baselines that must be copied because their id has changed."""
        old, before, after = watch.definition, watch.definition.conditions, new.conditions
        kept_ids = {condition.id for condition in after.conditions}
        marks, baselines = [], {}
        for condition in after.conditions:
            mark = Mark()
            for position, earlier in enumerate(before.conditions):
                renamed = earlier.id not in kept_ids and reads_the_same(earlier, before, condition, after)
                if earlier.id == condition.id or (renamed and mark == Mark()):
                    old_mark = watch.state.readings.marks_for(before)[position]
                    mark, source = kept_mark(earlier, before, condition, after, old_mark), position
                    if condition == earlier and not condition.is_change:
                        # What it has already reported is not news, whatever else was edited.
                        mark = old_mark
            if condition.is_change and new.source != old.source:
                # Other headers or another credential can get other content, which is not a change of the page.
                mark = Mark()
            if mark.generation and before.conditions[source].id != condition.id:
                baselines[condition.id] = self.watches.baseline(old, watch.state, source)
                mark = replace(mark, generation=watch.state.activity.checks)
            marks.append(mark)
        # If no mark is kept, the watch starts afresh, and decides again whether to render its page.
        return tuple(marks) if any(mark != Mark() for mark in marks) else (), baselines


def _patched(watch: Watch, patch: Json) -> dict[str, Json]:
    """Apply the patch to the watch's start request. A masked value that is sent back as it was shown is no change."""
    if not isinstance(patch, dict):
        raise Refusal("invalid_request", "The request must be a JSON object.")
    current, shown = as_request(watch), as_request(watch, mask_url)
    changed = {
        field: value
        for field, value in patch.items()
        if field not in current or field == "conditions" or value not in (current[field], shown[field])
    }
    for field in FROZEN_FIELDS:
        if changed.get(field) or (field in changed and field in current):
            raise invalid(field, "cannot be edited, because it says what the watch looks at. Start a new watch.")
    if changed.get("firePolicy", "cooldown") != "cooldown":
        current.pop("cooldownSeconds", None)
    timings = ("schedule", "intervalSeconds", "interval")
    if any(changed.get(field) for field in timings):
        current = {field: value for field, value in current.items() if field not in timings}
    return current | changed
