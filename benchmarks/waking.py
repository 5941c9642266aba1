"""From just before an event's commit until a waiter has read it."""

import asyncio
import gc
import time

from benchmarks.run import Run, ms, percentile, show, verify
from benchmarks.served import KEY, Served, page_watch, served
from benchmarks.site import KEPT
from wakewhen.model.limits import DAY
from wakewhen.model.replies import Started

HEADERS = f"Host: bench\r\nAuthorization: Bearer {KEY}\r\n"


def measure(run: Run) -> None:
    # Earlier sections leave many objects, and collecting them would stall the clients and count as lag.
    gc.collect()
    gc.freeze()
    waiters, interval = run.size(1000, 4), run.size(10, 2)
    with served(run) as service:
        urls = run.site.urls(waiters, "text", KEPT, small=True)
        watches = service.start([page_watch(url, interval, "#bench-stock") for url in urls])
        apart = asyncio.run(_on_a_watch_each(service, watches, 2 * interval))
    with served(run) as service:
        (watch,) = service.start([page_watch(urls[0], DAY, "#bench-stock")])
        rounds = run.size(5, 1)
        cases = {
            f"Each on its own watch, which fires every {interval} s": apart,
            "All on one watch": asyncio.run(_together(service, watch, f"/m/{watch['monitor']}", waiters, rounds)),
            "All on one inbox": asyncio.run(_together(service, watch, "/v1/inbox", waiters, rounds)),
        }
    rows = [
        [name, f"{len(lags):,}", *(ms(percentile(lags, p)) for p in (0.5, 0.99, 1))] for name, lags in cases.items()
    ]
    show(
        f"{waiters:,} long polls, in ms. The goal is a p99 under 50.",
        ["Waiters", "Wake-ups", "p50", "p99", "Most"],
        rows,
    )


class _Waiter(asyncio.Protocol):
    """As lean as a client can be, since it shares the processor with the service."""

    def __init__(self, service: Served, path: str) -> None:
        self._service = service
        self._path = path

    async def connect(self) -> None:
        loop = asyncio.get_running_loop()
        self._transport, _ = await loop.create_connection(lambda: self, "127.0.0.1", self._service.port)

    def close(self) -> None:
        self._transport.close()

    async def woken(self, after: int) -> float:
        self._reply = b""
        self._read: asyncio.Future[float] = asyncio.get_running_loop().create_future()
        self._transport.write(f"GET {self._path}?after={after} HTTP/1.1\r\n{HEADERS}\r\n".encode())
        read_at = await self._read
        verify(self._reply.startswith(b"HTTP/1.1 200") and b'"events":[]' not in self._reply, "a waiter is woken")
        return read_at

    def data_received(self, data: bytes) -> None:
        self._reply += data
        head, separator, body = self._reply.partition(b"\r\n\r\n")
        length = head.partition(b"content-length: ")[2].partition(b"\r")[0]
        if separator and len(body) >= int(length or 0) and not self._read.done():
            self._read.set_result(time.time())


async def _on_a_watch_each(service: Served, watches: list[Started], seconds: int) -> list[float]:
    lags: list[float] = []
    settled = time.time() + seconds / 10

    async def follow(watch: Started) -> None:
        waiter = _Waiter(service, f"/m/{watch['monitor']}")
        await waiter.connect()
        state = service.watches.load(watch["ref"]).state
        try:
            while True:
                woken = await waiter.woken(state.log.last_seq)
                state = service.watches.load(watch["ref"]).state
                if state.log.last_at > settled:
                    lags.append(woken - state.log.last_at)
        finally:
            waiter.close()

    ended, _ = await asyncio.wait([asyncio.create_task(follow(watch)) for watch in watches], timeout=seconds)
    for task in ended:
        task.result()
    return lags


async def _together(service: Served, watch: Started, path: str, how_many: int, rounds: int) -> list[float]:
    lags: list[float] = []
    waiters = [_Waiter(service, path) for _ in range(how_many)]
    for waiter in waiters:
        await waiter.connect()
    for _ in range(rounds):
        seen = service.watches.load(watch["ref"]).state.log.last_seq
        waits = asyncio.gather(*(waiter.woken(seen) for waiter in waiters))
        await asyncio.sleep(1)
        await asyncio.to_thread(service.call, "POST", f"/v1/watches/{watch['ref']}/check")
        woken = await waits
        committed = service.watches.load(watch["ref"]).state.log.last_at
        lags += [each - committed for each in woken]
    for waiter in waiters:
        waiter.close()
    return lags
