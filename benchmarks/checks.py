"""CPU for one whole check: wakewhen, its peers, and a bare GET and hash."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from urllib.parse import urlsplit

from benchmarks.peers import peers
from benchmarks.processes import finish
from benchmarks.run import Run, against, ms, show, verify
from benchmarks.served import Served, served
from benchmarks.site import KEPT, KEPT_TLS, NEW, NEW_FULL_TLS, NEW_TLS, Link
from benchmarks.workloads import QUIET, READERS, Workload
from wakewhen.content.page import FULL_FETCH_EVERY

TURNS = 4
BARE_GETS = """
import hashlib, os, sys, time, requests
session = requests.Session()
session.trust_env, session.verify = False, os.environ["SSL_CERT_FILE"]
began = time.process_time()
for url in sys.argv[1:]:
    hashlib.sha256(session.get(url).content).digest()
print(time.process_time() - began)
"""
"""One session, back to back: about the least that a watcher built on requests could do."""

Costs = dict[Workload, dict[str, float | None]]
"""CPU seconds a check, by the name of the peer. None if it cannot do the work."""


def measure(run: Run) -> None:
    """The quiet checks. No peer keeps a connection, or a TLS session, so each is measured on new connections only."""
    for links in [(NEW_TLS,)] if run.quick else [(NEW, KEPT), (NEW_TLS, NEW_FULL_TLS, KEPT_TLS)]:
        ours, theirs = _take_turns(run, QUIET, links)
        for link, costs in ours.items():
            # Now and then wakewhen asks for the whole body, and a few seconds are too short to include that.
            costs[0] += (costs[1] - costs[0]) / FULL_FETCH_EVERY
            _show(f"{link.name}. A bare GET and hash takes {ms(_bare_cost(run, link))}.", link, costs, theirs)


def measure_readers(run: Run) -> None:
    """The checks that read a page's main content, a product, a feed, a PDF or a JSON list."""
    ours, theirs = _take_turns(run, READERS, [NEW_TLS])
    _show(f"{NEW_TLS.name}.", NEW_TLS, ours[NEW_TLS], theirs)


def _take_turns(
    run: Run, workloads: Sequence[Workload], links: Sequence[Link]
) -> tuple[dict[Link, list[float]], Costs]:
    """Return each watcher's least cost. They take turns at each workload, since a machine's speed drifts."""
    ours: dict[Link, list[float]] = {link: [] for link in links}
    theirs: Costs = {}
    with peers(run) as found, ExitStack() as exits:
        # A service for each link, or one link's checks would find another's kept connections.
        services = {link: exits.enter_context(served(run)) for link in links}
        for workload in workloads:
            tries: defaultdict[str | Link, list[float]] = defaultdict(list)
            for _ in range(run.size(TURNS, 1)):
                for name, peer_cost in found.items():
                    if cost := peer_cost(workload, _peer_urls(run, workload, links[0])):
                        tries[name].append(cost)
                for link, service in services.items():
                    tries[link].append(_our_cost(run, service, workload, link))
            theirs[workload] = {name: min(tries[name], default=None) for name in found}
            for link in links:
                ours[link].append(min(tries[link]))
    return ours, theirs


def _show(title: str, link: Link, ours: list[float], theirs: Costs) -> None:
    rows, headings = [], ["CPU ms a check", "wakewhen"]
    for cost, (workload, others) in zip(ours, theirs.items(), strict=True):
        rows.append([workload.name, ms(cost)])
        if others:
            goal = workload.goals[not link.kept]
            best = min(filter(None, others.values()))
            rows[-1] += [
                *(ms(each) if each else "cannot" for each in others.values()),
                against(best / cost, goal, True),
            ]
            rows[-1].append(f"{goal}")
            headings[2:] = [*others, "Times cheaper than the best", "Goal"]
    show(title, headings, rows)


def _peer_urls(run: Run, workload: Workload, link: Link) -> list[str]:
    """A peer's cheap checks need numbers to stand out from its fixed costs. Its dear ones would take too long."""
    watches = 100 if workload.selector else {"etag": 200, "same": 40}.get(workload.behaviour, 12)
    rounded = run.site.rounds(run.size(watches, 2), workload.content)
    return run.site.urls(rounded, workload.behaviour, link, content=workload.content)


def _our_cost(run: Run, service: Served, workload: Workload, link: Link) -> float:
    watches = run.site.rounds(run.size(workload.watches, 1), workload.content)
    urls = run.site.urls(watches, workload.behaviour, link, content=workload.content, repeats=workload.fetches)
    run.site.hits()
    cost = service.scheduled_cost(list(map(workload.watch, urls)), run.size(4, 1), workload.fires)
    paths = {urlsplit(url).path for url in urls}
    hits = [hit for hit in run.site.hits() if hit.path in paths]
    whole = sum(hit.status == 200 for hit in hits)
    # A watch's first check fetches twice.
    verify(
        whole <= 2 * len(urls) + len(hits) / FULL_FETCH_EVERY if workload.behaviour == "etag" else whole == len(hits),
        "304s come where they should",
    )
    verify(link.kept or all(hit.is_first for hit in hits), "every check connects anew")
    return cost


def _bare_cost(run: Run, link: Link) -> float:
    urls = run.site.urls(run.site.rounds(run.size(200, 2)), "same", link)
    done = finish([sys.executable, "-c", BARE_GETS, *urls], run.scratch, run.site.tls_environment)
    return float(done.output) / len(urls)
