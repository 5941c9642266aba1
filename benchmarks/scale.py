"""Many watches at once: whether they are on time, and what they take."""

import math
import time
from collections import Counter, defaultdict
from urllib.parse import urlsplit

from benchmarks.run import Run, ms, percentile, show
from benchmarks.served import Served, page_watch, served
from benchmarks.site import NEW, Behaviour, Hit
from wakewhen.model.limits import MB
from wakewhen.schedules.timetable import Timetable

MIX: tuple[Behaviour, ...] = ("etag", "etag", "same", "comment")
WINDOW_SECONDS = 30
READS = {
    "A list of 100": "/v1/watches",
    "A search that finds one": "/v1/watches?q={ref}",
    "A search that finds nothing": "/v1/watches?q=nothing",
    "The inbox": "/v1/inbox",
}
HEADINGS = (
    "Watches",
    "Interval, s",
    "Within 1 s",
    "p99 late, ms",
    "Peak MB",
    "CPU, % of a core",
    "CPU ms a check",
    "Less idling",
    "Checks a second",
    "Most in any second",
)


def measure(run: Run) -> None:
    with served(run) as service:
        seconds = run.size(5, 1)
        time.sleep(seconds / 2)
        cpu = service.tree.cpu()
        time.sleep(seconds)
        idle = (service.tree.cpu() - cpu) / seconds
    loads = [(8, 1)] if run.quick else [(1000, 30), (10_000, 30), (100_000, 300)]
    rows, reads = zip(*(_rows(run, *load, idle) for load in loads), strict=True)
    show(
        f"Small pages on one host. Each check is on a new connection. Idle: {idle:.2%} of a core.", HEADINGS, list(rows)
    )
    show("Median ms for a read, while those watches run.", ["Watches", *READS], list(reads))


def _rows(run: Run, watches: int, interval: int, idle: float) -> tuple[list[str], list[str]]:
    kinds = [run.site.urls(watches // len(MIX), behaviour, NEW, small=True) for behaviour in MIX]
    urls = [url for some in zip(*kinds, strict=True) for url in some]
    window = min(interval, WINDOW_SECONDS)
    with served(run) as service:
        started = service.start([page_watch(url, interval) for url in urls], at_once=4)
        service.call("POST", "/v1/monitors", {"name": "news", "script": "for (let n = 0; n < 20; n++) emit(n)"})
        times = {
            urlsplit(url).path: service.watches.latest_definition(each["ref"]).schedule
            for url, each in zip(urls, started, strict=True)
        }
        time.sleep(1)
        run.site.hits()
        begin, cpu, memory = time.time(), service.tree.cpu(), 0
        while (left := begin + window - time.time()) > 0:
            memory = max(memory, service.tree.resident_bytes())
            time.sleep(min(left, 1))
        cpu, during = service.tree.cpu() - cpu, run.site.hits()
        time.sleep(run.size(3, 1))
        late = _lateness(times, [*during, *run.site.hits()], begin, begin + window)
        reads = [_median_read(service, path.format(ref=started[0]["ref"])) for path in READS.values()]
        service.totals(started)
    return [
        f"{watches:,}",
        f"{interval}",
        f"{sum(each <= 1 for each in late) / len(late):.2%}",
        ms(percentile(late, 0.99)),
        f"{memory / MB:.0f}",
        f"{cpu / window:.1%}",
        ms(cpu / len(during)),
        ms((cpu - idle * window) / len(during)),
        f"{len(during) / window:.0f}",
        f"{max(Counter(int(hit.time) for hit in during).values())}",
    ], [f"{watches:,}", *reads]


def _median_read(service: Served, path: str) -> str:
    times = []
    for _ in range(9):
        began = time.perf_counter()
        service.call("GET", path)
        times.append(time.perf_counter() - began)
    return ms(percentile(times, 0.5))


def _lateness(times: dict[str, Timetable], hits: list[Hit], begin: float, end: float) -> list[float]:
    """From each slot between two times until the site had its request. One that never came is endless."""
    arrivals = defaultdict(list)
    for hit in hits:
        arrivals[hit.path].append(hit.time)
    slots = {path: timetable.time_of(max(timetable.slot_at(begin) + 1, 0)) for path, timetable in times.items()}
    return [
        min((at - due for at in arrivals[path] if at >= due), default=math.inf)
        for path, due in slots.items()
        if due <= end
    ]
