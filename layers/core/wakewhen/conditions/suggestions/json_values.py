"""Suggests conditions on JSON, whether it is the whole reply or embedded in a page."""

import json
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from wakewhen.conditions.document import Document
from wakewhen.conditions.spec import Condition
from wakewhen.conditions.suggestions.names import lasting_names
from wakewhen.conditions.suggestions.proposals import Proposal, brief
from wakewhen.content.json import jsondata, keys
from wakewhen.model.limits import ITEMS, MB
from wakewhen.model.values import Json

_MOST_VALUES = 100_000
_MOST_SCRIPTS = 100
_LONGEST_SCRIPT = 3 * MB
_NAMES = ("sku", "slug", "code", "symbol", "name", "title")
_OFTEN_WATCHED = re.compile(
    r"(?:current|sale|final|latest|build)?_?(?:price|status|state|conclusion|indicator|tag_name)"
    r"|(?:is)?_?(?:in_?stock|available)|availability|stock|latest|latest_?version",
    re.IGNORECASE,
)
_BOOKKEEPING = re.compile(r"(?i:^[@_$]|(?:^|_)id$|time|date|token|nonce|_at$|url$)|(?:At|Id|ID)$")
_DATA_SCRIPT = re.compile(r"""\s*(?:[{\[]|(?:var |let |const )?[\w.$\['"\]]+\s*=\s*[{\[])""")


class JsonValue(NamedTuple):
    value: Json
    key: str | int
    parent: "JsonValue | None"

    def path(self) -> str:
        """Return its path, naming a record by its id where it has one, since positions shift."""
        if self.parent is None:
            return "$"
        start = "" if self.parent.parent is None else self.parent.path()
        siblings = self.parent.value
        if isinstance(siblings, list) and 1 < len(siblings) <= ITEMS and (field := _naming_field(siblings)):
            name = jsondata.path_to("@", field)
            return f"{start}[?({name}=={json.dumps(self.value[field], ensure_ascii=False)})]"
        return jsondata.path_to(start, self.key)


class JsonSource(NamedTuple):
    root: Json
    selector: str | None = None
    """Of the script that holds it, if it is embedded."""
    most_values: int = _MOST_VALUES

    def values(self) -> Iterator[JsonValue]:
        """Yield its values, the outermost first."""
        queue, room = deque([JsonValue(self.root, "$", None)]), self.most_values
        while queue:
            yield (outer := queue.popleft())
            if isinstance(outer.value, dict | list):
                inner = [JsonValue(value, key, outer) for key, value in islice(jsondata.members(outer.value), room)]
                queue += inner
                room -= len(inner)

    def on_change(self, found: JsonValue) -> Proposal:
        condition = Condition("value", "json_path", self.selector, found.path(), "changed")
        return Proposal(f"{brief(str(found.key))} changes{self._where}", condition)

    def on_new_items(self, found: JsonValue) -> Proposal:
        name = "the list" if found.parent is None else brief(str(found.key))
        return Proposal(
            f"A new item in {name}{self._where}", Condition("new", "new_items", self.selector, found.path())
        )

    @property
    def _where(self) -> str:
        return ", in the page's embedded JSON" if self.selector else ""


def json_sources(document: Document) -> list[JsonSource]:
    if document.kind == "json":
        return [JsonSource(document.json)]
    sources = []
    for script in document.markup.select("script:not([src])")[:_MOST_SCRIPTS] if document.kind == "html" else ():
        if _DATA_SCRIPT.match(text := script.text()) and len(text) <= _LONGEST_SCRIPT:
            kind = script.attrs.get("type") or ""
            names = [
                *lasting_names(script.attributes),
                f'[type="{kind}"]' if re.fullmatch(r"[\w/+-]+json", kind) else "",
            ]
            with suppress(ValueError):
                sources.append(JsonSource(document.without_ignored(jsondata.parse_embedded(text)), f"script{names[0]}"))
    sources = [source._replace(most_values=_MOST_VALUES // len(sources)) for source in sources]
    # A script with a name of its own is the surest to be found again.
    return sorted(sources, key=lambda source: not str(source.selector).startswith("script#"))


def values_where(sources: list[JsonSource], wanted: Callable[[JsonValue], bool]) -> Iterator[Proposal]:
    for source in sources:
        for found in source.values():
            if found.value is not None and not isinstance(found.value, dict | list) and wanted(found):
                yield source.on_change(found)


def often_watched_values(sources: list[JsonSource]) -> Iterator[Proposal]:
    """Yield the first value under each name such as `price`, `status` or `version`."""
    seen: set[str | int] = set()

    def wanted(found: JsonValue) -> bool:
        is_first = found.key not in seen
        seen.add(found.key)
        return is_first and found.value != "" and _OFTEN_WATCHED.fullmatch(str(found.key)) is not None

    return values_where(sources, wanted)


def plain_values(sources: list[JsonSource]) -> Iterator[Proposal]:
    """Yield the outermost values that are no id, time or address. Of embedded JSON, only a named script counts."""
    named = [source for source in sources if source.selector is None or source.selector.startswith("script#")]
    return values_where(named, lambda found: not (_is_in_array(found) or _BOOKKEEPING.search(str(found.key))))


def lists_of_records(sources: list[JsonSource]) -> Iterator[Proposal]:
    """Yield the arrays that are not part of another, the longest first. Embedded ones must have ids and names."""
    lists = [
        (source, found)
        for source in sources
        for found in source.values()
        if isinstance(found.value, list) and len(found.value) <= ITEMS and not _is_in_array(found)
        if source.selector is None or (keys.key_fields(found.value) and {"name", "title"} & found.value[0].keys())
    ]
    for source, found in sorted(lists, key=lambda entry: -len(entry[1].value)):
        yield source.on_new_items(found)


def _is_in_array(found: JsonValue) -> bool:
    return found.parent is not None and (isinstance(found.key, int) or _is_in_array(found.parent))


def _naming_field(records: list[Json]) -> str | None:
    if not all(isinstance(record, dict) for record in records):
        return None
    fields = [*keys.identifying_fields(records), *_NAMES]
    return next(
        (name for name in fields if _has_plain_values(records, name) and keys.tell_apart(records, [name])), None
    )


def _has_plain_values(records: list[Json], name: str) -> bool:
    return all(isinstance(record.get(name), str | int) for record in records)
