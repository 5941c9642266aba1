"""What a watch should log, from the documented rules alone. It uses nothing of the product, and takes no shortcut."""

from tests.simulation.sites import STOP_PRICE, Trouble

HOUR, DAY = 3600, 86400
NEVER = object()


class Condition:
    """`fact` is what it looks at. `entry` gives its place in `matched` if it holds, else False, or None if unknown."""

    def __init__(self, name, fact, op, negated, is_json, origin):
        self.name, self.fact, self.op, self.negated = name, fact, op, negated
        self.is_json, self.origin = is_json, origin
        self.is_change = op in ("changed", "dropped", "rose", "content", "new")
        self.baseline = self.reported = NEVER
        self.unknowns = self.last = None

    def entry(self, facts):
        value = facts.get(self.fact, NEVER)
        previous, self.last = self.last, None if value is NEVER else value
        if value is NEVER or (value is None and self.op != "changed"):
            return None
        if not self.is_change:
            true = value if self.op == "exists" else value < 100 if self.op == "lt" else value != 200
            return true != self.negated and {"value": value, "previous": previous}
        if self.baseline is NEVER:
            self.baseline = set(value) if self.op == "new" else value
        return self._change(value)

    def _change(self, value):
        if self.op == "new":
            added = [item for item in value if item not in self.baseline]
            shown = [
                {"id": n} if self.is_json else {"text": f"item {n}", "url": f"{self.origin}/item/{n}"} for n in added
            ]
            return bool(added) and {"added": shown, "addedCount": len(added)}
        if self.op == "content":
            return value != self.baseline and {"added": [value], "removed": [self.baseline]}
        if self.op == "changed":
            return value != self.baseline and {"value": value, "previous": self.baseline}
        self.baseline = (max if self.op == "dropped" else min)(self.baseline, value)
        return abs(value - self.baseline) >= 10 and {"value": value, "previous": self.baseline}

    def report(self, facts):
        self.reported = value = facts[self.fact]
        self.baseline = self.baseline | set(value) if self.op == "new" else value

    def goes_blind(self, entry):
        self.unknowns = 0 if entry is not None else None if self.unknowns is None else self.unknowns + 1
        return self.unknowns == 3


class Expected:
    """The life cycle. Events are (kind, gist): a trigger's matches or data, or a failure's code and the status."""

    def __init__(self, interval):
        self.interval, self.cap = interval, max(interval, HOUR)
        self.status, self.reason = "active", None
        self.checks = self.triggers = 0
        self.checked_at = None
        self.start_afresh(0)

    def start_afresh(self, now):
        self.failures = self.doublings = self.failed_for = 0
        self.not_before, self.due_by = 0, now + self.interval

    def edit(self, interval, ids, now):
        if interval != self.interval:
            self.interval, self.cap = interval, max(interval, HOUR)
            self.doublings, self.not_before, self.due_by = 0, 0, now + interval

    def end(self, status, reason):
        self.status, self.reason = status, reason

    def check(self, saw, began, now):
        """`began` is no later than when the check was due."""
        self.checks += 1
        events = self._check(saw, began, now)
        self.checked_at = now
        self.triggers += sum(kind == "poll.triggered" for kind, _ in events)
        return events

    def fail(self, trouble, began, now):
        if self.failures:
            self.failed_for += min(now - self.checked_at, 2 * self.cap)
        self.failures += 1
        self.back_off(trouble, began, now, self.failures >= 3 or self.doublings or trouble.code == "rate_limited")
        pauses = self.status == "active" and self.failures >= 3 and self.failed_for >= 3 * DAY
        if pauses:
            self.status = "paused"
        return [("poll.failed", (trouble.code, self.status))] if pauses or self.failures == 3 else []

    def back_off(self, trouble, began, now, doubles):
        """Checks fall on slots, so a gap is kept to within one interval."""
        self.doublings += bool(doubles)
        gap = self.interval * 2 ** min(self.doublings, 3) if doubles else 0
        wait = trouble.retry_after or 0
        soonest = max(began + min(gap, self.cap - self.interval), min(now + wait, began + self.cap) if wait else 0)
        self.not_before = max(self.not_before, soonest if gap or wait else 0)
        self.due_by = max(self.due_by, now + min(max(gap, wait), self.cap) + self.interval)


