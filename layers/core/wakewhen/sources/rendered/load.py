"""One load of a page in the browser: answers its requests, and notes what came of each."""

import threading
from typing import NamedTuple
from urllib.parse import urldefrag

from wakewhen.content.page import Page
from wakewhen.model import limits
from wakewhen.model.errors import CheckFailed, Failure
from wakewhen.net.browser.ports import BrowserRequest
from wakewhen.net.ports import Fetch
from wakewhen.schedules.fairness import current_requester, working_for
from wakewhen.sources.graphql import require_data
from wakewhen.sources.rendered import rules
from wakewhen.sources.rendered.client import SiteClient

MOST_REQUESTS = 300
MOST_BYTES = 30 * limits.MB

NO_REPLY_YET = Failure("timeout", "It had no reply in time.")
NOT_SENT = Failure("cancelled", "A watch only reads, so it sends no POST but a GraphQL query.")
NOT_SHARED = Failure("blocked", "Its reply is not shared with the page's origin (CORS).")


class PageExchange(NamedTuple):
    request: BrowserRequest
    reply: Page
    """Its status is 0 if there is none."""
    failure: Failure | None = None

    @property
    def succeeded(self) -> bool:
        return self.failure is None and self.reply.status < 400

    @property
    def is_outage(self) -> bool:
        return self.failure is not NOT_SENT and (self.reply.status in (0, 408) or self.reply.status >= 500)

    @property
    def is_json(self) -> bool:
        return "json" in self.reply.content_type


class Moved(Exception):
    """The page has sent the browser to another page, which needs a load of its own."""

    def __init__(self, url: str) -> None:
        self.url = url


class PageLoad:
    def __init__(self, client: SiteClient, watched_url: str, document: Page, seconds: float) -> None:
        self.document = document
        self._client = client
        # After a redirect to another origin, the page's requests must not carry the watch's headers or credential.
        self._as_owner = rules.same_origin(watched_url, document.url)
        self._seconds = seconds
        self._requester = current_requester()
        self._exchanges: dict[tuple[str, str, bytes | None], PageExchange] = {}
        self._lock = threading.Lock()
        self._requests = self._bytes = 0

    @property
    def exchanges(self) -> list[PageExchange]:
        """The page's requests and replies, in the order that they began. A repeated request has its last result."""
        with self._lock:
            return list(self._exchanges.values())

    def answer(self, request: BrowserRequest) -> Page | None:
        with self._lock:
            self._requests += 1
            if self._requests == 1:
                return self.document
        if self._requests > MOST_REQUESTS or self._bytes > MOST_BYTES:
            limit = f"{MOST_REQUESTS} requests or {MOST_BYTES // limits.MB} MB"
            raise CheckFailed("too_large", f"The page loads more than {limit}. Watch the API that it calls.")
        if not request.url.startswith(("http://", "https://")) or rules.is_needless(request):
            return None
        if request.purpose == "document":
            return self._navigate(request)
        headers = rules.headers_to_send(request, self.document.url)
        exchange = self._exchange(request._replace(url=urldefrag(request.url).url, headers=headers))
        return None if exchange.failure else exchange.reply

    def _navigate(self, request: BrowserRequest) -> Page:
        """Answer a reload, which keeps what the page stored in the browser. Any other address raises Moved."""
        if request.method != "GET":
            raise CheckFailed("unreadable", "The page submits a form by itself, and a watch never does.")
        if urldefrag(request.url).url != self.document.url:
            raise Moved(request.url)
        return self.document

    def _exchange(self, request: BrowserRequest) -> PageExchange:
        nothing = Page(request.url, 0)
        if not rules.only_reads(request):
            return self._note(PageExchange(request, nothing, NOT_SENT))
        self._note(PageExchange(request, nothing, NO_REPLY_YET))
        fetch = Fetch(request.url, request.headers, seconds=self._seconds, method=request.method, body=request.body)
        try:
            # This thread may outlive the check, so it releases its own share of connections and memory.
            with working_for(self._requester):
                reply = self._client.send(fetch, self._as_owner)
            if request.body or "graphql" in request.url:
                require_data(reply)
        except CheckFailed as failed:
            return self._note(PageExchange(request, nothing, failed.failure))
        if request.purpose == "data" and not rules.may_read(self.document.url, reply):
            return self._note(PageExchange(request, reply, NOT_SHARED))
        return self._note(PageExchange(request, reply))

    def _note(self, exchange: PageExchange) -> PageExchange:
        request = exchange.request
        with self._lock:
            self._exchanges[request.method, request.url, request.body] = exchange
            self._bytes += len(exchange.reply.body)
        return exchange
