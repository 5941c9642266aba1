"""Fetches a page and renders it, and remembers which requests it made."""

from time import monotonic
from urllib.parse import urldefrag

from msgspec.structs import replace

from wakewhen.content.page import Page, PageMemory
from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import KB, REDIRECTS
from wakewhen.model.values import encode
from wakewhen.net.browser.ports import Browser, BrowserRequest
from wakewhen.net.ports import Fetch
from wakewhen.sources.memory import PageRequest
from wakewhen.sources.page import require_success
from wakewhen.sources.rendered import completeness
from wakewhen.sources.rendered.client import SiteClient, remembered
from wakewhen.sources.rendered.load import NOT_SENT, Moved, PageExchange, PageLoad
from wakewhen.sources.rendered.rules import same_origin
from wakewhen.sources.spec import PageSource

RECORD_BYTES = 64 * KB
STILL_LOADING = "The page stayed blank, or still said that it was loading. It may need Chromium (WAKEWHEN_BROWSER)."
_HARMLESS_HEADERS = ("accept", "accept-language", "content-type", "origin", "referer")


class Renderer:
    """A Fetcher for one check that returns rendered pages, so that the page source reads them like any other."""

    def __init__(self, client: SiteClient, browser: Browser, spec: PageSource, earlier: tuple[PageRequest, ...]):
        self._client = client
        self._browser = browser
        self._spec = spec
        self._earlier = earlier
        self._forwards: set[str | None] = set()
        self.exchanges: list[PageExchange] = []
        """The first render's requests and replies. A second render only confirms a change."""
        self.failed: PageExchange | None = None
        self.complete = False

    def fetch(self, request: Fetch) -> Page:
        deadline = monotonic() + request.seconds
        exchanges: list[PageExchange] = []
        is_first = request.forwarded_to not in self._forwards
        self._forwards.add(request.forwarded_to)
        url = request.forwarded_to
        for _ in range(REDIRECTS + 1):
            seconds = max(deadline - monotonic(), 0)
            document = self._client.send(Fetch(request.url, seconds=seconds, forwarded_to=url))
            if exchanges:
                require_success(document)
            exchanges.append(PageExchange(BrowserRequest("document", "GET", url or request.url, {}), document))
            if not _is_web_page(document):
                return replace(document, validators=None, headers=())
            load = PageLoad(self._client, request.url, document, seconds)
            # The fragment is never sent, but many single-page apps keep their route in it.
            fragment = urldefrag(url or request.url).fragment
            address = f"{document.url}#{fragment}" if fragment else document.url
            try:
                snapshot = self._browser.render(address, load.answer, deadline - monotonic())
            except Moved as moved:
                url = moved.url
                continue
            finally:
                exchanges += (made := load.exchanges)
            failed = completeness.needed_but_failed(document.url, made, self._earlier)
            unfinished = completeness.describe(failed) if failed else STILL_LOADING if snapshot.loading else None
            if is_first:
                self.exchanges += exchanges
                self.failed, self.complete = failed, not unfinished
            rendered = Page(document.url, document.status, "text/html; charset=utf-8", snapshot.html.encode())
            return replace(rendered, asked_url=document.asked_url, scripts="ran", unfinished=unfinished)
        raise CheckFailed("too_many_redirects", f"The page moved on more than {REDIRECTS} times. Use the final URL.")

    def requests(self) -> tuple[tuple[PageRequest, ...], bool]:
        """Return the requests to remember, and whether repeating them shows that the page has not changed."""
        if not self.complete:
            return self._earlier or (PageRequest(self._spec.url, 0, PageMemory()),), False
        before = {(each.url, each.body): each.reply for each in self._earlier}
        sent = [each for each in self.exchanges if each.failure is not NOT_SENT and each.request.method != "HEAD"]
        # Replies come in any order, and the record is only written when it differs.
        sent.sort(key=lambda each: (each.request.purpose != "document", each.request.purpose, each.request.url))
        requests = [self._stored(each, before) for each in sent]
        documents = [each.reply.url for each in sent if each.request.purpose == "document"]
        has_secrets = self._spec.credential or self._spec.headers
        repeatable = not has_secrets or all(same_origin(self._spec.url, url) for url in documents)
        while len(encode(requests)) > RECORD_BYTES:
            requests, repeatable = requests[: len(requests) // 2], False
        return tuple(requests), repeatable

    def _stored(self, exchange: PageExchange, before: dict[tuple[str, bytes | None], PageMemory]) -> PageRequest:
        request, reply = exchange.request, exchange.reply
        headers = request.headers
        if self._spec.credential:
            # The page may have traded the credential for a token, which must not be stored in the clear.
            headers = {name: value for name, value in headers.items() if name in _HARMLESS_HEADERS}
        immutable = request.purpose == "script" and "immutable" in dict(reply.headers).get("cache-control", "")
        memory = PageMemory() if immutable else remembered(reply, before.get((request.url, request.body), PageMemory()))
        status = reply.status if exchange.failure is None else 0
        return PageRequest(request.url, status, memory, {} if immutable else headers, request.body, exchange.is_json)


def _is_web_page(reply: Page) -> bool:
    return 200 <= reply.status < 300 and "html" in reply.content_type.lower()
