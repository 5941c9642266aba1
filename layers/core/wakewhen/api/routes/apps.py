"""The routes for apps, which are MCP servers, and their tools."""

from typing import Annotated

from aws_lambda_powertools.event_handler.openapi.params import Query

from wakewhen.accounts.requests import (
    AppCallbackRequest,
    AppCredentialRequest,
    AppLoginRequest,
    AppRequest,
    DryRunQuery,
    ReadOnlyToolsRequest,
    SearchRequest,
)
from wakewhen.api.context import Context
from wakewhen.api.routes.resolver import new_router
from wakewhen.model import replies

router = new_router()


@router.get("/v1/apps", summary="List apps")
def list_apps(context: Context) -> replies.AppList:
    return context.service.app_registry.all(context.caller)


@router.put("/v1/apps/<name>", summary="Register an MCP server as an app (admins)")
def put_app(
    context: Context, name: str, body: AppRequest, query: Annotated[DryRunQuery, Query()]
) -> replies.AppSummary | replies.Impact:
    return context.service.app_registry.put(context.caller, name, body, query.dry_run)


@router.delete("/v1/apps/<name>", summary="Remove an app (admins)")
def delete_app(context: Context, name: str, query: Annotated[DryRunQuery, Query()]) -> replies.Deleted | replies.Impact:
    return context.service.app_registry.delete(context.caller, name, query.dry_run)


@router.put("/v1/apps/<name>/credential", summary="Use your own credential for an app")
def set_app_credential(context: Context, name: str, body: AppCredentialRequest) -> replies.AppSummary:
    return context.service.app_access.set_credential(context.caller, name, body.urn)


@router.delete("/v1/apps/<name>/credential", summary="Sign out of an app, or stop using your own credential")
def clear_app_credential(context: Context, name: str) -> replies.AppSummary:
    return context.service.app_access.set_credential(context.caller, name, None)


@router.put("/v1/apps/<name>/read-only-tools", summary="Say which of an app's tools only read (admins)")
def set_read_only_tools(context: Context, name: str, body: ReadOnlyToolsRequest) -> replies.AppSummary:
    return context.service.app_registry.set_read_only_tools(context.caller, name, body.read_only_tools)


@router.post("/v1/apps/<name>/login", summary="Begin signing in to an app by OAuth")
def begin_app_login(context: Context, name: str, body: AppLoginRequest) -> replies.AppLogin:
    return context.service.app_access.begin_login(context.caller, name, context.base_url, body.port)


@router.post("/v1/apps/<name>/login/finish", summary="Finish signing in to an app")
def finish_app_login(context: Context, name: str, body: AppCallbackRequest) -> replies.AppSummary:
    return context.service.app_access.finish_login(context.caller, name, body.callback_url)


@router.get("/v1/tools", summary="Find the tools that your scripts may call")
def search_tools(context: Context, query: Annotated[SearchRequest, Query()]) -> replies.ToolList:
    return context.service.tool_search.search(context.caller, query)
