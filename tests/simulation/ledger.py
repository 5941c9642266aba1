"""Every commit, in the order in which it landed, held against what is expected of its watch."""

import hashlib
import json
from collections import Counter
from functools import wraps

from greenlet import getcurrent

from tests.simulation.expected import ExpectedChannel, ExpectedMonitor
from wakewhen.model.limits import KB
from wakewhen.storage import layout
from wakewhen.storage.items import Delete, Put
from wakewhen.watches.definition import Definition
from wakewhen.watches.state import State

STALE_AFTER = 66
SHORTEST_LEASE = 35
ITEM_OVERHEAD = 70


class Record:
    """One watch."""

    def __init__(self, plan, definition):
        self.plan, self.expected, self.definition, self.ref = plan, plan.expected, definition, definition.ref
        self.is_monitor = isinstance(plan.expected, ExpectedMonitor | ExpectedChannel)
        self.is_channel = isinstance(plan.expected, ExpectedChannel)
        self.state = self.stamp = self.secret = self.saw = None
        self.events, self.logged_at, self.readable_at = [], [], []
        self.started_at = self.settled_at = self.turned_at = self.committed_at = 0
        self.slots, self.pushed = set(), {"bus": set(), "webhook": set()}

    @property
    def live(self):
        return self.expected.status in ("active", "paused")


def _witnessed(method):
    @wraps(method)
    def fail_the_run(self, *arguments):
        try:
            method(self, *arguments)
        except AssertionError as error:
            self._loop.fail(error)

    return fail_the_run


def _gist(event):
    data = event["data"]
    if event["kind"] == "poll.triggered":
        return data["matched"] if isinstance(data, dict) else data
    if event["kind"] == "poll.failed":
        return data["error"]["code"], data["status"]
    return data["checks"], data["triggers"]


