"""The routes behind signing in: console links, approving an OAuth client, and the grants that result."""

from typing import Annotated

from aws_lambda_powertools.event_handler.openapi.params import Query

from wakewhen.accounts.requests import DryRunQuery, SessionRequest
from wakewhen.api.context import Context
from wakewhen.api.routes.resolver import PUBLIC, new_router
from wakewhen.api.service import Service
from wakewhen.model import replies

router = new_router()


@router.post("/v1/sign-in-links", summary="Make a single-use link that signs in to the console", status_code=201)
def create_sign_in_link(context: Context) -> replies.SignInLink:
    return context.service.sessions.link(context.caller, context.base_url)


@router.post("/v1/sessions", summary="Trade a sign-in link's code for a token", status_code=201, security=PUBLIC)
def open_session(service: Service, body: SessionRequest) -> replies.ConsoleSession:
    return service.sessions.open(body.code)


@router.get("/v1/authorizations/<request>", summary="Show what an OAuth client is asking for")
def show_authorization(context: Context, request: str) -> replies.AuthorizationSummary:
    return context.service.approvals.show(context.caller, request)


@router.post("/v1/authorizations/<request>/approve", summary="Let an OAuth client act as you")
def approve_authorization(context: Context, request: str) -> replies.AuthorizationAnswer:
    return context.service.approvals.approve(context.caller, request)


@router.post("/v1/authorizations/<request>/deny", summary="Deny an OAuth client's request")
def deny_authorization(context: Context, request: str) -> replies.AuthorizationAnswer:
    return context.service.approvals.deny(context.caller, request)


@router.get("/v1/grants", summary="List your OAuth grants, or for an admin, everyone's")
def list_grants(context: Context) -> replies.GrantList:
    return context.service.grants.all(context.caller)


@router.delete("/v1/grants/<grant>", summary="Revoke a grant and cancel its watches (its user, or an admin)")
def delete_grant(
    context: Context, grant: str, query: Annotated[DryRunQuery, Query()]
) -> replies.Deleted | replies.Impact:
    return context.service.grants.delete(context.caller, grant, query.dry_run)
