"""Where two JSON values differ, by path."""

from collections import defaultdict, deque
from collections.abc import Iterator

from wakewhen.content.json.jsondata import canonical, path_to, same
from wakewhen.content.json.keys import key_fields, key_text
from wakewhen.model.values import Json

_LONGEST_KEY = 120


def changes(old: Json, new: Json, path: str = "") -> Iterator[dict[str, Json]]:
    """Yield each difference. A member that only one side has is null on the other. The whole value's path is `$`."""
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


def member_path(path: str, index: int, member: Json, fields: tuple[str, ...]) -> str:
    """Return the path of an array's member: by its id, as in `fires[?(@.id=="oak")]`, or else by its index."""
    values = [member.get(field) for field in fields] if isinstance(member, dict) else []
    if values and all(type(value) in (str, int, float) and value != "" for value in values):
        tests = (f"{path_to('@', name)}=={canonical(one).decode()}" for name, one in zip(fields, values, strict=True))
        if len(test := " && ".join(tests)) <= _LONGEST_KEY:
            return f"{path}[?({test})]"
    return path_to(path, index)


def _change(path: str, previous: Json, value: Json) -> dict[str, Json]:
    return {"path": path or "$", "previous": previous, "value": value}


def _array_changes(old: list[Json], new: list[Json], path: str) -> Iterator[dict[str, Json]]:
    """Match members by content, then by id or else by index, so that one put in front does not change the others."""
    old_keys, new_keys = [canonical(member) for member in old], [canonical(member) for member in new]
    differing = [index for index, pair in enumerate(zip(old_keys, new_keys, strict=False)) if pair[0] != pair[1]]
    old_indexes = [*differing, *range(len(new), len(old))]
    new_indexes = [*differing, *range(len(old), len(new))]
    _, removed, added = _matched(old_indexes, old_keys, new_indexes, new_keys)
    fields: tuple[str, ...] = ()
    if len(old) == len(new) and not added:
        # Only reordered.
        removed = added = differing
    elif fields := key_fields(old or new):
        old_keys, new_keys = [_key(member, fields) for member in old], [_key(member, fields) for member in new]
    elif len(old) == len(new) and len(differing) <= 2 * len(added):
        # Edited in place: the few members that match elsewhere do so by chance.
        removed = added = differing
    if not fields:
        old_keys = new_keys = [b"%d" % index for index in range(max(len(old), len(new)))]
    pairs, removed, added = _matched(removed, old_keys, added, new_keys)
    yield from (_change(member_path(path, index, new[index], fields), None, new[index]) for index in added)
    for before, after in pairs:
        yield from changes(old[before], new[after], member_path(path, after, new[after], fields))
    yield from (_change(member_path(path, index, old[index], fields), old[index], None) for index in removed)


def _key(member: Json, fields: tuple[str, ...]) -> bytes:
    return canonical([key_text(member.get(field)) for field in fields] if isinstance(member, dict) else member)


def _matched(
    old_indexes: list[int], old_keys: list[bytes], new_indexes: list[int], new_keys: list[bytes]
) -> tuple[list[tuple[int, int]], list[int], list[int]]:
    """Return the pairs of positions that have the same key, then the old and the new positions left over."""
    waiting: defaultdict[bytes, deque[int]] = defaultdict(deque)
    for index in old_indexes:
        waiting[old_keys[index]].append(index)
    pairs, added = [], []
    for index in new_indexes:
        if queue := waiting.get(new_keys[index]):
            pairs.append((queue.popleft(), index))
        else:
            added.append(index)
    return pairs, sorted(index for queue in waiting.values() for index in queue), added
