"""CPU for one whole check: wakewhen, its peers, and a bare GET and hash."""

import sys
from collections.abc import Sequence

from benchmarks.peers import peers
from benchmarks.processes import finish
from benchmarks.run import Run, against, ms, show, verify
from benchmarks.served import Served, served
from benchmarks.site import KEPT, KEPT_TLS, NEW, NEW_FULL_TLS, NEW_TLS, Link
from benchmarks.workloads import QUIET, READERS, Workload
from wakewhen.content.page import FULL_FETCH_EVERY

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
        theirs = _peer_costs(run, QUIET, links[0])
        for link in links:
            with served(run) as service:
                ours = [_our_cost(run, service, workload, link) for workload in QUIET]
            # Now and then wakewhen asks for the whole body, and a few seconds are too short to include that.
            ours[0] += (ours[1] - ours[0]) / FULL_FETCH_EVERY
            _show(f"{link.name}. A bare GET and hash takes {ms(_bare_cost(run, link))}.", link, ours, theirs)


def measure_readers(run: Run) -> None:
    """The checks that read a page's main content, a product, a feed, a PDF or a JSON list."""
    theirs = _peer_costs(run, READERS, NEW_TLS)
    with served(run) as service:
        ours = [_our_cost(run, service, workload, NEW_TLS) for workload in READERS]
    _show(f"{NEW_TLS.name}.", NEW_TLS, ours, theirs)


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


def _peer_costs(run: Run, workloads: Sequence[Workload], link: Link) -> Costs:
    """The peers are gone again before wakewhen starts, so that neither shares the processor with the other."""
    with peers(run) as found:
        return {
            workload: {name: cost(workload, _peer_urls(run, workload, link)) for name, cost in found.items()}
            for workload in workloads
        }


def _peer_urls(run: Run, workload: Workload, link: Link) -> list[str]:
    """A peer's cheap checks need numbers to stand out from its fixed costs. Its dear ones would take too long."""
    watches = 60 if workload.selector else {"etag": 80, "same": 40}.get(workload.behaviour, 12)
    rounded = run.site.rounds(run.size(watches, 2), workload.content)
    return run.site.urls(rounded, workload.behaviour, link, content=workload.content)


def _our_cost(run: Run, service: Served, workload: Workload, link: Link) -> float:
    watches = run.site.rounds(run.size(workload.watches, 1), workload.content)
    urls = run.site.urls(watches, workload.behaviour, link, content=workload.content, repeats=workload.fetches)
    run.site.hits()
    cost = service.scheduled_cost(list(map(workload.watch, urls)), run.size(4, 1), workload.fires)
    hits = [hit for hit in run.site.hits() if hit.path.startswith(f"/{workload.behaviour}/")]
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
