"""The typed Python client: a method for each route. Requests and replies are the API's own JSON."""

import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, cast

from wakewhen.client.accounts import AccountsClient, Layer
from wakewhen.client.base import PAGE, Fields, collection_of, segment
from wakewhen.client.connection import Connection, Unreachable, is_temporary
from wakewhen.client.following import Events, Inbox, Watch, locate, name_of
from wakewhen.model import replies
from wakewhen.model.enums import ChatService, Kind
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import HEARTBEAT_SECONDS, WAIT_DEFAULT
from wakewhen.model.secrets import REF, ref_in
from wakewhen.model.values import Json

if TYPE_CHECKING:
    from wakewhen.client.apply import Applied

__all__ = ["PAGE", "Client", "Events", "Inbox", "Layer", "Refusal", "Unreachable", "Watch"]

START_PAUSES = (0.2, 0.6, 1.5)
GRACE_SECONDS = 20


class Client(AccountsClient):
    """`url` and `key` default to WAKEWHEN_URL and WAKEWHEN_API_KEY, then to what the wakewhen command has saved."""

    def start(self, request: Fields) -> replies.Started:
        """Start a watch, a monitor or a channel, as the fields say. Retries never start a second one."""
        path = f"/v1/{collection_of(request)}"
        body = {**request, "idempotencyKey": request.get("idempotencyKey") or str(uuid.uuid4())}
        for pause in START_PAUSES:
            try:
                return self._call(replies.Started, "POST", path, body)
            except (Refusal, Unreachable) as error:
                if not is_temporary(error):
                    raise
            time.sleep(pause)
        return self._call(replies.Started, "POST", path, body)

    def preview(self, request: Fields) -> replies.CheckReport:
        return self._call(replies.CheckReport, "POST", "/v1/preview", dict(request))

    def events(self, *watches: Watch, after: int | Mapping[str, int] = 0, timeout: float | None = None) -> Events:
        """Every event of up to 50 watches, until they end. `after` is one cursor, or a cursor for each ref."""
        located = [locate(watch) for watch in watches]
        urls = {url or self.connection.url for url, _ in located}
        if len(urls) != 1:
            raise ValueError("Name at least one watch, and only watches of one service.")
        named = {self.ref(name): name for _, name in located}
        cursors = {
            name if ref_in(name) else ref: after if isinstance(after, int) else after.get(ref, 0)
            for ref, name in named.items()
        }
        return Events(partial(_wait_many, self._connection_to(urls.pop())), cursors, timeout)

    def follow_inbox(self, after: int = 0, timeout: float | None = None, run: str | None = None) -> Inbox:
        """Every event of all your watches, those started later included."""
        return Inbox(partial(self.inbox, run=run), after, timeout)

    def inbox(
        self, after: int | None = None, timeout: float = WAIT_DEFAULT, run: str | None = None
    ) -> replies.InboxReply:
        """Long-poll once for the events of all your watches. Without `after`, return the latest 20 at once."""
        query = {"after": after, "timeout": timeout, "run": run}
        reply = self.connection.call("GET", "/v1/inbox", query=query, seconds=timeout + GRACE_SECONDS)
        return cast(replies.InboxReply, reply)

    def wait(self, watch: Watch, after: int = 0, timeout: float = WAIT_DEFAULT) -> replies.Waited:
        """Long-poll once for a watch's events."""
        url, name = locate(watch)
        keyed = not ref_in(name)
        path = f"{_path(name)}/events" if keyed else f"/m/{name}"
        query = {"after": after, "timeout": timeout, "format": "json"}
        reply = self._connection_to(url).call("GET", path, query=query, keyed=keyed, seconds=timeout + GRACE_SECONDS)
        return cast(replies.Waited, reply)

    def wait_many(self, after: Mapping[str, int], timeout: float = WAIT_DEFAULT) -> replies.WaitedMany:
        """Long-poll once for several watches, given a cursor for each secret, ref or name."""
        return _wait_many(self.connection, after, timeout)

    def stream(self, watch: Watch, after: int = 0) -> Iterator[str]:
        """The lines of one connection to the text stream."""
        return self._lines(watch, "stream", {"after": after})

    def help(self, watch: Watch) -> str:
        return "\n".join(self._lines(watch, "help", {}))

    def watches(
        self, status: str = "live", kind: Kind | None = None, user: str | None = None, page: int = PAGE, words: str = ""
    ) -> Iterator[replies.WatchSummary]:
        """List watches, newest first. `status` is live, failing, fired, ended, all, or one status."""
        return self._pages("/v1/watches", "watches", status=status, kind=kind, user=user, limit=page, q=words)

    def get(self, watch: Watch) -> replies.WatchDetail:
        return self._call(replies.WatchDetail, "GET", _path(watch))

    def ref(self, watch: Watch) -> str:
        """A watch's ref. Only a name needs a request."""
        name = name_of(watch)
        return name if REF.fullmatch(name) else self.get(name)["ref"]

    def edit(self, watch: Watch, changes: Fields) -> replies.Edited:
        """Replace these fields of the start request. None resets a field."""
        return self._call(replies.Edited, "PATCH", _path(watch), dict(changes))

    def history(self, watch: Watch) -> replies.History:
        return self._call(replies.History, "GET", f"{_path(watch)}/history")

    def stop(self, watch: Watch) -> replies.Stopped:
        return self._call(replies.Stopped, "DELETE", _path(watch))

    def check(self, watch: Watch) -> replies.CheckReport:
        return self._call(replies.CheckReport, "POST", f"{_path(watch)}/check")

    def pause(self, watch: Watch) -> replies.WatchSummary:
        return self._call(replies.WatchSummary, "POST", f"{_path(watch)}/pause")

    def resume(self, watch: Watch) -> replies.WatchSummary:
        return self._call(replies.WatchSummary, "POST", f"{_path(watch)}/resume")

    def renew(self, watch: Watch, seconds: int) -> replies.WatchSummary:
        return self._call(replies.WatchSummary, "POST", f"{_path(watch)}/renew", {"ttlSeconds": seconds})

    def rotate(self, watch: Watch) -> replies.Started:
        return self._call(replies.Started, "POST", f"{_path(watch)}/rotate")

    def apply(self, requests: Sequence[Fields], dry_run: bool = False, prune: bool = False) -> list["Applied"]:
        """Start, edit and renew your watches to match these start requests, by name."""
        from wakewhen.client.apply import apply

        return list(apply(self, requests, dry_run, prune))

    def put_destination(self, name: str, url: str, service: ChatService | None = None) -> replies.DestinationSummary:
        body = {"url": url, "type": service}
        return self._call(replies.DestinationSummary, "PUT", f"/v1/destinations/{segment(name)}", body)

    def destinations(self) -> replies.DestinationList:
        return self._call(replies.DestinationList, "GET", "/v1/destinations")

    def delete_destination(self, name: str) -> replies.Deleted:
        return self._call(replies.Deleted, "DELETE", f"/v1/destinations/{segment(name)}")

    def conditions(self) -> Json:
        """The catalogue of condition types, with their fields and operators."""
        return self.connection.call("GET", "/v1/conditions")

    def health(self) -> replies.Health:
        return cast(replies.Health, self.connection.call("GET", "/healthz", keyed=False))

    def openapi(self) -> Json:
        return self.connection.call("GET", "/openapi.json", keyed=False)

    def _lines(self, watch: Watch, route: str, query: Mapping[str, int]) -> Iterator[str]:
        url, secret = locate(watch)
        if not ref_in(secret):
            raise ValueError("The text stream and its help need the watch's secret. `events` takes a ref or a name.")
        connection, silence = self._connection_to(url), HEARTBEAT_SECONDS + GRACE_SECONDS
        with connection.open("GET", f"/m/{secret}/{route}", query=query, keyed=False, seconds=silence) as response:
            yield from (line.decode() for line in response.iter_lines(chunk_size=None))

    def _connection_to(self, url: str | None) -> Connection:
        """Connect to the service that a wait address names, since its secret must go to no other."""
        return self.connection if url in (None, self.connection.url) else Connection(url, key="")


def _path(watch: Watch) -> str:
    return f"/v1/watches/{segment(name_of(watch))}"


def _wait_many(connection: Connection, after: Mapping[str, int], timeout: float) -> replies.WaitedMany:
    body = {"after": dict(after), "timeout": timeout}
    keyed = not all(map(ref_in, after))
    reply = connection.call("POST", "/v1/wait", body, keyed=keyed, seconds=timeout + GRACE_SECONDS)
    return cast(replies.WaitedMany, reply)
