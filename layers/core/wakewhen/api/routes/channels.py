"""The routes that start a channel, and that take its posts."""

from wakewhen.api.context import Context
from wakewhen.api.routes.resolver import PUBLIC, RawRequest, new_router
from wakewhen.api.routes.watches import IdempotencyKey, with_idempotency_key
from wakewhen.api.service import Service
from wakewhen.model import replies
from wakewhen.watches.starting.requests import ChannelRequest

router = new_router()


@router.post("/v1/channels", summary="Start a channel, which others post events to", status_code=201)
def start_channel(context: Context, body: ChannelRequest, idempotency_key: IdempotencyKey = None) -> replies.Started:
    return context.service.starter.start(context.caller, with_idempotency_key(body, idempotency_key), context.base_url)


@router.post("/c/<secret>", summary="Post to a channel", security=PUBLIC)
def post_to_channel(service: Service, secret: str, request: RawRequest) -> replies.Posted:
    return service.posts.post(secret, request.headers, request.body)