class Ledger:
    def __init__(self, loop, quotas):
        self._loop, self._quotas = loop, quotas
        self.plans, self.by_url, self.by_ref = {}, {}, {}
        self.latest = None
        self.deleted_keys = set()
        self.live = Counter()
        self.totals = Counter()
        self.history = hashlib.sha256()
        self._running, self._slots_run = {}, set()

    @_witnessed
    def committed(self, changes, settled_at):
        items = {change.item.address.name: change.item for change in changes if isinstance(change, Put)}
        for change in changes:
            if isinstance(change, Delete) and change.address.name.startswith(layout.KEYS):
                self.deleted_keys.add(change.address.name.removeprefix(layout.KEYS))
        if "definition" in items:
            assert "state" in items, "a definition was written apart from its state"
            definition = layout.unpack(items["definition"], Definition)
            if definition.revision == 1:
                self._start(definition)
            else:
                self.by_ref[definition.ref].definition = definition
        for item in items.values():
            if item.address.partition.startswith("w#") and item.address.name.startswith(
                ("event", "condition", "script")
            ):
                assert "state" in items, f"{item.address} was written apart from its state"
        if "state" in items:
            self.latest = record = self.by_ref[layout.ref_at(items["state"].address)]
            if items["state"].stamp != record.stamp:
                self._step(record, items, settled_at)

    @_witnessed
    def pushed(self, way, event):
        record = self.by_ref[event["jobId"]]
        logged = record.events[event["seq"] - 1]
        assert logged.items() <= event.items(), f"{event} was pushed, but {logged} was logged"
        record.pushed[way].add(event["seq"])
        self.totals[f"pushes by {way}"] += 1

    @_witnessed
    def script_began(self, url):
        task = getcurrent()
        task.ran_at = self._loop.now
        # A task that stalls for longer than its lease cannot be kept from running beside the next.
        if url in self.by_url and task.ran_at - task.began < SHORTEST_LEASE:
            others = self._running.setdefault(url, [])
            assert all(task.ran_at - other.began >= SHORTEST_LEASE for other in others), f"{url} ran twice at once"
            others.append(task)
        if task.slot_time:
            assert (url, task.slot_time) not in self._slots_run, f"{url} ran twice for one slot"
            self._slots_run.add((url, task.slot_time))

    def script_ended(self, url):
        self._running[url] = [task for task in self._running.get(url, ()) if task is not getcurrent()]

    def _start(self, definition):
        assert definition.name not in self.by_url, f"{definition.name} was started twice"
        assert definition.owner.key_id not in self.deleted_keys, "a deleted key started a watch"
        self.by_url[definition.name] = self.by_ref[definition.ref] = Record(self.plans[definition.name], definition)
        self.totals["watches"] += 1

    def _step(self, record, items, settled_at):
        item, before, expected = items["state"], record.state, record.expected
        state, was_live = layout.unpack(item, State), before is not None and record.live
        events = [json.loads(items[name].body) for name in sorted(items) if name.startswith(layout.EVENTS)]
        due = self._expect(record, state, len(items)) if record.live else []
        found = [(event["kind"], _gist(event)) for event in events]
        assert found == due, f"{record.plan.request!r} logged {found} on seeing {getcurrent().saw}, not {due}"
        assert (state.status, state.life.reason) == (expected.status, expected.reason)
        assert (state.activity.checks, state.activity.triggers) == (expected.checks, expected.triggers)
        assert len(item.body) + ITEM_OVERHEAD <= KB
        if before and before.secret_hash != state.secret_hash:
            assert getcurrent().intent == ("rotate",)

        for event in events:
            record.events.append(event)
            assert (event["seq"], event["id"]) == (len(record.events), f"{record.ref}:{len(record.events)}")
            record.logged_at.append(state.log.last_at)
            record.readable_at.append(max(settled_at, record.settled_at))
            self.totals[event["kind"]] += 1
        assert state.log.last_seq == len(record.events)
        record.started_at = record.started_at or settled_at
        if before is None or before.status != state.status:
            record.turned_at = self._loop.now
            self.totals[f"became {state.status}"] += 1
        record.state, record.stamp, record.settled_at = state, item.stamp, max(settled_at, record.settled_at)

        counter = layout.live_counter(record.definition.owner.org, record.definition.owner.user, record.definition.kind)
        self.live[counter] += record.live - was_live
        assert self.live[counter] <= self._quotas[record.definition.kind], "a quota was passed"
        self.history.update(f"{self._loop.now}".encode() + item.body)

    def _expect(self, record, state, items):
        """The events that are due for this step, which the model takes too."""
        before, expected = record.state, record.expected
        action, *details = getcurrent().intent or (None,)
        if state.status == "expired":
            assert before.life.expires_at <= state.life.ended_at <= self._loop.now + 0.001, "it expired early"
            expected.end("expired", "expired")
            return [("poll.expired", (expected.checks, expected.triggers))]
        if state.life.reason == "access revoked":
            assert record.definition.owner.key_id in self.deleted_keys
            expected.end("cancelled", "access revoked")
            expected.checks = state.activity.checks
            return [("poll.failed", ("access_revoked", "cancelled"))]
        if before and state.revision != before.revision:
            ids = [condition.id for condition in record.definition.conditions.conditions]
            expected.edit(record.definition.schedule.interval, ids, self._loop.now)
            record.saw, record.committed_at = None, self._loop.now
            self.totals["edits"] += 1
        if before is None or state.activity.checks != before.activity.checks:
            if record.is_channel:
                self.totals["posts"] += action == "post"
                return expected.check(details[0] if action == "post" else None, 0, self._loop.now)
            return self._check(record, state, items)
        if action == "cancel":
            expected.end("cancelled", "cancelled")
            return [] if details == [record.definition.owner.user] else [("poll.failed", ("cancelled", "cancelled"))]
        if action == "renew":
            assert getcurrent().began - 0.001 <= state.life.expires_at - details[0] <= self._loop.now + 0.001
            assert state.life.expires_at - details[0] <= before.life.expires_at + 0.001, "an expired watch was renewed"
        else:
            assert state.life.expires_at == before.life.expires_at, "a renewal was undone"
        if action == "resume":
            expected.start_afresh(self._loop.now)
        expected.status = {"pause": "paused", "resume": "active"}.get(action, expected.status)
        return []

    def _check(self, record, state, items):
        task, expected, now = getcurrent(), record.expected, state.activity.last_checked_at
        assert record.committed_at <= task.saw_at, "a check that had been overtaken was committed"
        assert task.saw_at - 0.001 <= now <= self._loop.now + 0.001
        assert now - 0.001 < state.life.expires_at, "it was checked after its expiry"
        if task.slot_time:
            assert expected.status == "active"
            assert task.slot_time not in record.slots, "a slot was checked twice"
            assert task.began - task.slot_time < max(STALE_AFTER, expected.interval), "a missed tick was made up"
            assert task.slot_time >= expected.not_before - 0.01, "it was checked during its backoff"
            record.slots.add(task.slot_time)
        expected.ran_at = task.ran_at
        due = expected.check(task.saw, task.slot_time or task.began, now)
        if task.saw == record.saw and not due and record.state.status == state.status:
            assert items == 1, "a quiet check wrote more than its state"
        record.saw, record.committed_at = task.saw, self._loop.now
        self.totals["checks"] += 1
        return due
