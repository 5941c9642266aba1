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
    old_names, new_names = [canonical(member) for member in old], [canonical(member) for member in new]
    differing = [index for index, pair in enumerate(zip(old_names, new_names, strict=False)) if pair[0] != pair[1]]
    gone = [*differing, *range(len(new), len(old))]
    come = [*differing, *range(len(old), len(new))]
    _, left, arrived = _matched(gone, old_names, come, new_names)
    fields: tuple[str, ...] = ()
    if len(old) == len(new) and not arrived:
        # Only reordered.
        left = arrived = differing
    elif fields := key_fields(old or new):
        old_names, new_names = [_key(member, fields) for member in old], [_key(member, fields) for member in new]
    elif len(old) == len(new) and len(differing) <= 2 * len(arrived):
        # Edited in place: the few members that match elsewhere do so by chance.
        left = arrived = differing
    if not fields:
        old_names = new_names = [b"%d" % index for index in range(max(len(old), len(new)))]
    pairs, left, arrived = _matched(left, old_names, arrived, new_names)
    yield from (_change(member_path(path, index, new[index], fields), None, new[index]) for index in arrived)
    for before, after in pairs:
        yield from changes(old[before], new[after], member_path(path, after, new[after], fields))
    yield from (_change(member_path(path, index, old[index], fields), old[index], None) for index in left)


def _key(member: Json, fields: tuple[str, ...]) -> bytes:
    return canonical([key_text(member.get(field)) for field in fields] if isinstance(member, dict) else member)


def _matched(
    gone: list[int], old_names: list[bytes], come: list[int], new_names: list[bytes]
) -> tuple[list[tuple[int, int]], list[int], list[int]]:
    """Return the pairs of positions that have the same name, then the old and the new positions left over."""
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
