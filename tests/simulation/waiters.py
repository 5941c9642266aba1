"""Agents who read every event of their watches, by all the ways to wait, and judge what they are given."""

from contextlib import aclosing, suppress
from functools import partial

from greenlet import getcurrent

from tests.simulation.carriers import Carrier
from tests.simulation.faults import INJECTED
from tests.simulation.loop import finish
from wakewhen.events.owner_waits import InboxFilter
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import ENDED_KEPT, EVENT_KEPT, MINUTE, REREAD_SECONDS
from wakewhen.model.secrets import hash_secret


class Waiter(Carrier):
    def __init__(self, run, records):
        super().__init__(run)
        self.cursors = dict.fromkeys(records, 0)
        """Of the watches whose end it has yet to see."""
        self._pause = run.chance.choice((2, 30, 30, 600)) * MINUTE * run.size.pace

    def work(self):
        while self.cursors:
            self._run.nap(self._chance.random() * self._pause)
            records = list(self.cursors)
            if self._chance.random() < 0.6:
                records = [self._chance.choice(records)]
            for record in records:
                if record.secret is None or hash_secret(record.secret) != record.state.secret_hash:
                    self._run.users.manage(record, "rotate")
            self._ask(records)

    def drop_in(self):
        """One wait, for the last few events."""
        self.cursors = {record: max(len(record.events) - 3, 0) for record in self.cursors}
        self._ask(list(self.cursors))

    def _ask(self, asked):
        records = {record.secret or f"mon_{record.ref[2:]}{0:032}": record for record in asked}
        task, seconds = getcurrent(), self._chance.choice((0, 0, 5, 25, 50))
        task.crashed, task.intent, task.began, task.held_up = False, None, self._loop.now, 0
        cursors = {secret: self.cursors[record] for secret, record in records.items()}
        way = self._many if len(records) > 1 else self._chance.choice((self._poll, self._stream))
        try:
            finish(way(records, cursors, seconds))
        except INJECTED:
            pass
        except Refusal as refusal:
            rotated = any(hash_secret(secret) != record.state.secret_hash for secret, record in records.items())
            unsettled = any(task.began < record.settled_at for record in records.values())
            forgotten = [
                r for r in records.values() if not r.live and self._loop.now - r.state.life.ended_at >= ENDED_KEPT
            ]
            if refusal.code != "not_found" or not (rotated or unsettled or forgotten):
                raise
            for record in forgotten:
                self.cursors.pop(record, None)

    async def _poll(self, records, cursors, seconds):
        ((secret, record),) = records.items()
        reply = await self._run.service.waiting.wait(secret, cursors[secret], seconds)
        self._judge_timing([record], reply["events"] or "missed" in reply or reply["reason"], seconds)
        skipped = self._take(record, reply["events"], reply["cursor"], reply["reason"])
        assert reply.get("missed", 0) == skipped
        assert (reply["reason"] is None) == (reply["status"] in ("active", "paused"))

    async def _many(self, records, cursors, seconds):
        reply = await self._run.service.waiting.wait_many(cursors, seconds)
        self._judge_timing(records.values(), reply["events"] or "missed" in reply or reply["ended"], seconds)
        skipped = 0
        for secret, record in records.items():
            events = [event for event in reply["events"] if event["jobId"] == record.ref]
            skipped += self._take(record, events, reply["after"][secret], reply["ended"].get(secret, {}).get("reason"))
        assert reply.get("missed", 0) == skipped

    async def _stream(self, records, cursors, seconds):
        ((secret, record),) = records.items()
        async with aclosing(self._run.service.waiting.follow(cursors, seconds)) as reads:
            async for batches in reads:
                batch = batches[secret]
                assert batch.missed == self._take(record, batch.events, batch.cursor, batch.reason)
                if batch.ended:
                    return

    def _take(self, record, events, cursor, reason):
        """How many events were skipped."""
        unread = range(self.cursors[record] + 1, cursor + 1)
        given = [event["seq"] for event in events]
        assert cursor >= self.cursors[record]
        assert events == [record.events[seq - 1] for seq in unread if seq in given], f"{given} came for {unread}"
        for seq in unread:
            assert seq in given or self._loop.now - record.logged_at[seq - 1] >= EVENT_KEPT, f"event {seq} was skipped"
        self.cursors[record] = cursor
        if reason is not None:
            assert (reason, cursor) == (record.expected.reason, len(record.events)), "the end came before an event"
            del self.cursors[record]
        self._run.ledger.totals["events read"] += len(events)
        self._run.ledger.totals["events past their 30 days"] += len(unread) - len(events)
        return len(unread) - len(events)

    def _judge_timing(self, records, had_news, seconds):
        """A waiter is prompt even if no notification comes, apart from the time spent in ports."""
        task = getcurrent()
        slack = task.held_up + 0.01
        waiting = [r.readable_at[self.cursors[r]] for r in records if self.cursors[r] < len(r.events)]
        if waiting:
            assert self._loop.now - max(min(waiting), task.began) <= REREAD_SECONDS + slack, "a waiter was left asleep"
        if not had_news:
            assert self._loop.now - task.began >= seconds - 0.01, "a wait ended early"
            assert not waiting or min(waiting) > task.began + seconds - slack, "a wait gave up on a readable event"


class InboxReader(Carrier):
    """One person's only waiter."""

    def __init__(self, run, user):
        super().__init__(run)
        self._user, self._cursor, self.last_seen = user, 0, {}

    def work(self):
        while not self._run.over:
            self._loop.sleep(self._chance.random() ** 2 * 10 * MINUTE * self._run.size.pace)
            self.read(self._chance.choice((0, 5, 25)))

    def read(self, seconds):
        """Return whether the cursor moved."""
        task, service, before = getcurrent(), self._run.service, self._cursor
        task.crashed, task.intent, task.began = False, None, self._loop.now
        authenticate = partial(service.callers.authenticate, f"Bearer {self._run.users.lasting[self._user]['key']}")
        with suppress(*INJECTED):
            reply = finish(service.owner_waits.inbox(authenticate, before, seconds, InboxFilter()))
            for event in reply["events"]:
                self._take(event)
            self._cursor = reply["cursor"]
        return self._cursor != before

    def _take(self, event):
        record = self._run.ledger.by_ref[event["jobId"]]
        assert (record.definition.owner.user, event) == (self._user, record.events[event["seq"] - 1])
        assert event["seq"] > self.last_seen.get(record, 0), "the inbox repeated an event"
        self.judge_skipped(record, event["seq"])
        self.last_seen[record] = event["seq"]
        self._run.ledger.totals["events read from the inbox"] += 1

    def judge_skipped(self, record, before_seq):
        for seq in range(self.last_seen.get(record, 0) + 1, before_seq):
            assert self._loop.now - record.logged_at[seq - 1] >= ENDED_KEPT, f"the inbox skipped {record.ref}:{seq}"
