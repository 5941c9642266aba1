"""The routes for the organisation, its keys, its policies and its audit log."""

from typing import Annotated

from aws_lambda_powertools.event_handler.openapi.params import Query

from wakewhen.accounts.requests import AuditRequest, DryRunQuery, KeyRequest, OrganisationRequest, PolicyRequest
from wakewhen.api.context import Context
from wakewhen.api.routes.resolver import new_router
from wakewhen.model import replies

router = new_router()


@router.get("/v1/whoami", summary="Show what this key may do, and why")
def whoami(context: Context) -> replies.Identity:
    return context.service.policies.whoami(context.caller)


@router.put("/v1/org", summary="Let monitors call tools that write, or not (admins)")
def update_organisation(context: Context, body: OrganisationRequest) -> replies.OrganisationSummary:
    return context.service.policies.allow_monitor_writes(context.caller, body.allow_monitor_writes)


@router.post("/v1/keys", summary="Issue a key (admins)", status_code=201)
def create_key(context: Context, body: KeyRequest) -> replies.IssuedKey:
    return context.service.keys.create(context.caller, body)


@router.get("/v1/keys", summary="List keys (admins)")
def list_keys(context: Context) -> replies.KeyList:
    return context.service.keys.all(context.caller)


@router.post("/v1/keys/<id>/rotate", summary="Give a key a new secret, and keep its watches (admins)")
def rotate_key(context: Context, id: str) -> replies.IssuedKey:  # noqa: A002
    return context.service.keys.rotate(context.caller, id)


@router.delete("/v1/keys/<id>", summary="Delete a key and cancel its watches (admins)")
def delete_key(
    context: Context,
    id: str,  # noqa: A002
    query: Annotated[DryRunQuery, Query()],
) -> replies.Deleted | replies.Impact:
    return context.service.keys.delete(context.caller, id, query.dry_run)


@router.get("/v1/policies", summary="List policies (admins)")
def list_policies(context: Context) -> replies.PolicyList:
    return context.service.policies.all(context.caller)


@router.put("/v1/policies/org", summary="Set the organisation's allow-list (admins)")
def set_org_policy(
    context: Context, body: PolicyRequest, query: Annotated[DryRunQuery, Query()]
) -> replies.Policy | replies.Impact:
    return context.service.policies.put(context.caller, "org", None, body.allow, query.dry_run)


@router.delete("/v1/policies/org", summary="Lift the organisation's allow-list (admins)")
def lift_org_policy(context: Context) -> replies.Policy:
    return context.service.policies.delete(context.caller, "org", None)


@router.put("/v1/policies/user/<name>", summary="Set a user's allow-list (admins)")
def set_user_policy(
    context: Context, name: str, body: PolicyRequest, query: Annotated[DryRunQuery, Query()]
) -> replies.Policy | replies.Impact:
    return context.service.policies.put(context.caller, "user", name, body.allow, query.dry_run)


@router.delete("/v1/policies/user/<name>", summary="Lift a user's allow-list (admins)")
def lift_user_policy(context: Context, name: str) -> replies.Policy:
    return context.service.policies.delete(context.caller, "user", name)


@router.put("/v1/policies/app/<name>", summary="Set a client app's allow-list (admins)")
def set_app_policy(
    context: Context, name: str, body: PolicyRequest, query: Annotated[DryRunQuery, Query()]
) -> replies.Policy | replies.Impact:
    return context.service.policies.put(context.caller, "app", name, body.allow, query.dry_run)


@router.delete("/v1/policies/app/<name>", summary="Lift a client app's allow-list (admins)")
def lift_app_policy(context: Context, name: str) -> replies.Policy:
    return context.service.policies.delete(context.caller, "app", name)


@router.get("/v1/audit", summary="Read the audit log, newest first (admins)")
def read_audit_log(context: Context, query: Annotated[AuditRequest, Query()]) -> replies.AuditPage:
    return context.service.audit.page(context.caller, query)
