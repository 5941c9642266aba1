"""Sends the requests of a rendered page, with the watch's headers and credential, and the site's cookies."""

from email.message import Message
from http.cookiejar import CookieJar
from time import monotonic
from types import SimpleNamespace
from typing import Any, cast
from urllib.request import Request

from msgspec.structs import replace

from wakewhen.content.page import Page, PageMemory
from wakewhen.model.errors import CheckFailed
from wakewhen.model.values import digest, encode
from wakewhen.net.ports import Fetch, Secret, Web
from wakewhen.rules.prefix import covers
from wakewhen.sources.memory import PageRequest
from wakewhen.sources.rendered.rules import same_origin
from wakewhen.sources.spec import PageSource


class SiteClient:
    def __init__(self, web: Web, spec: PageSource, secret: Secret | None) -> None:
        self._web = web
        self._spec = spec
        self._secret = secret
        self._cookies = CookieJar()
        self._prefetched: dict[bytes, Page] = {}
        """Replies that `are_unchanged` has downloaded, so that a render does not ask for them again."""

    def send(self, request: Fetch, as_owner: bool = True) -> Page:
        """Send a request, with the watch's headers and credential only if `as_owner`. Raises CheckFailed."""
        request = self._prepared(request, as_owner)
        if reply := self._prefetched.pop(_identity(request), None):
            return reply
        reply = self._web.fetch(request)
        if cookies := [value for name, value in reply.headers if name == "set-cookie"]:
            message = Message()
            for cookie in cookies:
                message["Set-Cookie"] = cookie
            self._cookies.extract_cookies(cast(Any, SimpleNamespace(info=lambda: message)), Request(reply.url))
        return reply

    def are_unchanged(self, requests: tuple[PageRequest, ...], seconds: float) -> bool:
        """Repeat the last render's requests, and return whether every reply is the same."""
        deadline = monotonic() + seconds
        for earlier in requests:
            if earlier.reply.digest is None:
                continue
            method, validators = "POST" if earlier.body else "GET", earlier.reply.trusted_validators()
            left = max(deadline - monotonic(), 0)
            request = Fetch(earlier.url, earlier.headers, None, validators, left, method, earlier.body)
            identity = _identity(self._prepared(request, True))
            try:
                reply = self.send(request)
            except CheckFailed as failed:
                if failed.failure.code == "rate_limited" and earlier.status:
                    raise
                reply = Page(earlier.url, 0)
            if reply.status == 304:
                continue
            if reply.status:
                self._prefetched[identity] = reply
            if remembered(reply, earlier.reply).digest != earlier.reply.digest:
                return False
        return True

    def _prepared(self, request: Fetch, as_owner: bool) -> Fetch:
        headers, secret = dict(request.headers), None
        if as_owner and same_origin(self._spec.url, request.url):
            # A script's own Accept says what it can use, so it wins over the watch's.
            kept = {name: headers[name] for name in ("accept", "content-type") if name in headers}
            headers |= {name.lower(): value for name, value in self._spec.headers.items()} | kept
            secret = self._secret if self._secret and covers(self._secret.url_prefix, request.url) else None
        if len(self._cookies):
            scope = Request(request.forwarded_to or request.url)
            self._cookies.add_cookie_header(scope)
            if same_origin(request.url, scope.full_url):
                headers |= scope.unredirected_hdrs
        return replace(request, headers=headers, secret=secret, for_browser=True)


def remembered(reply: Page, before: PageMemory) -> PageMemory:
    return before.after(reply.validators, digest(f"{digest(reply.body)} {reply.status}".encode()))


def _identity(request: Fetch) -> bytes:
    return encode([request.method, request.url, request.forwarded_to, sorted(request.headers.items()), request.body])
