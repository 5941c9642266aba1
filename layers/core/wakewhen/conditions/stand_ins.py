"""What conditions may conclude from a stand-in, such as a sign-in form sent in place of the page."""

from wakewhen.conditions.catalogue import MOVE_OPS, ORDER_OPS
from wakewhen.conditions.readings import Reading
from wakewhen.conditions.results import UNKNOWN
from wakewhen.conditions.spec import Condition
from wakewhen.content.html import Html
from wakewhen.content.page import Page
from wakewhen.content.webpage.stand_ins import stand_in
from wakewhen.rules.masking import shown_url


def describe_stand_in(html: Html, page: Page) -> str | None:
    """A sentence that says what the site sent and from where, if that was not the page."""
    found = stand_in(html, page.asked_url or page.url)
    return found and f"The site answers with {found} (at {shown_url(page.url)}) in place of the page."


def on_stand_in(condition: Condition, reading: Reading, may_be_baseline: bool) -> Reading:
    """Make the reading unknown, unless a search found what it looks for. The rest says nothing of the real page."""
    if condition.type == "status":
        return reading
    if condition.is_change:
        # With the stand-in as its first baseline, a watch fires when the page appears.
        starts_here = may_be_baseline and condition.op not in MOVE_OPS
        return Reading(None, tracked=reading.tracked if starts_here else None)
    is_search = condition.type != "product" and condition.op != "ne" and condition.op not in ORDER_OPS
    return reading if is_search and reading.holds is (not condition.negated) else UNKNOWN
