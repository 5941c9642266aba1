"""Has the conditions read a source's content, unless it is the same as last time."""

from wakewhen.content.page import Page, PageMemory
from wakewhen.model.values import digest
from wakewhen.sandbox.ports import Sandbox
from wakewhen.sources.outcomes import Read, Unchanged
from wakewhen.sources.source import CheckContext


def read_content(sandbox: Sandbox, page: Page, url: str, context: CheckContext) -> Read | Unchanged:
    """Raises CheckFailed."""
    page_digest = digest(f"{digest(page.body)} {page.status} {page.content_type} {page.url}".encode())
    memory = PageMemory(page.validators, page_digest)
    if context.may_skip and page_digest == context.page.digest:
        return Unchanged(memory)
    memos = [mark.memo for mark in context.readings.marks_for(context.conditions)]
    return Read(sandbox.read(page, context.conditions, memos, context.load_baseline), memory, url)
