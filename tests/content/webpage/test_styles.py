"""What a page's own style sheets hide, and what its shadow roots show."""

import pytest

from tests.conditions.watching import Watching, reading_of

SOLD_OUT = {"type": "text_contains", "value": "sold out"}
MANY = "".join(f".other{number}{{display:none}}" for number in range(20))


@pytest.mark.parametrize("more", ["", MANY])
@pytest.mark.parametrize(
    ("css", "visible"),
    [
        (".a { display: none }", False),
        ("#n{color:red;display:none;}", False),
        ("h2, div p.a.b {display:none}", False),
        ("@charset 'utf-8'; @media print{.x{display:none}} /* } */ .a{display:none}", False),
        (".b{display:block} .a{display:none}", False),
        (".a{display:none!important} #n{display:block}", False),
        (".a{display:none} .a:hover{display:block} @media print{.a{display:block}}", False),
        (".a{display:none} .a.open{display:block}", False),
        (".a{display:none} .a.b{display:block}", True),
        (".a{display:none} .box > p{display:block}", True),
        (".a{display:none} @media (min-width:40em){.a{display:block}}", True),
        (r".a{display:none} @media (min-width:40em){.md\:block{display:block}}", True),
        ("@media (max-width:40em){.x{color:red} .a{display:none}}", True),
        (".a{display:none;display:flex}", True),
        ("/* .a{display:none} */", True),
        (".a::after{display:none} .ab{display:none}", True),
        (".no-js .a{display:none}", True),
        (".page{display:none}", True),
    ],
)
def test_a_simple_rule_hides_text_unless_another_shows_it(css, visible, more):
    body = "<body class='page no-js'><h1>Lamp</h1><div class=box><p id=n class='a b md:block'>Sold out</div>"
    assert reading_of(SOLD_OUT, f"<style>{more}{css}</style>{body}").holds is visible


def test_an_inline_style_and_a_sheet_for_print_hide_nothing():
    assert reading_of(SOLD_OUT, "<style>.a{display:none}</style><p class=a style='display:block'>Sold out").holds
    assert reading_of(SOLD_OUT, "<style media=print>.a{display:none}</style><p class=a>Sold out").holds


def test_a_class_that_comes_off_is_a_change():
    watch = Watching({"type": "content_changed"})
    for name in ("off", "on"):
        reading = watch.check(f"<style>.off{{display:none}}</style><h1>Lamp</h1><p class={name}>In stock")
    assert reading.details["added"] == ["In stock"]


def test_a_shadow_root_is_part_of_the_page_but_its_styles_are_not():
    inner = "<x-b><template shadowrootmode=closed><b>Sold out</b></template></x-b>"
    page = f"<p class=a>Lamp</p><x-a><template shadowrootmode=open><style>.a{{display:none}}</style>{inner}</template>"
    assert reading_of({"type": "content_changed"}, page + "</x-a><template>No</template>").value == "Lamp Sold out"
    assert reading_of({"type": "selector_exists", "selector": "x-a b"}, page).holds


@pytest.mark.parametrize(
    ("selector", "text"),
    [
        ("tr:contains('South Quay') > td:last-child", "Open"),
        ('tr:not(:contains("North")) td:contains(Op)', "Open"),
        ("td:contains('Bob\\'s (new)') + td", "Shut"),
        ("td:contains('south')", None),
    ],
)
def test_an_element_can_be_chosen_by_its_text(selector, text):
    page = "<table><tr><td>North: Bob's (new)<td>Shut<tr><td><b>South</b>\n Quay<td>Open</table>"
    assert reading_of({"type": "selector_text", "selector": selector, "op": "changed"}, page).value == text


@pytest.mark.parametrize(
    "page", ["<frameset><frame src=menu.html><frame src=list.html></frameset>", "<h1>Rota</h1><iframe src=list.html>"]
)
def test_a_page_that_is_a_frame_gives_the_address_to_watch(page):
    watch = Watching(SOLD_OUT)
    watch.check(page)
    assert watch.codes == ["in_frame"]
    assert watch.warnings[0].message.endswith("https://shop.example/dir/list.html")


def test_pages_that_share_a_style_sheet_are_each_judged_by_their_own_elements():
    sheet = "<style>.box .a{display:none} .box .a.open{display:block}</style><h1>Lamp</h1>"
    pages = {
        "<div class=box><p class=a>Sold out</div>": False,
        "<div><p class=a>Sold out</div>": True,
        "<div class=box><p class='a open'>Sold out</div>": True,
    }
    for _ in range(2):
        assert {page: reading_of(SOLD_OUT, sheet + page).holds for page in pages} == pages
