"""An organisation's quotas, and the counters that limit how fast a key may act."""

from wakewhen.accounts.records import Organisation, Owner
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import MINUTE
from wakewhen.model.replies import Quotas
from wakewhen.model.settings import Settings
from wakewhen.storage import layout
from wakewhen.storage.items import Add, Conflict
from wakewhen.storage.store import Store


def quotas_of(organisation: Organisation, settings: Settings) -> Quotas:
    def chosen(own: int | None, default: int) -> int:
        return default if own is None else own

    return {
        "maxWatches": chosen(organisation.max_watches, settings.max_watches),
        "maxMonitors": chosen(organisation.max_monitors, settings.max_monitors),
        "maxDailyToolCalls": chosen(organisation.max_daily_tool_calls, settings.max_daily_tool_calls),
    }


def spend(org: str, name: str, limit: int, period: int, now: float) -> Add:
    """A change that adds one to a counter, and fails above `limit`. Each period has a counter of its own."""
    window = int(now // period)
    return Add(layout.counter(org, f"{name}#{window}"), 1, limit, ttl=(window + 2) * period)


def limit_rate(store: Store, owner: Owner, what: str, per_minute: int, now: float) -> None:
    """Count one use by this key, and refuse it if that is over the limit. `what` is a plural, such as "previews"."""
    try:
        store.write(spend(owner.org, f"{what}#{owner.key_id}", per_minute, MINUTE, now), sync=False)
    except Conflict:
        wait = MINUTE - int(now % MINUTE)
        raise Refusal("limit_reached", f"A key may make {per_minute} {what} a minute. Try again in {wait} s.") from None
