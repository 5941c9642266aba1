"""The commands that sign a person in to a remote app by OAuth, and out again."""

import queue
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import click

from wakewhen.cli.options import remote
from wakewhen.cli.output import answer, note
from wakewhen.client import Client
from wakewhen.model.limits import MINUTE

WAIT_SECONDS = 10 * MINUTE


@click.command()
@click.argument("name")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="The local port for the redirect.")
@click.option("--open/--no-open", "in_browser", default=None, help="Open the browser. The default in a terminal.")
@remote
def login(client: Client, name: str, port: int, in_browser: bool | None) -> None:
    """Sign in to a remote app by OAuth. Your monitors then call it as you."""
    callbacks: queue.SimpleQueue[str] = queue.SimpleQueue()
    with _listener(port, callbacks) as listener:
        url = client.begin_app_login(name, listener.server_port)["url"]
        threading.Thread(target=listener.serve_forever, daemon=True).start()
        try:
            note(f"Approve at this address:\n\n  {url}\n")
            if sys.stdin.isatty():
                note("If the browser is on another machine, paste here the address that it fails to open afterwards.")
                threading.Thread(target=_read_pasted, args=(callbacks,), daemon=True).start()
            if sys.stderr.isatty() if in_browser is None else in_browser:
                click.launch(url)
            callback = callbacks.get(timeout=WAIT_SECONDS)
        except queue.Empty:
            raise ValueError(f"Nobody approved within {WAIT_SECONDS // MINUTE} minutes. Run this again.") from None
        finally:
            listener.shutdown()
    answer(client.finish_app_login(name, callback), lambda _: f"You are signed in to {name}.")


@click.command()
@click.argument("name")
@remote
def logout(client: Client, name: str) -> None:
    """Sign out of an app, and have your tokens revoked."""
    answer(client.set_app_credential(name, None), lambda _: f"You are signed out of {name}.")


def _listener(port: int, callbacks: queue.SimpleQueue[str]) -> ThreadingHTTPServer:
    class Callback(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            if not self.path.startswith("/callback/"):
                self.send_error(404)
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.end_headers()
            self.wfile.write(b"You can close this tab, and go back to the terminal.")
            callbacks.put(f"http://127.0.0.1:{server.server_port}{self.path}")

        def log_message(self, *_: object) -> None:
            """The path holds the authorization code."""

    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), Callback)
    except OSError as error:
        raise ValueError(f"Port {port} cannot be used ({error.strerror}). Choose another with --port.") from None
    return server


def _read_pasted(callbacks: queue.SimpleQueue[str]) -> None:
    # Unbuffered, because a daemon thread that holds a buffer's lock makes Python abort as it exits.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as terminal:
        for line in terminal:
            if b"/callback/" in line:
                callbacks.put(line.decode(errors="replace").strip())
