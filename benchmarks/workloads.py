"""The kinds of check that are compared."""

from typing import NamedTuple

from benchmarks.pages import SELECTOR
from benchmarks.served import page_watch
from benchmarks.site import Behaviour, Content
from wakewhen.model.values import Json

CONDITIONS: dict[Content, dict[str, Json]] = {
    "product": {"type": "product", "field": "price", "op": "changed"},
    "feed": {"type": "new_items"},
    "json": {"type": "new_items", "path": "items"},
}
"""Anything else is watched with `content_changed`."""


class Workload(NamedTuple):
    name: str
    behaviour: Behaviour
    selector: str | None = None
    content: Content = "page"
    goals: tuple[float, float] = (2, 2)
    """How many times cheaper than the best peer, with the connection kept and with a new one."""
    watches: int = 100
    """How many of them wakewhen can check each second with time to spare."""

    @property
    def fires(self) -> bool:
        return self.behaviour == "text"

    @property
    def fetches(self) -> int:
        """wakewhen fetches a whole page again before it fires, to see what varies by itself."""
        return 2 if self.fires and self.content == "page" else 1

    @property
    def peer_selector(self) -> str | None:
        """No peer finds a price without structured data, so its user has to write a selector."""
        return SELECTOR if self.content == "product" else self.selector

    def watch(self, url: str) -> dict[str, Json]:
        request = page_watch(url, 1, self.selector)
        if self.content in CONDITIONS:
            request["conditions"] = [{"id": "news", **CONDITIONS[self.content]}]
        return request


PARSED = Workload("The body differs, its text doesn't", "comment", goals=(16, 10), watches=60)
QUIET = (
    Workload("The site answers 304", "etag", goals=(6, 2)),
    Workload("The same body again", "same", goals=(15, 4)),
    PARSED,
    Workload("The same, with a CSS selector", "comment", SELECTOR, goals=(5, 3)),
)
READERS = (
    Workload("A page's main content changes", "text", watches=10),
    Workload("A product page without structured data", "comment", content="product", watches=20),
    Workload("A feed of 500 entries, none new", "comment", content="feed", watches=20),
    Workload("A feed of 500 entries, one new", "text", content="feed", watches=10),
    Workload("A 50-page PDF, the same text", "comment", content="pdf", watches=4),
    Workload("A 50-page PDF, one line changed", "text", content="pdf", watches=3),
    Workload("A 1 MB JSON list, no new item", "comment", content="json", watches=10),
    Workload("A 1 MB JSON list, one new item", "text", content="json", watches=5),
)
