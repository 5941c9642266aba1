"""Fetching pages and sending webhooks."""

import re
from collections.abc import Mapping
from contextlib import suppress
from http.cookiejar import CookieJar
from typing import Any, cast
from urllib.request import Request

from msgspec.structs import replace
from requests.structures import CaseInsensitiveDict

from wakewhen.content.page import Page, Validators
from wakewhen.model.errors import CheckFailed
from wakewhen.model.limits import KB, PAGE_BYTES, REDIRECTS, WEBHOOK_SECONDS
from wakewhen.model.values import digest
from wakewhen.net.addresses import AddressRule
from wakewhen.net.credentials import require_sendable, with_credential
from wakewhen.net.deadline import Deadline
from wakewhen.net.http.bodies import ACCEPT_ENCODING, read_body, read_if_small
from wakewhen.net.http.challenges import challenger
from wakewhen.net.http.connections import USER_AGENT, Connections, OriginConnection
from wakewhen.net.http.freshness import conditions_of, renewed, retry_after, validators_of
from wakewhen.net.http.turns import NoRoom, Turns
from wakewhen.net.ports import Fetch, ResolverFailed, Secret
from wakewhen.net.redaction import blank, blank_text
from wakewhen.net.targets import Target, redirected, target_of

_HEADERS = {"User-Agent": USER_AGENT, "Accept": "*/*", "Accept-Encoding": ACCEPT_ENCODING}
_ADMIT_SECONDS = 3
_SEND_REPLY_BYTES = 4 * KB
_CONTENT_TYPE_CHARS = 256
_FOR_BROWSER = re.compile(r"set-cookie$|cache-control$|access-control-|x-(?!frame)")
_RANGE_FROM_START = re.compile(r"bytes[ =]0-(\d{1,12})/(\d{1,12})", re.IGNORECASE)


class RequestsWeb:
    """`ca_file` replaces the trusted authorities; so do REQUESTS_CA_BUNDLE and SSL_CERT_FILE."""

    def __init__(self, rule: AddressRule, ca_file: str | None = None) -> None:
        self._rule = rule
        self._connections = Connections(rule, ca_file)
        self._turns = Turns()

    def admit(self, url: str) -> None:
        try:
            origin = target_of(url).origin
            self._rule.permitted(origin.host, origin.port, Deadline(_ADMIT_SECONDS))
        except CheckFailed as error:
            if error.failure.code == "url_forbidden":
                raise

    def is_on_allow_list(self, url: str) -> bool:
        with suppress(CheckFailed):
            origin = target_of(url).origin
            return self._rule.is_on_allow_list(origin.host, origin.port)
        return False

    def fetch(self, request: Fetch) -> Page:
        try:
            with suppress(NoRoom):
                return self._follow(request)
            # Ask again once there is room. Waiting in mid-reply would hold up the host, which might hang up.
            self._turns.wait_for_room()
            return self._follow(request)
        except CheckFailed as error:
            # A message may name a host, and the site chooses the hosts that it redirects to.
            failure = error.failure
            kind = ResolverFailed if isinstance(error, ResolverFailed) else CheckFailed
            raise kind(failure.code, blank_text(request.secret, failure.message), failure.retry_after) from None

    def send(self, url: str, headers: Mapping[str, str], body: bytes) -> Page:
        target, headers = target_of(url), {"User-Agent": USER_AGENT, **headers}
        with self._connections.exchange("POST", target, headers, Deadline(WEBHOOK_SECONDS), body) as connection:
            start, reply = read_if_small(connection)[:_SEND_REPLY_BYTES], connection.reply
            answered = dict(connection.header_lines)
        content_type = answered.get("content-type", "")[:_CONTENT_TYPE_CHARS]
        return Page(target.url, reply.status, content_type, start, retry_after=retry_after(answered))

    def close(self) -> None:
        """Close the idle connections."""
        self._connections.close()

    def _follow(self, request: Fetch) -> Page:
        deadline = Deadline(request.seconds)
        target = target_of(request.url)
        if request.secret:
            require_sendable(request.secret, target, self._rule)
        asked_url = blank_text(request.secret, target.url)
        if request.forwarded_to:
            target = redirected(target, request.forwarded_to.encode(errors="replace").decode("latin-1"))
        cookies = None
        for _ in range(REDIRECTS + 1):
            headers = self._headers(request, target, cookies)
            with (
                self._turns.at_host(target.origin, deadline),
                self._connections.exchange(request.method, target, headers, deadline, request.body) as connection,
            ):
                reply = connection.reply
                if not reply.get_redirect_location():
                    return replace(_page(request, target, connection, self._turns), asked_url=asked_url)
                if "Set-Cookie" in reply.headers:
                    cookies = cookies or CookieJar()
                    cookies.extract_cookies(cast(Any, reply), Request(target.url))
                read_if_small(connection)
            target = redirected(target, reply.headers.getlist("Location")[0])
            if request.method not in ("GET", "HEAD") and reply.status not in (307, 308):
                kept = {name: value for name, value in request.headers.items() if name.lower() != "content-type"}
                request = replace(request, method="GET", body=None, headers=kept)
        raise CheckFailed("too_many_redirects", f"The site redirected more than {REDIRECTS} times. Use the final URL.")

    def _headers(self, request: Fetch, target: Target, cookies: CookieJar | None) -> dict[str, str]:
        headers = dict(_HEADERS)
        if request.headers and target.origin == target_of(request.url).origin:
            merged = CaseInsensitiveDict({**headers, **request.headers})
            merged["Accept-Encoding"] = ACCEPT_ENCODING
            headers = dict(merged)
        if cookies:
            scope = Request(target.url)
            cookies.add_cookie_header(scope)
            headers.update(scope.unredirected_hdrs)
        if validators := _validators_for(request, target):
            headers |= conditions_of(validators)
        return with_credential(headers, request.secret, target, self._rule)


