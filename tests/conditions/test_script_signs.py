"""Which pages are worth trying in a browser."""

import pytest
from msgspec.structs import replace

from tests.conditions.watching import URL, page_of, spec_of
from wakewhen.conditions.read import read

PROSE = "<h1>Jobs</h1><p>" + "We make lamps of brass and glass. " * 5 + "</p><script src=/app.js></script>"


@pytest.mark.parametrize(
    ("rest", "tried"),
    [
        ("<ul id=jobs><li>Welder</ul>", False),
        ("<ul id=jobs> </ul>", True),
        ("<ul id=jobs> <!-- filled by app.js --> </ul>", True),
        ("<div class=menu>Lamps</div>" * 600 + "<ul id=jobs></ul>", True),
    ],
    ids=["full", "empty", "only a comment", "after a long menu"],
)
def test_a_page_with_an_empty_slot_is_tried(rest, tried):
    page = replace(page_of(PROSE + rest), asked_url=URL, scripts="undecided")
    found = read(page, spec_of({"type": "content_changed"}), [None], lambda _: b"")
    assert (found.signs is not None) is tried
