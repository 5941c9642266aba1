"""Many watches at once: whether they are on time, and what they take."""

import math
import time
from collections import Counter, defaultdict
from urllib.parse import urlsplit

from benchmarks.run import Run, ms, percentile, show
from benchmarks.served import page_watch, served
from benchmarks.site import NEW, Behaviour, Hit
from wakewhen.model.limits import MB
from wakewhen.schedules.timetable import Timetable

MIX: tuple[Behaviour, ...] = ("etag", "etag", "same", "comment")
HEADINGS = (
    "Watches",
    "Site's delay, s",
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
    interval = run.size(30, 1)
    with served(run) as service:
        seconds = run.size(5, 1)
        time.sleep(seconds / 2)
        cpu = service.tree.cpu()
        time.sleep(seconds)
        idle = (service.tree.cpu() - cpu) / seconds
    loads = [(8, 0.1)] if run.quick else [(100, 0), (1000, 0), (10_000, 0), (2000, 2)]
    title = f"Watches at {interval} s, all on one host, each check on a new connection. Idle: {idle:.2%} of a core."
    show(title, HEADINGS, [_row(run, watches, interval, delay, idle) for watches, delay in loads])


def _row(run: Run, watches: int, interval: int, delay: float, idle: float) -> list[str]:
    kinds = [run.site.urls(watches // len(MIX), behaviour, NEW, delay=delay) for behaviour in MIX]
    urls = [url for some in zip(*kinds, strict=True) for url in some]
    with served(run) as service:
        started = service.start([page_watch(url, interval) for url in urls], at_once=200 if delay else 4)
        times = {
            urlsplit(url).path: service.watches.latest_definition(each["ref"]).schedule
            for url, each in zip(urls, started, strict=True)
        }
        time.sleep(1)
        run.site.hits()
        begin, cpu, memory = time.time(), service.tree.cpu(), 0
        while (left := begin + interval - time.time()) > 0:
            memory = max(memory, service.tree.resident_bytes())
            time.sleep(min(left, 1))
        cpu, during = service.tree.cpu() - cpu, run.site.hits()
        time.sleep(run.size(3, 1))
        late = _lateness(times, [*during, *run.site.hits()], begin)
        service.totals(started)
    return [
        f"{watches:,}",
        f"{delay:g}",
        f"{sum(each <= 1 for each in late) / len(late):.2%}",
        ms(percentile(late, 0.99)),
        f"{memory / MB:.0f}",
        f"{cpu / interval:.1%}",
        ms(cpu / len(during)),
        ms((cpu - idle * interval) / len(during)),
        f"{len(during) / interval:.0f}",
        f"{max(Counter(int(hit.time) for hit in during).values())}",
    ]


def _lateness(times: dict[str, Timetable], hits: list[Hit], begin: float) -> list[float]:
    """From each watch's first slot after `begin` until the site had its request. One that never came is endless."""
    arrivals = defaultdict(list)
    for hit in hits:
        arrivals[hit.path].append(hit.time)
    slots = {path: timetable.time_of(max(timetable.slot_at(begin) + 1, 0)) for path, timetable in times.items()}
    return [min((at - due for at in arrivals[path] if at >= due), default=math.inf) for path, due in slots.items()]
