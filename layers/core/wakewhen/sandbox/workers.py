"""The sandbox as its callers see it: page reads and script runs, each sent to a limited worker process."""

import time
from collections.abc import Sequence

from msgspec.structs import replace

from wakewhen.conditions.readings import LoadBaseline, Readings
from wakewhen.conditions.spec import ConditionSet
from wakewhen.content.page import Page
from wakewhen.model import limits
from wakewhen.model.errors import CheckFailed, Refusal, invalid
from wakewhen.model.values import whole_characters
from wakewhen.sandbox.messages import (
    Answer,
    Done,
    Execute,
    Extract,
    FromWorker,
    JobFailed,
    Load,
    ProtocolError,
    ReadJob,
    Refused,
    ToWorker,
    Validate,
)
from wakewhen.sandbox.ports import CallTool, ScriptRun
from wakewhen.sandbox.script_session import ScriptSession, one_line
from wakewhen.sandbox.worker import Worker, WorkerDied, WorkerTimeout
from wakewhen.sandbox.worker_pool import WorkerPool
from wakewhen.schedules.fairness import LARGE_PAGE_BYTES

PAGE_PROGRAM = "wakewhen.sandbox.page_jobs"
SCRIPT_PROGRAM = "wakewhen.sandbox.script_jobs"
SPARE_PAGE_WORKERS = 8
LARGE_PAGE_WORKERS = 3
SPARE_SCRIPT_WORKERS = 64
BACKSTOP_SECONDS = 40
"""For a worker that hangs without using CPU. A page within its CPU limit takes less, even with all workers busy."""


class Workers:
    """Pages and scripts have separate workers, so a script's call can wait for a page but never the reverse.

    Once it is closed, current and later jobs raise a Refusal (`unavailable`): they are not failed checks.
    """

    def __init__(self, size: int) -> None:
        if size < 1:
            raise ValueError(f"the sandbox needs at least one worker, not {size}")
        self._pages = WorkerPool(PAGE_PROGRAM, size, size + SPARE_PAGE_WORKERS, patience=0.2)
        # A large page takes a lot of memory, and usually ends its worker. So these are few, and kept apart.
        self._large_pages = WorkerPool(PAGE_PROGRAM, 1, LARGE_PAGE_WORKERS, patience=0.2)
        self._scripts = WorkerPool(SCRIPT_PROGRAM, size, size + SPARE_SCRIPT_WORKERS, patience=0.02)

    def warm(self) -> None:
        """Start a page worker without waiting for it."""
        with self._pages.lend() as worker:
            worker.start()

    def close(self) -> None:
        self._pages.close()
        self._large_pages.close()
        self._scripts.close()

    def validate(self, spec: ConditionSet | str) -> None:
        if isinstance(spec, str):
            pool, field, spec = self._scripts, "script", whole_characters(spec)
        else:
            pool, field = self._pages, "conditions"
        try:
            _work(pool, Validate(spec), b"")
        except CheckFailed:
            raise invalid(field, "could not be compiled within the limits on CPU and memory. Simplify it.") from None

    def read(self, page: Page, spec: ConditionSet, marks: Sequence[str | None], load: LoadBaseline) -> Readings:
        report, _ = _work(self._pool_for(page), ReadJob(replace(page, body=b""), spec, list(marks)), page.body, load)
        assert isinstance(report, Readings)
        return report

    def extract(self, page: Page, selector: str | None) -> bytes:
        return _work(self._pool_for(page), Extract(replace(page, body=b""), selector), page.body)[1]

    def run(self, script: str, state: bytes, emits: int, call: CallTool, seconds: float) -> ScriptRun:
        session = ScriptSession(emits, call, seconds)
        try:
            with self._scripts.lend(seconds) as worker:
                return session.follow(worker, Execute(whole_characters(script), emits), state)
        except (CheckFailed, WorkerDied, ProtocolError, WorkerTimeout) as cause:
            self._scripts.check_open()
            return session.cut_short(cause)

    def _pool_for(self, page: Page) -> WorkerPool:
        return self._large_pages if len(page.body) > LARGE_PAGE_BYTES else self._pages


def _work(
    pool: WorkerPool, job: ToWorker, payload: bytes, load: LoadBaseline | None = None
) -> tuple[FromWorker, bytes]:
    """Run a job that has no side effects, and return its result. Raises a Refusal or CheckFailed."""
    try:
        with pool.lend() as worker:
            report, payload = worker.begin(job, payload, BACKSTOP_SECONDS)
            if isinstance(job, ReadJob) and load:
                report = _serve_baselines(worker, report, len(job.spec.conditions), load)
            if not _answers(report, job):
                raise ProtocolError("its reply does not fit the job")
    except (WorkerDied, WorkerTimeout) as cause:
        pool.check_open()
        raise CheckFailed("too_complex", _too_complex(cause)) from None
    except ProtocolError as cause:
        raise CheckFailed("unreadable", f"The page's reader went wrong: {cause}. Please report this.") from None
    if isinstance(report, Refused):
        raise Refusal("invalid_request", report.message, report.field)
    if isinstance(report, JobFailed):
        raise CheckFailed(report.failure.code, one_line(report.failure.message))
    return report, payload


def _serve_baselines(worker: Worker, report: FromWorker, conditions: int, load: LoadBaseline) -> FromWorker:
    unsent = set(range(conditions))
    while isinstance(report, Load) and report.index in unsent:
        unsent.remove(report.index)
        baseline = load(report.index)
        report, _ = worker.ask(Answer(), baseline, time.monotonic() + BACKSTOP_SECONDS)
    return report


def _answers(report: FromWorker, job: ToWorker) -> bool:
    if isinstance(report, JobFailed):
        return True
    if not isinstance(job, ReadJob):
        return isinstance(report, Done | Refused)
    return (
        isinstance(report, Readings)
        and len(report.conditions) == len(job.spec.conditions)
        and all(
            len(baseline.mark.encode()) <= limits.MARK_CHARS and len(baseline.body or b"") <= limits.BASELINE_BYTES
            for reading in report.conditions
            for baseline in (reading.reported, reading.tracked)
            if baseline
        )
    )


def _too_complex(cause: WorkerDied | WorkerTimeout) -> str:
    if isinstance(cause, WorkerTimeout):
        what = f"took over {BACKSTOP_SECONDS} s"
    elif cause.out_of_cpu:
        what = f"took over {limits.READ_CPU_SECONDS:g} s of CPU"
    else:
        what = "ended its worker, most likely for lack of memory"
    return f"Reading the page {what}. Use simpler selectors or paths, or watch a smaller page, a feed or an API."
