"""The routes that start, find and manage watches."""

from typing import Annotated, TypeVar

from aws_lambda_powertools.event_handler.openapi.params import Header, Query

from wakewhen.api.context import Context
from wakewhen.api.routes.resolver import new_router
from wakewhen.conditions import catalogue
from wakewhen.model import replies
from wakewhen.model.errors import invalid
from wakewhen.model.requests import parse
from wakewhen.model.values import Json
from wakewhen.watches.managing.requests import ListRequest, RenewRequest
from wakewhen.watches.starting.requests import MonitorRequest, PageWatchRequest, Preview, StartRequest

router = new_router()

IdempotencyKey = Annotated[str | None, Header(alias="Idempotency-Key")]
Start = TypeVar("Start", bound=StartRequest)


@router.post("/v1/watches", summary="Start a page watch", status_code=201)
def start_watch(context: Context, body: PageWatchRequest, idempotency_key: IdempotencyKey = None) -> replies.Started:
    return context.service.starter.start(context.caller, with_idempotency_key(body, idempotency_key), context.base_url)


@router.post("/v1/monitors", summary="Start a monitor", status_code=201)
def start_monitor(context: Context, body: MonitorRequest, idempotency_key: IdempotencyKey = None) -> replies.Started:
    return context.service.starter.start(context.caller, with_idempotency_key(body, idempotency_key), context.base_url)


@router.post("/v1/preview", summary="Check once and store nothing")
def preview(context: Context, body: Preview) -> replies.CheckReport:
    return context.service.starter.preview(context.caller, body)


@router.get("/v1/conditions", summary="List the condition types, with their fields and operators")
def list_conditions(context: Context) -> dict[str, Json]:
    return catalogue.as_json()


@router.get("/v1/watches", summary="List watches, newest first")
def list_watches(context: Context, query: Annotated[ListRequest, Query()]) -> replies.WatchList:
    return context.service.listings.page(context.caller, query)


@router.get("/v1/watches/<ref>", summary="Show a watch; for its owner, with its definition and readings")
def show_watch(context: Context, ref: str) -> replies.WatchDetail:
    return context.service.details.get(context.caller, ref)


@router.patch("/v1/watches/<ref>", summary="Change any field but the source (its owner)")
def edit_watch(context: Context, ref: str, body: dict[str, Json]) -> replies.Edited:
    return context.service.editor.edit(context.caller, ref, body)


@router.get("/v1/watches/<ref>/history", summary="List a watch's readings, oldest first (its owner)")
def watch_history(context: Context, ref: str) -> replies.History:
    return context.service.actions.history(context.caller, ref)


@router.delete("/v1/watches/<ref>", summary="Cancel a watch, named by its ref or its secret")
def cancel_watch(context: Context, ref: str) -> replies.Stopped:
    return context.service.actions.cancel(context.caller, ref)


@router.post("/v1/watches/<ref>/check", summary="Check a watch now (its owner)")
def check_watch(context: Context, ref: str) -> replies.CheckReport:
    return context.service.actions.check_now(context.caller, ref)


@router.post("/v1/watches/<ref>/pause", summary="Pause a watch (its owner)")
def pause_watch(context: Context, ref: str) -> replies.WatchSummary:
    return context.service.actions.pause(context.caller, ref)


@router.post("/v1/watches/<ref>/resume", summary="Resume a watch (its owner)")
def resume_watch(context: Context, ref: str) -> replies.WatchSummary:
    return context.service.actions.resume(context.caller, ref)


@router.post("/v1/watches/<ref>/renew", summary="Set a watch's time left (its owner)")
def renew_watch(context: Context, ref: str, body: RenewRequest) -> replies.WatchSummary:
    return context.service.actions.renew(context.caller, ref, body.ttl_seconds)


@router.post("/v1/watches/<ref>/rotate", summary="Replace a watch's secret (its owner)")
def rotate_watch(context: Context, ref: str) -> replies.Started:
    return context.service.actions.rotate(context.caller, ref, context.base_url)


def with_idempotency_key(body: Start, header: str | None) -> Start:
    """The request, with the Idempotency-Key header as its `idempotencyKey`."""
    if header is None:
        return body
    if body.idempotency_key not in (None, header):
        raise invalid("idempotencyKey", "differs from the Idempotency-Key header: give just one.")
    return body.model_copy(update={"idempotency_key": parse(StartRequest, {"idempotencyKey": header}).idempotency_key})
