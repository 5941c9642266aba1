"""Serving the API, the waits and MCP from the local service, on one loopback port."""

import asyncio
import logging
import resource
import signal
import socket
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import uvicorn

from wakewhen.api import oauth, waiting
from wakewhen.api.asgi import App, Exchange, Receive, Scope, Send, encoded_path
from wakewhen.api.routes import create_api
from wakewhen.api.service import Service
from wakewhen.model.collector import collect_rarely
from wakewhen.model.errors import Refusal
from wakewhen.model.secrets import new_key
from wakewhen.model.settings import Settings
from wakewhen.platforms.local.profile import Profile, load_profile, save_profile
from wakewhen.platforms.local.wiring import STOP_SECONDS, LocalService

FIRST_ORGANISATION = "default"
REQUEST_THREADS = 256
SHORTEST_KEY = 16
OPEN_FILES = 10_240

log = logging.getLogger(__name__)


def _mcp_app(service: Service) -> App:
    from wakewhen.api.mcp import McpApp

    return McpApp(service)


def _oauth_app(service: Service) -> App:
    from wakewhen.api.oauth.server import OAuthServer

    return OAuthServer(service)


class LocalApp:
    """Sends each request to the entry point that API Gateway would."""

    def __init__(self, service: Service) -> None:
        self._service = service
        self._api = create_api(service, threaded=True)
        self._waits = waiting.WaitingApp(service.owner_waits, service.callers, service.settings)
        self._loaded: dict[Callable[[Service], App], App] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if waiting.serves(scope):
            await self._waits(scope, receive, send)
        elif scope["path"] == "/mcp":
            await (await self._load(_mcp_app))(scope, receive, send)
        elif oauth.serves(scope["path"]):
            await (await self._load(_oauth_app))(scope, receive, send)
        else:
            exchange = Exchange(scope, receive, send)
            await exchange.report_errors(self._resolve(exchange))

    async def _load(self, create: Callable[[Service], App]) -> App:
        """Make an app on its first request, in a thread: the MCP SDK takes longer to import than all the rest."""
        if create not in self._loaded:
            self._loaded.setdefault(create, await asyncio.to_thread(create, self._service))
        return self._loaded[create]

    async def _resolve(self, exchange: Exchange) -> None:
        """Hand a request to Powertools, with its body's size checked and its headers and query as valid UTF-8."""
        body = await exchange.body()
        scope = {
            **exchange.scope,
            "path": encoded_path(exchange.scope),
            "headers": [(name.encode(), value.encode()) for name, value in exchange.headers.items()],
            "query_string": exchange.scope["query_string"].decode(errors="replace").encode(),
        }
        await self._api.asgi_handler(scope, exchange.receive_again(body), exchange.send)


class _Server(uvicorn.Server):
    def __init__(self, local: LocalService, ready: Callable[[], None]) -> None:
        # No access log, since paths hold secrets.
        config = uvicorn.Config(
            LocalApp(local.service),
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            log_level="warning",
            access_log=False,
            server_header=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=STOP_SECONDS,
        )
        super().__init__(config)
        self._local = local
        self._ready = ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(REQUEST_THREADS, "request"))
        await super().startup(sockets)
        # A garbage collection stops every waiter.
        collect_rarely()
        self._ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._local.release_waiters()
        await super().shutdown(sockets)


def serve(folder: Path, port: int, settings: Settings, first_key: str | None, ready: Callable[[Profile], None]) -> None:
    """Serve until SIGINT or SIGTERM. `ready` is given the address, and the saved key if there is one."""
    _allow_many_files()
    # uvicorn raises the signal again once it has stopped, which must not skip the service's own shutdown.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), LocalService(folder, settings) as local, _listen(port) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        profile = _admit_first_admin(local.service, folder, url, first_key)
        _Server(local, lambda: ready(profile)).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port), backlog=4096)
    except OSError as error:
        raise ValueError(f"Port {port} cannot be used ({error.strerror}). Choose another with --port.") from None
    # Connections inherit this. Without it a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _admit_first_admin(service: Service, folder: Path, url: str, given: str | None) -> Profile:
    """Create the first organisation and save the profile. A key that the operator gave is not saved."""
    profile = Profile(url, load_profile(folder, "local").key)
    founding = not service.organisations.exists(FIRST_ORGANISATION)
    if founding:
        if given and (len(given) < SHORTEST_KEY or not given.isascii() or not given.isprintable() or " " in given):
            raise ValueError(
                f"WAKEWHEN_API_KEY must be at least {SHORTEST_KEY} random ASCII characters, without spaces."
            )
        profile = Profile(url, None if given else new_key())
    save_profile(folder, "local", profile)
    if founding:
        service.organisations.create(FIRST_ORGANISATION, secret=given or profile.key)
    elif given:
        try:
            service.callers.authenticate(f"Bearer {given}")
        except Refusal:
            log.warning(
                "WAKEWHEN_API_KEY is not one of this data folder's keys: it sets the admin's key on the first run "
                f"only. `wakewhen org key {FIRST_ORGANISATION}` issues another."
            )
    return profile


def _allow_many_files() -> None:
    """Raise the limit on open files. Every waiter holds a socket, and the usual limit is 256 or 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, 16 * OPEN_FILES)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
