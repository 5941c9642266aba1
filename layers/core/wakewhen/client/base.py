"""What the client's methods share: the connection, typed calls and paging."""

from collections.abc import Iterator, Mapping
from typing import Literal, Self, TypeAlias, TypeVar, cast
from urllib.parse import quote

from wakewhen.client.connection import Connection
from wakewhen.model.values import Json

Fields: TypeAlias = Mapping[str, Json]
Reply = TypeVar("Reply")

PAGE = 1000


class BaseClient:
    def __init__(self, url: str | None = None, key: str | None = None) -> None:
        self.connection = Connection(url, key)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def _call(self, _: type[Reply], method: str, path: str, body: Json = None) -> Reply:
        return cast(Reply, self.connection.call(method, path, body))

    def _pages(self, path: str, field: str, **query: str | int | None) -> Iterator[Json]:
        while True:
            reply = self.connection.call("GET", path, query=query)
            yield from reply[field]
            if not (cursor := reply["nextCursor"]):
                return
            query["cursor"] = cursor


def collection_of(request: Fields) -> Literal["watches", "monitors", "channels"]:
    """Choose the route for a start request. One with a name, but no source or timing, starts a channel."""
    given = {field for field, value in request.items() if value is not None}
    if "script" in given:
        return "monitors"
    watch_fields = given & {"url", "tool", "graphql", "intervalSeconds", "ttlSeconds", "schedule"}
    return "channels" if "name" in given and not watch_fields else "watches"


def segment(name: str) -> str:
    """Quote a name for use as one segment of a path."""
    if not name.strip("."):
        raise ValueError("A name or an id cannot be empty, or only dots.")
    return quote(name, safe=":@")
