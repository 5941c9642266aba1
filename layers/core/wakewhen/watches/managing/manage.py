"""Acts on one watch: history, cancel, check now, pause, resume, renew and rotate."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from wakewhen.accounts.audit import Audit
from wakewhen.accounts.policy import STOP
from wakewhen.accounts.records import Caller
from wakewhen.model import limits
from wakewhen.model.errors import Failure, Refusal, invalid
from wakewhen.model.replies import CheckReport, History, Started, Stopped, WatchSummary
from wakewhen.model.secrets import hash_secret, new_watch_secret
from wakewhen.watches import transitions
from wakewhen.watches.access import WatchFinder, owns
from wakewhen.watches.commit import Listing
from wakewhen.watches.managing.listing import Listings
from wakewhen.watches.ports import CheckRunner
from wakewhen.watches.repository import Watches
from wakewhen.watches.starting.define import Definer
from wakewhen.watches.starting.start import started
from wakewhen.watches.update import Update, Watch


@dataclass(frozen=True)
class WatchActions:
    watches: Watches
    finder: WatchFinder
    listings: Listings
    check_runner: CheckRunner
    audit: Audit
    definer: Definer

    def history(self, caller: Caller, name: str) -> History:
        return {"readings": self.watches.history(self.finder.owned(caller, name).definition.ref)}

    def cancel(self, caller: Caller, name: str) -> Stopped:
        watch = self.finder.visible(caller, name)
        ref = watch.definition.ref
        self.audit.require_tool(caller, STOP[watch.definition.kind])
        own = owns(caller, watch.definition.owner)
        cause = None if own else Failure("cancelled", f"{caller.owner.user} cancelled this watch.")
        watch = self.watches.change(
            ref,
            lambda current, now: None if current.state.ended else transitions.cancel(current.state, now, cause),
            self.audit.record(caller.owner, "watch.stop", ref),
            read=watch,
        )
        return {"jobId": ref, "status": watch.state.status}

    def check_now(self, caller: Caller, name: str) -> CheckReport:
        definition = self.finder.owned(caller, name).definition
        ref, floor = definition.ref, self.definer.shortest_interval(definition.source)

        def limit_rate(watch: Watch, now: float) -> Update:
            wait = math.ceil(floor - (now - (watch.state.activity.last_forced_at or 0)))
            if 0 < wait <= floor + 1:
                raise Refusal("limit_reached", f"A watch can be checked once in {floor} s. Try again in {wait} s.")
            return Update(replace(watch.state, activity=replace(watch.state.activity, last_forced_at=round(now, 3))))

        if floor:
            self.watches.change(ref, _while_live(limit_rate))
        return self.check_runner.check_now(ref)

    def pause(self, caller: Caller, name: str) -> WatchSummary:
        return self._update(caller, name, "pause", lambda watch, now: Update(transitions.pause(watch.state, now)))

    def resume(self, caller: Caller, name: str) -> WatchSummary:
        return self._update(
            caller, name, "resume", lambda w, now: Update(transitions.resume(w.definition, w.state, now))
        )

    def renew(self, caller: Caller, name: str, ttl_seconds: int) -> WatchSummary:
        def extend(watch: Watch, now: float) -> Update:
            if ttl_seconds > (longest := watch.definition.source.longest_ttl):
                raise invalid(
                    "ttlSeconds", f"for this watch it must be at most {longest} ({longest // limits.DAY} days)."
                )
            return Update(replace(watch.state, life=replace(watch.state.life, expires_at=round(now + ttl_seconds, 3))))

        return self._update(caller, name, "renew", extend)

    def rotate(self, caller: Caller, name: str, base_url: str) -> Started:
        ref = self.finder.owned(caller, name).definition.ref
        secret = new_watch_secret(ref)
        watch = self.watches.change(
            ref,
            lambda current, _: Update(replace(current.state, secret_hash=hash_secret(secret))),
            self.audit.record(caller.owner, "watch.rotate", ref),
        )
        interval = self.listings.summary(caller, Listing.of(watch.definition), watch.state)["intervalSeconds"]
        return started(watch.definition, watch.state, interval, secret, base_url)

    def _update(self, caller: Caller, name: str, action: str, move: Callable[[Watch, float], Update]) -> WatchSummary:
        watch = self.finder.owned(caller, name)
        ref = watch.definition.ref
        record = self.audit.record(caller.owner, f"watch.{action}", ref)
        watch = self.watches.change(ref, _while_live(move), record, read=watch)
        return self.listings.summary(caller, Listing.of(watch.definition), watch.state)


def _while_live(move: Callable[[Watch, float], Update]) -> Callable[[Watch, float], Update]:
    def guarded(watch: Watch, now: float) -> Update:
        transitions.require_live(watch.state)
        return move(watch, now)

    return guarded
