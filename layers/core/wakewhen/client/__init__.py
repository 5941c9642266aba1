"""The typed Python client: a method for each route. Requests and replies are the API's own JSON."""

import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Literal, Self, TypeAlias, TypeVar, cast
from urllib.parse import quote

from wakewhen.client.connection import Connection, Unreachable, is_passing
from wakewhen.client.following import Events, Watch, place_of, ref_of
from wakewhen.model import replies
from wakewhen.model.enums import Kind, Role
from wakewhen.model.errors import Refusal
from wakewhen.model.limits import HEARTBEAT_SECONDS, WAIT_DEFAULT
from wakewhen.model.values import Json

__all__ = ["Client", "Events", "Refusal", "Unreachable", "Watch"]

Fields: TypeAlias = Mapping[str, Json]
Layer: TypeAlias = Literal["org", "user", "app"]
Reply = TypeVar("Reply")

START_PAUSES = (0.2, 0.6, 1.5)
GRACE_SECONDS = 20
PAGE = 1000


class Client:
    """`url` and `key` default to WAKEWHEN_URL and WAKEWHEN_API_KEY, then to what the wakewhen command has saved."""

    def __init__(self, url: str | None = None, key: str | None = None) -> None:
        self.connection = Connection(url, key)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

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

    def whoami(self) -> replies.Identity:
        return self._call(replies.Identity, "GET", "/v1/whoami")

    def allow_monitor_writes(self, allowed: bool) -> replies.OrganisationSummary:
        return self._call(replies.OrganisationSummary, "PUT", "/v1/org", {"allowMonitorWrites": allowed})

    def create_key(
        self,
        user: str,
        role: Role = "member",
        app: str | None = None,
        allow: Sequence[str] | None = None,
        tools: Sequence[str] | None = None,
    ) -> replies.IssuedKey:
        body = {"user": user, "role": role, "app": app, "allow": allow, "tools": tools}
        return self._call(replies.IssuedKey, "POST", "/v1/keys", body)

    def keys(self) -> replies.KeyList:
        return self._call(replies.KeyList, "GET", "/v1/keys")

    def rotate_key(self, key_id: str) -> replies.IssuedKey:
        return self._call(replies.IssuedKey, "POST", f"/v1/keys/{_segment(key_id)}/rotate")

    def delete_key(self, key_id: str) -> replies.Deleted:
        return self._call(replies.Deleted, "DELETE", f"/v1/keys/{_segment(key_id)}")

    def policies(self) -> replies.PolicyList:
        return self._call(replies.PolicyList, "GET", "/v1/policies")

    def set_policy(self, layer: Layer, name: str | None, allow: Sequence[str]) -> replies.Policy:
        """The organisation's layer has no name."""
        return self._call(replies.Policy, "PUT", _policy_path(layer, name), {"allow": allow})

    def delete_policy(self, layer: Layer, name: str | None = None) -> replies.Policy:
        return self._call(replies.Policy, "DELETE", _policy_path(layer, name))

    def audit(self, page: int = PAGE) -> Iterator[replies.AuditRecord]:
        """Newest first."""
        return self._pages("/v1/audit", "records", limit=page)

    def create_credential(self, request: Fields) -> replies.CredentialSummary:
        return self._call(replies.CredentialSummary, "POST", "/v1/credentials", dict(request))

    def credentials(self) -> replies.CredentialList:
        return self._call(replies.CredentialList, "GET", "/v1/credentials")

    def replace_credential(self, urn: str, request: Fields) -> replies.CredentialSummary:
        return self._call(replies.CredentialSummary, "PUT", f"/v1/credentials/{_segment(urn)}", dict(request))

    def delete_credential(self, urn: str) -> replies.Deleted:
        return self._call(replies.Deleted, "DELETE", f"/v1/credentials/{_segment(urn)}")

    def apps(self) -> replies.AppList:
        return self._call(replies.AppList, "GET", "/v1/apps")

    def put_app(
        self, name: str, url: str, shared_credential: str | None = None, read_only_tools: Sequence[str] = ()
    ) -> replies.AppSummary:
        body = {"url": url, "sharedCredential": shared_credential, "readOnlyTools": read_only_tools}
        return self._call(replies.AppSummary, "PUT", f"/v1/apps/{_segment(name)}", body)

    def delete_app(self, name: str) -> replies.Deleted:
        return self._call(replies.Deleted, "DELETE", f"/v1/apps/{_segment(name)}")

    def set_app_credential(self, name: str, urn: str | None) -> replies.AppSummary:
        """None goes back to the app's shared credential."""
        method, body = ("DELETE", None) if urn is None else ("PUT", {"urn": urn})
        return self._call(replies.AppSummary, method, f"/v1/apps/{_segment(name)}/credential", body)

    def tools(self, words: str = "", limit: int = 20) -> replies.ToolList:
        return cast(replies.ToolList, self.connection.call("GET", "/v1/tools", query={"q": words, "limit": limit}))

    def health(self) -> replies.Health:
        return cast(replies.Health, self.connection.call("GET", "/healthz", keyed=False))

    def openapi(self) -> Json:
        return self.connection.call("GET", "/openapi.json", keyed=False)

    def _call(self, _: type[Reply], method: str, path: str, body: Json = None) -> Reply:
        return cast(Reply, self.connection.call(method, path, body))

    def _pages(self, path: str, field: str, **query: str | int | None) -> Iterator[Json]:
        while True:
            reply = self.connection.call("GET", path, query=query)
            yield from reply[field]
            if not (cursor := reply["nextCursor"]):
                return
            query["cursor"] = cursor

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


def _segment(name: str) -> str:
    if not name.strip("."):
        raise ValueError("A name or an id cannot be empty, or only dots.")
    return quote(name, safe=":@")


def _policy_path(layer: Layer, name: str | None) -> str:
    if (layer == "org") != (name is None):
        raise ValueError("A user's or an app's policy needs its name, and the organisation's has none.")
    return f"/v1/policies/{layer}" + ("" if name is None else f"/{_segment(name)}")