class ExpectedPageWatch(Expected):
    def __init__(self, interval, conditions, mode, policy, cooldown, confirm):
        super().__init__(interval)
        self.conditions, self.mode, self.policy = conditions, mode, policy
        self.cooldown, self.confirm = cooldown, confirm
        self.streak, self.fired_at = 0, None

    def edit(self, interval, ids, now):
        """An edit here reorders the conditions, which keep their baselines."""
        super().edit(interval, ids, now)
        self.conditions, self.streak = sorted(self.conditions, key=lambda each: ids.index(each.name)), 0

    def _check(self, saw, began, now):
        if not isinstance(saw, Trouble):
            facts = {**saw._asdict(), "status": 200}
        elif saw.code in ("http_status", "timeout", "unreachable") and any(c.fact == "status" for c in self.conditions):
            facts = {"status": saw.status}
        else:
            return self.fail(saw, began, now)
        self.start_afresh(now)
        entries = {condition: condition.entry(facts) for condition in self.conditions}
        events = self._fire(entries, facts, now)
        blind = [condition.goes_blind(entry) for condition, entry in entries.items()]
        if any(blind) and self.status != "done":
            events.append(("poll.failed", ("no_match", self.status)))
        return events

    def _fire(self, entries, facts, now):
        holding = [condition for condition, entry in entries.items() if entry]
        for condition, entry in entries.items():
            if entry is False:
                condition.reported = NEVER
        verdict = len(holding) == len(entries) if self.mode == "all" else bool(holding)
        self.streak = self.streak + 1 if verdict and self._allowed(holding, facts, now) else 0
        if self.streak < self.confirm:
            return []
        self.streak, self.fired_at = 0, now
        for condition in holding:
            condition.report(facts)
        if self.policy == "once":
            self.end("done", "fired")
        return [("poll.triggered", [{"id": condition.name, **entries[condition]} for condition in holding])]

    def _allowed(self, holding, facts, now):
        crossed = any(condition.is_change or condition.reported is NEVER for condition in holding)
        return {
            "once": True,
            "cooldown": self.fired_at is None or now - self.fired_at >= self.cooldown,
            "crossing": crossed,
            "every_change": crossed or any(condition.reported != facts[condition.fact] for condition in holding),
        }[self.policy]


class ExpectedMonitor(Expected):
    def __init__(self, interval, catches, last):
        super().__init__(interval)
        self.catches, self.last = catches, last
        self.emitted_at = []
        self.ran_at = 0

    def _check(self, saw, began, now):
        limited = isinstance(saw, Trouble) and saw.code == "rate_limited"
        if limited and self.catches:
            self.failures = self.failed_for = 0
            self.back_off(saw, began, now, True)
            return []
        if (not self.catches) if isinstance(saw, Trouble) else saw.price is None:
            return self.fail(saw if limited else Trouble("script_error"), began, now)
        self.start_afresh(now)
        if isinstance(saw, Trouble):
            return []
        self.emitted_at = [time for time in self.emitted_at if self.ran_at - time < HOUR]
        new = sorted(item for item in saw.items if item > self.last)[: 60 - len(self.emitted_at)]
        self.emitted_at += [int(now)] * len(new)
        self.last = max([self.last, *new])
        if saw.price <= STOP_PRICE:
            self.end("done", "cheap")
        return [("poll.triggered", item) for item in new]


class ExpectedChannel(Expected):
    def __init__(self):
        super().__init__(0)
        self.posts = set()

    def _check(self, saw, began, now):
        """`saw` is the number that was posted, or None for a check without a post."""
        if saw is None:
            return []
        assert saw not in self.posts, "a post was logged twice"
        assert self.status == "active"
        self.posts.add(saw)
        return [("poll.triggered", [saw])]
