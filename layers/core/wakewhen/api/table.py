"""Every route that takes a key: its shapes, and the use case that it calls."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from wakewhen.accounts import requests as access
from wakewhen.accounts.policies import PolicyLayer
from wakewhen.accounts.records import Caller
from wakewhen.accounts.requests import SearchRequest
from wakewhen.api.service import Service
from wakewhen.model import replies
from wakewhen.model.errors import invalid
from wakewhen.model.requests import Request, parse
from wakewhen.model.values import Json
from wakewhen.watches.requests import ListRequest, MonitorRequest, PageWatchRequest, RenewRequest, start_model


class Call(NamedTuple):
    caller: Caller
    name: str
    """The path's one variable, if it has one."""
    input: Any
    """The body or the query, as the route's model."""
    base_url: str


@dataclass(frozen=True)
class Route:
    method: str
    path: str
    summary: str
    reply: type
    serve: Callable[[Service, Call], object]
    takes: tuple[type[Request], ...] = ()
    """The model of a GET's query or of any other body. A preview has two."""
    status: int = 200

    @property
    def starts(self) -> bool:
        return self.status == 201 and self.reply is replies.Started

    def parse(self, data: Json, idempotency_key: str | None) -> Request:
        if self.starts and idempotency_key is not None and isinstance(data, dict):
            if data.get("idempotencyKey") not in (None, idempotency_key):
                raise invalid("idempotencyKey", "differs from the Idempotency-Key header: give just one.")
            data = {**data, "idempotencyKey": idempotency_key}
        return parse_input(self.takes, data)


def parse_input(takes: tuple[type[Request], ...], data: Json) -> Request:
    """Only a preview takes more than one model, and its body says which."""
    model: type[Request] = takes[0] if len(takes) == 1 else start_model(data)
    return parse(model, data)


def start(service: Service, call: Call) -> object:
    return service.starter.start(call.caller, call.input, call.base_url)


def _policy_routes(layer: PolicyLayer, path: str, whose: str) -> list[Route]:
    def put(service: Service, call: Call) -> object:
        return service.policies.put(call.caller, layer, call.name or None, call.input and call.input.allow)

    return [
        Route("PUT", path, f"Pin {whose} allow-list (admins)", replies.Policy, put, (access.PolicyRequest,)),
        Route("DELETE", path, f"Lift {whose} allow-list (admins)", replies.Policy, put),
    ]


