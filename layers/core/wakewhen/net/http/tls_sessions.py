"""Keeps TLS sessions, so that the next connection to a site need not receive and verify its certificates again."""

import ssl
import threading
from time import time
from typing import NamedTuple

from wakewhen.model.limits import HOUR
from wakewhen.net.targets import Origin

SESSION_SECONDS = HOUR
_MOST_SESSIONS = 2048


class _Kept(NamedTuple):
    session: ssl.SSLSession | None
    """None if the site resumes none. Taking and offering a session costs a quarter of a full handshake."""
    since: float
    until: float


class TlsSessions:
    """For one TLS context. A session is used for an hour after its certificate was verified, or until that expires."""

    def __init__(self) -> None:
        self._kept: dict[Origin, _Kept] = {}
        self._lock = threading.Lock()

    def get(self, origin: Origin) -> ssl.SSLSession | None:
        kept = self._current(origin)
        return kept.session if kept else None

    def keep(self, origin: Origin, connection: ssl.SSLSocket) -> None:
        """Call it once the reply has begun, since TLS 1.3 sends the session's ticket after the handshake."""
        if connection.session_reused or self._current(origin):
            return
        session, certificate, now = connection.session, connection.getpeercert(), time()
        until = min(now + SESSION_SECONDS, ssl.cert_time_to_seconds(str((certificate or {})["notAfter"])))
        if session and session.ticket_lifetime_hint:
            until = min(until, now + session.ticket_lifetime_hint)
        with self._lock:
            self._kept.pop(origin, None)
            self._kept[origin] = _Kept(session if session and (session.has_ticket or session.id) else None, now, until)
            if len(self._kept) > _MOST_SESSIONS:
                del self._kept[next(iter(self._kept))]

    def stop_offering(self, origin: Origin) -> None:
        with self._lock:
            if kept := self._kept.get(origin):
                self._kept[origin] = kept._replace(session=None)

    def _current(self, origin: Origin) -> _Kept | None:
        kept = self._kept.get(origin)
        return kept if kept and kept.since <= time() < kept.until else None
