"""Decides whether a failed request has left a rendered page incomplete.

Healthy pages have failing requests too: for an optional file, a sign-in status or a visitor counter. If those counted,
the watch could never read the page. So a request is judged by whether it worked in the last complete render. Only a
new request is judged by its address and status.
"""

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from wakewhen.model.errors import CheckFailed
from wakewhen.rules.masking import shown_url
from wakewhen.sources.memory import PageRequest
from wakewhen.sources.rendered.load import NOT_SENT, PageExchange

_TELEMETRY = re.compile(r"\b(?:track\w*|analytics|collect|logs?|metrics?|events?|beacon|rum|telemetry|ping|hit)\b")
_SEARCH = re.compile(r"search|quer(?:y|ies)")


def needed_but_failed(
    page_url: str, exchanges: Sequence[PageExchange], earlier: Sequence[PageRequest]
) -> PageExchange | None:
    worked = {_address(each.url) for each in earlier if 0 < each.status < 400}
    gave_json = {_address(each.url) for each in earlier if each.is_json} & worked
    known = {_address(each.url) for each in earlier}
    has_data = any(each.succeeded and each.request.purpose == "data" for each in exchanges)

    def is_needed(exchange: PageExchange) -> bool:
        request, status = exchange.request, exchange.reply.status
        own, outage = same_site(page_url, request.url), exchange.is_outage
        path = urlsplit(request.url).path.lower()
        if exchange.failure is NOT_SENT:
            may_be_the_data = own and not has_data and request.method == "POST"
            return not _TELEMETRY.search(path) and (may_be_the_data or bool(_SEARCH.search(path)))
        if _address(request.url) in known:
            return _address(request.url) in worked and (own or outage or request.purpose == "data")
        if request.purpose == "script":
            return own and outage
        return (own and outage) or (not has_data and status != 401)

    def is_error_page(exchange: PageExchange) -> bool:
        return "html" in exchange.reply.content_type and _address(exchange.request.url) in gave_json

    return next((each for each in exchanges if (is_error_page if each.succeeded else is_needed)(each)), None)


def describe(exchange: PageExchange) -> str:
    """Say why the page is incomplete. A rate limit or being offline raises CheckFailed instead, to back off."""
    failure = exchange.failure
    if failure and failure.code in ("rate_limited", "offline"):
        raise CheckFailed(failure.code, failure.message, failure.retry_after)
    answer = "with a web page in place of JSON" if exchange.succeeded else f"HTTP {exchange.reply.status}"
    reason = failure.message if failure else f"The site answered {answer}."
    address = shown_url(_address(exchange.request.url))
    return f"The page is incomplete, because its request to {address} failed. {reason}"


def same_site(url: str, other: str) -> bool:
    """Whether the hosts end in the same two labels, which is a rough test for one site."""
    first, second = ((urlsplit(each).hostname or "").split(".")[-2:] for each in (url, other))
    return first == second


def _address(url: str) -> str:
    return url.partition("?")[0]
