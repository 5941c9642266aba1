"""Has the conditions read a source's content, unless it is the same as last time."""

from msgspec.structs import replace

from wakewhen.content.page import Page
from wakewhen.model.values import digest
from wakewhen.sandbox.ports import Sandbox
from wakewhen.sources.outcomes import Read, Unchanged
from wakewhen.sources.source import CheckContext


def read_content(sandbox: Sandbox, page: Page, url: str, context: CheckContext) -> Read | Unchanged:
    """Raises CheckFailed."""
    page_digest = digest(f"{digest(page.body)} {page.status} {page.content_type} {page.url}".encode())
    memory = context.page.after(page.validators, page_digest)
    if context.may_skip and page_digest == context.page.digest:
        return Unchanged(memory)
    spec = context.conditions
    marks = context.readings.marks_for(spec)
    # A reading that is skipped repeats the last one's value, so that has to be the baseline's.
    repeatable = all(mark.holds is False for each, mark in zip(spec.conditions, marks, strict=True) if each.is_change)
    page = replace(page, in_full=not (context.may_skip and repeatable))
    pasts = [mark.memo if each.is_change else mark.currency for each, mark in zip(spec.conditions, marks, strict=True)]
    return Read(sandbox.read(page, spec, pasts, context.load_baseline), memory, url)