def _page(request: Fetch, target: Target, connection: OriginConnection, turns: Turns) -> Page:
    secret, status = request.secret, connection.reply.status
    url = blank_text(secret, target.url)
    headers = dict(connection.header_lines)
    for name in ("etag", "last-modified") if secret else ():
        if name in headers and blank_text(secret, headers[name]) != headers[name]:
            del headers[name]
    if status == 304:
        read_body(connection.reply, 0)
        if sent := _validators_for(request, target):
            return Page(url, status, validators=renewed(sent, headers))
        raise CheckFailed("unreadable", "The site answered 304 Not Modified to a request that was not conditional.")
    if status == 206 and _is_unwanted_part(request, headers.get("content-range", "")):
        raise CheckFailed("incomplete", "The site answered HTTP 206 with only a part of the page.")
    wait = retry_after(headers) if status in (403, 429, 503) else None
    if wait or status == 429:
        turns.slow_down(target.origin, wait)
    succeeded = 200 <= status < 300
    body = read_body(connection.reply, PAGE_BYTES, turns.claim_room) if succeeded else read_if_small(connection)
    if vendor := challenger(status, headers, body):
        message = f"The site answered with a bot challenge ({vendor}). Watch its feed or API, if it has one."
        raise CheckFailed("blocked", message, retry_after(headers))
    if status == 429:
        message = "The site answered HTTP 429: too many requests. A longer interval may help."
        raise CheckFailed("rate_limited", message, wait)
    content_type = blank_text(secret, headers.get("content-type", ""))[:_CONTENT_TYPE_CHARS]
    passed_on = _browser_headers(secret, connection) if request.for_browser else ()
    if not succeeded:
        body = blank(secret, body) if request.with_error_body else b""
        return Page(url, status, content_type, body, retry_after=wait, headers=passed_on)
    validators = validators_of(_url_digest(secret, target), headers)
    return Page(url, status, content_type, blank(secret, body), validators, headers=passed_on)


def _browser_headers(secret: Secret | None, connection: OriginConnection) -> tuple[tuple[str, str], ...]:
    lines = connection.header_lines
    return tuple((name, blank_text(secret, value)) for name, value in lines if _FOR_BROWSER.match(name))


def _is_unwanted_part(request: Fetch, content_range: str) -> bool:
    found = _RANGE_FROM_START.fullmatch(content_range.strip())
    whole = found and int(found[1]) + 1 == int(found[2])
    return not whole and "range" not in map(str.lower, request.headers)


def _validators_for(request: Fetch, target: Target) -> Validators | None:
    """Return the request's validators if they came from this URL. Only a GET can be conditional."""
    validators = request.validators if request.method == "GET" else None
    return validators if validators and validators.url_digest == _url_digest(request.secret, target) else None


def _url_digest(secret: Secret | None, target: Target) -> str:
    return digest(blank(secret, target.url.encode()))
