"""Has the conditions read a source's content, unless it is the same as last time."""

from msgspec.structs import replace

from wakewhen.content.page import Page
from wakewhen.model.values import digest
from wakewhen.sandbox.ports import Sandbox
from wakewhen.sources.outcomes import Read, Unchanged
from wakewhen.sources.source import CheckContext


def read_content(sandbox: Sandbox, page: Page, url: str, context: CheckContext) -> Read | Unchanged:
    """Read a page in the sandbox, or return Unchanged if its digest is the last one's. Raises CheckFailed."""
    page_digest = digest(f"{digest(page.body)} {page.status} {page.content_type} {page.url}".encode())
    memory = context.page.after(page.validators, page_digest)
    if context.may_skip and page_digest == context.page.digest:
        return Unchanged(memory)
    spec = context.conditions
    marks = context.readings.marks_for(spec)
    # The sandbox may skip unchanged text and repeat the last reading, which is right only if no change is pending.
    pairs = list(zip(spec.conditions, marks, strict=True))
    nothing_pending = all(mark.holds is False for each, mark in pairs if each.is_change)
    page = replace(page, in_full=not (context.may_skip and nothing_pending))
    memos = [mark.memo if each.is_change else mark.currency for each, mark in pairs]
    return Read(sandbox.read(page, spec, memos, context.load_baseline), memory, url)
