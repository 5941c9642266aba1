"""The history of a watch's readings: a row for the first, and one whenever a value changed."""

from msgspec import Struct

from wakewhen.model.limits import HISTORY_VALUE_BYTES
from wakewhen.model.replies import HistoryRow
from wakewhen.model.times import iso
from wakewhen.model.values import Json, digest, encode
from wakewhen.storage import layout
from wakewhen.storage.store import Store
from wakewhen.watches.state import HistoryPosition
from wakewhen.watches.state_size import within


class StoredRow(Struct, frozen=True):
    """Rows overwrite each other in a ring, so that the cap needs no deleting."""

    number: int
    row: HistoryRow


def next_row(
    position: HistoryPosition, values: dict[str, Json], now: float
) -> tuple[HistoryPosition, StoredRow | None]:
    """Return the new position, and the row to store if these values differ from the last."""
    fingerprint = digest(encode(values))[:8]
    if fingerprint == position.digest:
        return position, None
    shown = {name: within(value, HISTORY_VALUE_BYTES) for name, value in values.items()}
    return HistoryPosition(position.rows + 1, fingerprint), StoredRow(
        position.rows, {"time": iso(now), "values": shown}
    )


def read_history(store: Store, ref: str) -> list[HistoryRow]:
    """Oldest first."""
    stored = [layout.unpack(item, StoredRow) for item in store.query(*layout.of_watch(ref, layout.READINGS))]
    return [each.row for each in sorted(stored, key=lambda each: each.number)]
