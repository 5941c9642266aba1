"""The routes for apps, which are MCP servers, and their tools."""

from typing import Annotated

from aws_lambda_powertools.event_handler.openapi.params import Query

from wakewhen.accounts.requests import AppCredentialRequest, AppRequest, SearchRequest
from wakewhen.api.context import Context
from wakewhen.api.routes.resolver import new_router
from wakewhen.model import replies

router = new_router()


@router.get("/v1/apps", summary="List apps")
def list_apps(context: Context) -> replies.AppList:
    return context.service.apps.all(context.caller)


@router.put("/v1/apps/<name>", summary="Register an MCP server as an app (admins)")
def put_app(context: Context, name: str, body: AppRequest) -> replies.AppSummary:
    return context.service.apps.put(context.caller, name, body)


@router.delete("/v1/apps/<name>", summary="Remove an app (admins)")
def delete_app(context: Context, name: str) -> replies.Deleted:
    return context.service.apps.delete(context.caller, name)


@router.put("/v1/apps/<name>/credential", summary="Use your own credential for an app")
def set_app_credential(context: Context, name: str, body: AppCredentialRequest) -> replies.AppSummary:
    return context.service.apps.set_credential(context.caller, name, body.urn)


@router.delete("/v1/apps/<name>/credential", summary="Go back to an app's shared credential")
def clear_app_credential(context: Context, name: str) -> replies.AppSummary:
    return context.service.apps.set_credential(context.caller, name, None)


@router.get("/v1/tools", summary="Find the tools that your scripts may call")
def search_tools(context: Context, query: Annotated[SearchRequest, Query()]) -> replies.ToolList:
    return context.service.apps.search(context.caller, query)
