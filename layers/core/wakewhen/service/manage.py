"""What can be done to one watch after its start."""

import hmac
import math
from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from wakewhen.model import limits
from wakewhen.model.access import Caller
from wakewhen.model.errors import Failure, Refusal, invalid
from wakewhen.model.replies import CheckReport, Started, Stopped, WatchSummary
from wakewhen.model.secrecy import REF, hash_secret, new_watch_secret, ref_in
from wakewhen.model.settings import Settings
from wakewhen.model.steps import Step, Watch
from wakewhen.ports import Examiner
from wakewhen.rules import lifecycle
from wakewhen.rules.policy import LIST, STOP
from wakewhen.service.audit import Audit
from wakewhen.service.listing import may_see, owns, summary
from wakewhen.service.start import started
from wakewhen.service.watches import Listing, Unknown, Watches


@dataclass(frozen=True)
class Managing:
    """Wherever a watch is named, its ref or its secret will do."""

    watches: Watches
    examiner: Examiner
    audit: Audit
    settings: Settings

    def get(self, caller: Caller, name: str) -> WatchSummary:
        watch = self._visible(caller, name)
        self.audit.require_tool(caller, LIST[watch.definition.kind])
        return summary(caller, Listing.of(watch.definition), watch.state, self.watches.clock())

    def cancel(self, caller: Caller, name: str) -> Stopped:
        watch = self._visible(caller, name)
        ref = watch.definition.ref
        self.audit.require_tool(caller, STOP[watch.definition.kind])
        own = owns(caller, watch.definition.owner)
        notice = None if own else Failure("cancelled", f"{caller.owner.user} cancelled this watch.")
        watch = self.watches.change(
            ref,
            lambda current, now: None if current.state.ended else lifecycle.cancel(current.state, now, notice),
            self.audit.record(caller.owner, "watch.stop", ref),
            read=watch,
        )
        return {"jobId": ref, "status": watch.state.status}

    def check_now(self, caller: Caller, name: str) -> CheckReport:
        ref = self._owned(caller, name).definition.ref
        floor = self.settings.min_interval_seconds

        def take_turn(watch: Watch, now: float) -> Step:
            wait = math.ceil(floor - (now - (watch.state.last_forced_at or 0)))
            if 0 < wait <= floor + 1:
                raise Refusal("limit_reached", f"A watch can be checked once in {floor} s. Try again in {wait} s.")
            return Step(replace(watch.state, last_forced_at=round(now, 3)))

        if floor:
            self.watches.change(ref, _while_live(take_turn))
        return self.examiner.check_now(ref)

    def pause(self, caller: Caller, name: str) -> WatchSummary:
        return self._update(caller, name, "pause", lambda watch, _: lifecycle.pause(watch.state))

    def resume(self, caller: Caller, name: str) -> WatchSummary:
        return self._update(caller, name, "resume", lambda w, now: lifecycle.resume(w.definition, w.state, now))

    def renew(self, caller: Caller, name: str, ttl_seconds: int) -> WatchSummary:
        def extend(watch: Watch, now: float) -> Step:
            if watch.definition.kind == "script" and ttl_seconds > limits.SCRIPT_TTL:
                raise invalid("ttlSeconds", f"for a monitor it must be at most {limits.SCRIPT_TTL} (7 days).")
            return Step(replace(watch.state, expires_at=round(now + ttl_seconds, 3)))

        return self._update(caller, name, "renew", extend)

    def rotate(self, caller: Caller, name: str, base_url: str) -> Started:
        ref = self._owned(caller, name).definition.ref
        secret = new_watch_secret(ref)
        watch = self.watches.change(
            ref,
            lambda current, _: Step(replace(current.state, secret_hash=hash_secret(secret))),
            self.audit.record(caller.owner, "watch.rotate", ref),
        )
        return started(watch.definition, watch.state, secret, base_url)

    def _update(self, caller: Caller, name: str, action: str, move: Callable[[Watch, float], Step]) -> WatchSummary:
        watch = self._owned(caller, name)
        ref = watch.definition.ref
        record = self.audit.record(caller.owner, f"watch.{action}", ref)
        watch = self.watches.change(ref, _while_live(move), record, read=watch)
        return summary(caller, Listing.of(watch.definition), watch.state, self.watches.clock())

    def _visible(self, caller: Caller, name: str) -> Watch:
        ref = name if REF.fullmatch(name) else ref_in(name)
        if ref is None:
            raise Unknown
        watch = self.watches.load(ref)
        named = name == ref or hmac.compare_digest(watch.state.secret_hash, hash_secret(name))
        if not named or not may_see(caller, watch.definition.owner, watch.definition.kind):
            raise Unknown
        return watch

    def _owned(self, caller: Caller, name: str) -> Watch:
        watch = self._visible(caller, name)
        if not owns(caller, watch.definition.owner):
            raise Refusal(
                "not_found", f"This watch is {watch.definition.owner.user}'s, and only its owner can do that."
            )
        self.audit.require_tool(caller, "watch_update", watch.definition.kind)
        return watch


def _while_live(move: Callable[[Watch, float], Step]) -> Callable[[Watch, float], Step]:
    def guarded(watch: Watch, now: float) -> Step:
        lifecycle.require_live(watch.state)
        return move(watch, now)

    return guarded
