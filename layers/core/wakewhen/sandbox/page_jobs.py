"""The program of a page worker."""

import os
from functools import cache, partial

from msgspec.structs import replace
from selectolax.lexbor import SelectolaxError

from wakewhen.conditions.extract import extract
from wakewhen.conditions.read import read
from wakewhen.conditions.spec import ConditionSet
from wakewhen.conditions.validate import validate
from wakewhen.model import limits
from wakewhen.model.errors import CheckFailed, Failure, Refusal
from wakewhen.model.limits import MB
from wakewhen.sandbox.limited_process import LimitedProcess, allow_cpu
from wakewhen.sandbox.messages import Done, Extract, FromWorker, JobFailed, Load, ReadJob, Refused, ToWorker, Validate

GROWTH_BYTES = 80 * MB
TOO_COMPLEX = Failure(
    "too_complex", "The page is too large or too deeply nested to read. Watch a smaller page, a feed or an API."
)


def main() -> None:
    process = LimitedProcess(limits.READ_MEMORY_BYTES, GROWTH_BYTES, imports_later=True)
    process.serve(partial(_report, process))


def _report(process: LimitedProcess, job: ToWorker, body: bytes) -> None:
    allow_cpu(limits.READ_CPU_SECONDS)
    try:
        process.tell(*_work(process, job, body))
    except Refusal as refusal:
        process.tell(Refused(refusal.message, refusal.field))
    except CheckFailed as failed:
        process.tell(JobFailed(failed.failure))
    except (MemoryError, RecursionError, SelectolaxError):
        # Any bytes are HTML and selectors have been validated, so the parser fails only for lack of memory.
        process.tell(JobFailed(TOO_COMPLEX))
    except Exception as error:  # noqa: BLE001 - the process's boundary
        message = f"The page could not be read ({_fault(error)}). Please report this."
        process.tell(JobFailed(Failure("unreadable", message)))


def _work(process: LimitedProcess, job: ToWorker, body: bytes) -> tuple[FromWorker, bytes]:
    match job:
        case ReadJob(page, spec, marks):
            load = cache(lambda index: process.ask(Load(index))[1])
            return read(replace(page, body=body), spec, marks, load), b""
        case Extract(page, selector):
            result = extract(replace(page, body=body), selector)
            if len(result) > limits.TOOL_RESULT_BYTES:
                raise CheckFailed(
                    "too_large", f"The result is over {limits.TOOL_RESULT_BYTES // MB} MB. Narrow it with a selector."
                )
            return Done(), result
        case Validate(ConditionSet() as spec):
            validate(spec)
            return Done(), b""
    raise TypeError(type(job))


def _fault(error: Exception) -> str:
    """What was raised and where. Its own message is left out, since that may quote the page."""
    trace = error.__traceback__
    assert trace is not None
    while trace.tb_next:
        trace = trace.tb_next
    return f"{type(error).__name__} at {os.path.basename(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}"
