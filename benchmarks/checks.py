"""CPU for one whole check: wakewhen, its peers, and a bare GET and hash."""

import hashlib
import time

import requests

from benchmarks.peers import peers
from benchmarks.run import Run, against, ms, show, verify
from benchmarks.served import Served, page_watch, served
from benchmarks.site import KEPT, KEPT_TLS, NEW, NEW_TLS, Link
from benchmarks.workloads import WORKLOADS, Workload


def measure(run: Run) -> None:
    # Peers come first and are gone before wakewhen starts, so that neither shares the processor with the other.
    with peers(run) as found:
        theirs = {
            (workload, link.tls): [cost(workload, _peer_urls(run, workload, link)) for cost in found.values()]
            for link in ([NEW_TLS] if run.quick else [NEW, NEW_TLS])
            for workload in WORKLOADS
        }
    comparison = [*found, "Times cheaper than the best", "Goal"] if found else []
    with served(run) as service:
        for link in [NEW_TLS] if run.quick else [NEW, KEPT, NEW_TLS, KEPT_TLS]:
            bare, rows = _bare_cost(run, link), []
            for workload in WORKLOADS:
                ours, others = _our_cost(run, service, workload, link), theirs[workload, link.tls]
                rows.append([workload.name, ms(ours), f"{ours / bare:.2f}"])
                if others:
                    ratio = against(min(others) / ours, workload.goal, at_least=True)
                    rows[-1] += [*map(ms, others), ratio, f"{workload.goal or ''}"]
            title = f"{link.name}. CPU ms a check; a bare GET and hash takes {ms(bare)}."
            show(title, ["Workload", "wakewhen", "Times the bare GET", *comparison], rows)


def _peer_urls(run: Run, workload: Workload, link: Link) -> list[str]:
    """A peer's cheap checks need numbers to stand out from its fixed costs. Its dear ones would take too long."""
    watches = 60 if workload.selector else {"etag": 80, "same": 40}.get(workload.behaviour, 20)
    return run.site.urls(run.site.rounds(run.size(watches, 2)), workload.behaviour, link)


def _our_cost(run: Run, service: Served, workload: Workload, link: Link) -> float:
    urls = run.site.urls(run.site.rounds(run.size(100, 2)), workload.behaviour, link)
    watches = [page_watch(url, 1, workload.selector) for url in urls]
    run.site.hits()
    cost = service.scheduled_cost(watches, run.size(3, 1), workload.fires)
    hits = [hit for hit in run.site.hits() if f"/{workload.behaviour}/" in hit.path]
    whole = sum(hit.status == 200 for hit in hits)
    verify(whole == (len(urls) if workload.behaviour == "etag" else len(hits)), "304s come only where they should")
    verify(link.kept or all(hit.is_first for hit in hits), "every check connects anew")
    return cost


def _bare_cost(run: Run, link: Link) -> float:
    """One session, back to back: the least that any watcher built on requests could do."""
    urls = run.site.urls(run.site.rounds(run.size(200, 2)), "same", link)
    with requests.Session() as session:
        session.trust_env, session.verify = False, str(run.site.ca_file)
        began = time.process_time()
        for url in urls:
            hashlib.sha256(session.get(url).content).digest()
        return (time.process_time() - began) / len(urls)
