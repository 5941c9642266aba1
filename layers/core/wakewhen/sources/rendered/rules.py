"""Which of a page's requests are sent, with which headers, and whose replies the page may read."""

import re
from urllib.parse import urlsplit

import msgspec
from msgspec import Raw, Struct

from wakewhen.content.page import Page
from wakewhen.net.browser.ports import BrowserRequest
from wakewhen.rules.masking import origin
from wakewhen.rules.prefix import covers

_TRACKERS = re.compile(
    r"(?:^|\.)(?:google-analytics|googletagmanager|googlesyndication|hotjar|segment|mixpanel|cloudflareinsights)\.com$"
    r"|(?:^|\.)(?:doubleclick\.net|facebook\.net|clarity\.ms|sentry\.io|plausible\.io)$"
)
_OURS_TO_SET = re.compile(
    r"(?:host|user-agent|cookie|connection|te|upgrade.*|keep-alive|expect|range|if-.*|sec-.*|proxy-.*|priority"
    r"|accept-encoding|content-length|transfer-encoding|x-(?:http-)?method(?:-override)?)"
)


class _Operation(Struct, forbid_unknown_fields=True, rename="camel"):
    query: str
    operation_name: str | None = None
    variables: Raw = Raw()
    extensions: Raw = Raw()


def is_needless(request: BrowserRequest) -> bool:
    """Whether it goes to a well-known tracker, or opens a stream that would never end."""
    streams = request.headers.get("accept") == "text/event-stream" or "transport=polling" in request.url
    return streams or (request.purpose != "document" and bool(_TRACKERS.search(urlsplit(request.url).hostname or "")))


def only_reads(request: BrowserRequest) -> bool:
    """Whether it is a GET, a HEAD or a POST of GraphQL queries. Any other request might write."""
    if request.method in ("GET", "HEAD"):
        return True
    if (request.purpose, request.method) != ("data", "POST"):
        return False
    from wakewhen.model.graphql import GraphQLRequest

    try:
        posted = msgspec.json.decode(request.body or b"", type=_Operation | list[_Operation])
        queries = [GraphQLRequest(query=each.query) for each in (posted if isinstance(posted, list) else [posted])]
    except (ValueError, RecursionError):
        return False
    return bool(queries)


def headers_to_send(request: BrowserRequest, page_url: str) -> dict[str, str]:
    headers = {
        name: value
        for name, value in request.headers.items()
        if not _OURS_TO_SET.fullmatch(name) and value.isascii() and value.isprintable()
    }
    if request.purpose == "data" and (request.body or not same_origin(page_url, request.url)):
        headers["origin"] = origin(page_url)
    return headers


def may_read(page_url: str, reply: Page) -> bool:
    """Apply CORS, which Lightpanda leaves to whoever answers its requests."""
    allowed = dict(reply.headers).get("access-control-allow-origin")
    return same_origin(page_url, reply.url) or allowed in ("*", origin(page_url))


def same_origin(url: str, other: str) -> bool:
    return covers(origin(url), origin(other))