# fmt: off
ROUTES = [
    Route("POST", "/v1/watches", "Start a page watch", replies.Started, start, (PageWatchRequest,), 201),
    Route("POST", "/v1/monitors", "Start a monitor", replies.Started, start, (MonitorRequest,), 201),
    Route("POST", "/v1/preview", "Check once and store nothing", replies.CheckReport,
          lambda s, c: s.starter.preview(c.caller, c.input), (PageWatchRequest, MonitorRequest)),
    Route("GET", "/v1/watches", "List watches, newest first", replies.WatchList,
          lambda s, c: s.listings.page(c.caller, c.input), (ListRequest,)),
    Route("GET", "/v1/watches/{ref}", "Show a watch", replies.WatchSummary,
          lambda s, c: s.actions.get(c.caller, c.name)),
    Route("DELETE", "/v1/watches/{ref}", "Cancel a watch, named by its ref or its secret", replies.Stopped,
          lambda s, c: s.actions.cancel(c.caller, c.name)),
    Route("POST", "/v1/watches/{ref}/check", "Check a watch now (its owner)", replies.CheckReport,
          lambda s, c: s.actions.check_now(c.caller, c.name)),
    Route("POST", "/v1/watches/{ref}/pause", "Pause a watch (its owner)", replies.WatchSummary,
          lambda s, c: s.actions.pause(c.caller, c.name)),
    Route("POST", "/v1/watches/{ref}/resume", "Resume a watch (its owner)", replies.WatchSummary,
          lambda s, c: s.actions.resume(c.caller, c.name)),
    Route("POST", "/v1/watches/{ref}/renew", "Set a watch's time left (its owner)", replies.WatchSummary,
          lambda s, c: s.actions.renew(c.caller, c.name, c.input.ttl_seconds), (RenewRequest,)),
    Route("POST", "/v1/watches/{ref}/rotate", "Replace a watch's secret (its owner)", replies.Started,
          lambda s, c: s.actions.rotate(c.caller, c.name, c.base_url)),

    Route("GET", "/v1/whoami", "Show what this key may do, and why", replies.Identity,
          lambda s, c: s.policies.whoami(c.caller)),
    Route("PUT", "/v1/org", "Let monitors call tools that write, or not (admins)", replies.OrganisationSummary,
          lambda s, c: s.policies.allow_monitor_writes(c.caller, c.input.allow_monitor_writes),
          (access.OrganisationRequest,)),
    Route("POST", "/v1/keys", "Issue a key (admins)", replies.IssuedKey,
          lambda s, c: s.keys.create(c.caller, c.input), (access.KeyRequest,), 201),
    Route("GET", "/v1/keys", "List keys (admins)", replies.KeyList,
          lambda s, c: s.keys.all(c.caller)),
    Route("POST", "/v1/keys/{id}/rotate", "Give a key a new secret, and keep its watches (admins)", replies.IssuedKey,
          lambda s, c: s.keys.rotate(c.caller, c.name)),
    Route("DELETE", "/v1/keys/{id}", "Delete a key and cancel its watches (admins)", replies.Deleted,
          lambda s, c: s.keys.delete(c.caller, c.name)),
    Route("GET", "/v1/policies", "List policies (admins)", replies.PolicyList,
          lambda s, c: s.policies.all(c.caller)),
    *_policy_routes("org", "/v1/policies/org", "the organisation's"),
    *_policy_routes("user", "/v1/policies/user/{name}", "a user's"),
    *_policy_routes("app", "/v1/policies/app/{name}", "a client app's"),
    Route("GET", "/v1/audit", "Read the audit log, newest first (admins)", replies.AuditPage,
          lambda s, c: s.audit.page(c.caller, c.input.cursor, c.input.limit), (access.AuditRequest,)),

    Route("POST", "/v1/credentials", "Store a credential", replies.CredentialSummary,
          lambda s, c: s.credentials.create(c.caller, c.input), (access.CredentialRequest,), 201),
    Route("GET", "/v1/credentials", "List credentials, without their secrets", replies.CredentialList,
          lambda s, c: s.credentials.all(c.caller)),
    Route("PUT", "/v1/credentials/{urn}", "Replace a credential (its maker)", replies.CredentialSummary,
          lambda s, c: s.credentials.replace(c.caller, c.name, c.input), (access.CredentialUpdate,)),
    Route("DELETE", "/v1/credentials/{urn}", "Delete a credential (its maker, or an admin)", replies.Deleted,
          lambda s, c: s.credentials.delete(c.caller, c.name)),

    Route("GET", "/v1/apps", "List apps", replies.AppList,
          lambda s, c: s.apps.all(c.caller)),
    Route("PUT", "/v1/apps/{name}", "Register an MCP server as an app (admins)", replies.AppSummary,
          lambda s, c: s.apps.put(c.caller, c.name, c.input), (access.AppRequest,)),
    Route("DELETE", "/v1/apps/{name}", "Remove an app (admins)", replies.Deleted,
          lambda s, c: s.apps.delete(c.caller, c.name)),
    Route("PUT", "/v1/apps/{name}/credential", "Use your own credential for an app", replies.AppSummary,
          lambda s, c: s.apps.set_credential(c.caller, c.name, c.input.urn), (access.AppCredentialRequest,)),
    Route("DELETE", "/v1/apps/{name}/credential", "Go back to an app's shared credential", replies.AppSummary,
          lambda s, c: s.apps.set_credential(c.caller, c.name, None)),
    Route("GET", "/v1/tools", "Find the tools that your scripts may call", replies.ToolList,
          lambda s, c: s.apps.search(c.caller, c.input), (SearchRequest,)),
]
# fmt: on
