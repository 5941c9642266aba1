"""The routes for chat destinations."""

from wakewhen.api.context import Context
from wakewhen.api.routes.resolver import new_router
from wakewhen.model import replies
from wakewhen.model.enums import ChatService
from wakewhen.model.requests import Request, Url

router = new_router()


class DestinationRequest(Request):
    url: Url
    type: ChatService | None = None


@router.put("/v1/destinations/<name>", summary="Store a chat address, for `notify`")
def put_destination(context: Context, name: str, body: DestinationRequest) -> replies.DestinationSummary:
    return context.service.destinations.put(context.caller, name, body.url, body.type)


@router.get("/v1/destinations", summary="List your chat destinations, without their addresses")
def list_destinations(context: Context) -> replies.DestinationList:
    return context.service.destinations.all(context.caller)


@router.delete("/v1/destinations/<name>", summary="Remove a chat destination")
def delete_destination(context: Context, name: str) -> replies.Deleted:
    return context.service.destinations.delete(context.caller, name)
