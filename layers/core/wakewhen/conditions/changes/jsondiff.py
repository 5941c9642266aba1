"""Where two JSON values differ, by path."""

from collections import defaultdict, deque
from collections.abc import Iterator

from wakewhen.conditions.items.keys import identifying_fields
from wakewhen.content.json.jsondata import canonical, members, path_to, same
from wakewhen.model.values import Json

_LONGEST_LISTED = 100_000


def changes(old: Json, new: Json, path: str = "") -> Iterator[dict[str, Json]]:
    """A member that only one side has is null on the other. The path of the whole value is `$`."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in new.items():
            if key not in old:
                yield _change(path_to(path, key), None, value)
            elif canonical(old[key]) != canonical(value):
                yield from changes(old[key], value, path_to(path, key))
        yield from (_change(path_to(path, key), value, None) for key, value in old.items() if key not in new)
    elif isinstance(old, list) and isinstance(new, list):
        yield from _array_changes(old, new, path)
    elif not same(old, new):
        yield _change(path, old, new)


def leaves(value: Json, path: str = "") -> Iterator[str]:
    """The value as lines of a path, a tab and some JSON."""
    if isinstance(value, dict | list) and 0 < len(value) <= _LONGEST_LISTED:
        for key, member in members(value):
            yield from leaves(member, path_to(path, key))
    else:
        yield f"{path or '$'}\t{canonical(value).decode()}"


def _change(path: str, previous: Json, value: Json) -> dict[str, Json]:
    return {"path": path or "$", "previous": previous, "value": value}


def _array_changes(old: list[Json], new: list[Json], path: str) -> Iterator[dict[str, Json]]:
    """Members are matched before they are compared, so that one put in front does not change all the others."""
    old_names, new_names = [canonical(member) for member in old], [canonical(member) for member in new]
    differing = [index for index, pair in enumerate(zip(old_names, new_names, strict=False)) if pair[0] != pair[1]]
    gone = [*differing, *range(len(new), len(old))]
    come = [*differing, *range(len(old), len(new))]
    _, left, arrived = _matched(gone, old_names, come, new_names)
    pairs: list[tuple[int, int]] = []
    if len(old) == len(new) and not arrived:
        # Only reordered.
        left = arrived = differing
    elif fields := identifying_fields(old):
        old_keys, new_keys = [_key(member, fields) for member in old], [_key(member, fields) for member in new]
        pairs, left, arrived = _matched(left, old_keys, arrived, new_keys)
    elif len(old) == len(new) and len(differing) <= 2 * len(arrived):
        # Edited in place: the few members that match elsewhere do so by chance.
        left = arrived = differing
    in_place = set(left) & set(arrived)
    pairs += [(index, index) for index in sorted(in_place)]
    left, arrived = [one for one in left if one not in in_place], [one for one in arrived if one not in in_place]
    yield from (_change(path_to(path, index), None, new[index]) for index in arrived)
    for before, after in pairs:
        yield from changes(old[before], new[after], path_to(path, after))
    yield from (_change(path_to(path, index), old[index], None) for index in left)


def _key(member: Json, fields: tuple[str, ...]) -> bytes:
    return canonical([member.get(field) for field in fields] if isinstance(member, dict) else member)


def _matched(
    gone: list[int], old_names: list[bytes], come: list[int], new_names: list[bytes]
) -> tuple[list[tuple[int, int]], list[int], list[int]]:
    """The pairs of positions that have the same name, then the old and the new positions left over."""
    waiting: defaultdict[bytes, deque[int]] = defaultdict(deque)
    for index in gone:
        waiting[old_names[index]].append(index)
    pairs, arrived = [], []
    for index in come:
        if queue := waiting.get(new_names[index]):
            pairs.append((queue.popleft(), index))
        else:
            arrived.append(index)
    return pairs, sorted(index for queue in waiting.values() for index in queue), arrived
