"""The typed Python client: a method for each route. Requests and replies are the API's own JSON."""

import time
import uuid
from collections.abc import Iterator, Mapping
from functools import partial
from typing import cast

from wakewhen.client.accounts import AccountsClient, Layer
from wakewhen.client.base import PAGE, Fields
from wakewhen.client.connection import Connection, Unreachable, is_passing
from wakewhen.client.following import Events, Watch, place_of, ref_of
from wakewhen.model import replies
from wakewhen.model.enums import Kind
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import HEARTBEAT_SECONDS, WAIT_DEFAULT
from wakewhen.model.values import Json

__all__ = ["PAGE", "Client", "Events", "Layer", "Refusal", "Unreachable", "Watch"]

START_PAUSES = (0.2, 0.6, 1.5)
GRACE_SECONDS = 20


class Client(AccountsClient):
    """`url` and `key` default to WAKEWHEN_URL and WAKEWHEN_API_KEY, then to what the wakewhen command has saved."""

    def start(self, request: Fields) -> replies.Started:
        """A monitor if the request has a `script`, else a page watch. However often it is sent, one watch starts."""
        path = "/v1/watches" if request.get("script") is None else "/v1/monitors"
        body = {**request, "idempotencyKey": request.get("idempotencyKey") or str(uuid.uuid4())}
        for pause in START_PAUSES:
            try:
                return self._call(replies.Started, "POST", path, body)
            except (Refusal, Unreachable) as error:
                if not is_passing(error):
                    raise
            time.sleep(pause)
        return self._call(replies.Started, "POST", path, body)

    def preview(self, request: Fields) -> replies.CheckReport:
        return self._call(replies.CheckReport, "POST", "/v1/preview", dict(request))

    def events(self, *watches: Watch, after: int | Mapping[str, int] = 0, timeout: float | None = None) -> Events:
        """Every event of up to 50 watches, until they end. `after` is one cursor, or a cursor for each ref."""
        places = [place_of(watch) for watch in watches]
        urls = {url or self.connection.url for url, _ in places}
        if len(urls) != 1:
            raise ValueError("Name at least one watch, and only watches of one service.")
        cursors = {secret: after if isinstance(after, int) else after.get(ref_of(secret), 0) for _, secret in places}
        return Events(partial(_wait_many, self._connection_to(urls.pop())), cursors, timeout)

    def wait(self, watch: Watch, after: int = 0, timeout: float = WAIT_DEFAULT) -> replies.Waited:
        """One long-poll."""
        url, secret = place_of(watch)
        query = {"after": after, "timeout": timeout, "format": "json"}
        reply = self._connection_to(url).call(
            "GET", f"/m/{secret}", query=query, keyed=False, seconds=timeout + GRACE_SECONDS
        )
        return cast(replies.Waited, reply)

    def wait_many(self, after: Mapping[str, int], timeout: float = WAIT_DEFAULT) -> replies.WaitedMany:
        """One long-poll, given a cursor for each secret."""
        return _wait_many(self.connection, after, timeout)

    def stream(self, watch: Watch, after: int = 0) -> Iterator[str]:
        """The lines of one connection to the text stream."""
        return self._lines(watch, "stream", {"after": after})

    def help(self, watch: Watch) -> str:
        return "\n".join(self._lines(watch, "help", {}))

    def watches(
        self, status: str = "live", kind: Kind | None = None, user: str | None = None, page: int = PAGE
    ) -> Iterator[replies.WatchSummary]:
        """Newest first. `status` is live, all, or one status."""
        return self._pages("/v1/watches", "watches", status=status, kind=kind, user=user, limit=page)

    def get(self, watch: Watch) -> replies.WatchSummary:
        return self._call(replies.WatchSummary, "GET", f"/v1/watches/{ref_of(watch)}")

    def stop(self, watch: Watch) -> replies.Stopped:
        return self._call(replies.Stopped, "DELETE", f"/v1/watches/{ref_of(watch)}")

    def check(self, watch: Watch) -> replies.CheckReport:
        return self._call(replies.CheckReport, "POST", f"/v1/watches/{ref_of(watch)}/check")

    def pause(self, watch: Watch) -> replies.WatchSummary:
        return self._call(replies.WatchSummary, "POST", f"/v1/watches/{ref_of(watch)}/pause")

    def resume(self, watch: Watch) -> replies.WatchSummary:
        return self._call(replies.WatchSummary, "POST", f"/v1/watches/{ref_of(watch)}/resume")

    def renew(self, watch: Watch, seconds: int) -> replies.WatchSummary:
        return self._call(replies.WatchSummary, "POST", f"/v1/watches/{ref_of(watch)}/renew", {"ttlSeconds": seconds})

    def rotate(self, watch: Watch) -> replies.Started:
        return self._call(replies.Started, "POST", f"/v1/watches/{ref_of(watch)}/rotate")

    def health(self) -> replies.Health:
        return cast(replies.Health, self.connection.call("GET", "/healthz", keyed=False))

    def openapi(self) -> Json:
        return self.connection.call("GET", "/openapi.json", keyed=False)

    def _lines(self, watch: Watch, route: str, query: Mapping[str, int]) -> Iterator[str]:
        url, secret = place_of(watch)
        connection, silence = self._connection_to(url), HEARTBEAT_SECONDS + GRACE_SECONDS
        with connection.open("GET", f"/m/{secret}/{route}", query=query, keyed=False, seconds=silence) as response:
            yield from (line.decode() for line in response.iter_lines(chunk_size=None))

    def _connection_to(self, url: str | None) -> Connection:
        """A secret goes only to the service that its wait address names."""
        return self.connection if url in (None, self.connection.url) else Connection(url, key="")


def _wait_many(connection: Connection, after: Mapping[str, int], timeout: float) -> replies.WaitedMany:
    body = {"after": dict(after), "timeout": timeout}
    reply = connection.call("POST", "/v1/wait", body, keyed=False, seconds=timeout + GRACE_SECONDS)
    return cast(replies.WaitedMany, reply)
