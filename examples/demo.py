"""A sample shop on loopback, a watch on its lamp, and the wake-up when the price drops. `make demo` runs this."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from wakewhen.client import Client
from wakewhen.model.secrets import new_key
from wakewhen.rules.fence import prompt

PAGE = """<!doctype html><html lang="en"><title>Lamp shop</title>
<h1>Desk lamp</h1><p class="price">{price}</p><p>In stock</p><footer>{visitors} people are looking at this</footer>"""


class Shop(BaseHTTPRequestHandler):
    price = "€120.00"
    visitors = 0

    def do_GET(self) -> None:
        Shop.visitors += 1
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        self.wfile.write(PAGE.format(price=Shop.price, visitors=Shop.visitors).encode())

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def service() -> Iterator[Client]:
    """`wakewhen serve` on a folder of its own, allowed to reach loopback and to check every second."""
    key = new_key()
    with tempfile.TemporaryDirectory() as folder:
        environment = {name: value for name, value in os.environ.items() if not name.startswith("WAKEWHEN_")} | {
            "WAKEWHEN_DATA_DIR": folder,
            "WAKEWHEN_API_KEY": key,
            "WAKEWHEN_ALLOW_HOSTS": "127.0.0.1",
            "WAKEWHEN_MIN_INTERVAL_SECONDS": "0",
        }
        command = [sys.executable, "-m", "wakewhen", "serve", "--port", "0", "--json"]
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            try:
                ready = json.loads(process.stdout.readline() or "{}")
                if "url" not in ready:
                    sys.exit(f"The service did not start: {ready or '`wakewhen serve` will say why.'}")
                with Client(ready["url"], key) as client:
                    yield client
            finally:
                process.terminate()


def change_price(price: str) -> None:
    Shop.price = price
    print(f"  The shop changes its price to {price}.", flush=True)


def main() -> None:
    shop = ThreadingHTTPServer(("127.0.0.1", 0), Shop)
    threading.Thread(target=shop.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{shop.server_port}/lamp"
    with service() as client:
        watch = client.start(
            {
                "url": url,
                "conditions": [
                    {"id": "cheap", "type": "selector_text", "selector": ".price", "op": "lt", "value": 100}
                ],
                "intervalSeconds": 1,
                "ttlSeconds": 60,
                "name": "desk lamp",
                "note": "Buy one if it is still under budget.",
            }
        )
        print(f"Watching {url} for a price under 100. It is {watch['firstCheck']['conditions'][0]['value']} now.")
        print("The agent sleeps. The visitor count changes at every check, which wakes nobody.", flush=True)
        began = time.monotonic()
        threading.Timer(1, change_price, ["€109.00"]).start()
        threading.Timer(3, change_price, ["€89.90"]).start()

        event = next(client.events(watch, timeout=12), None)
        if event is None:
            sys.exit("Nothing woke the agent.")
        print(f"\nWoken after {time.monotonic() - began:.1f} s and {client.get(watch)['checks']} checks, with this:\n")
        print(prompt(event))


if __name__ == "__main__":
    main()
