"""Which parts of a page are its content. In each example, `{}` is where the page changes."""

import pytest

from tests.conditions.watching import Watching, after

CHANGED = {"type": "content_changed"}
PROSE = "<p>" + "Goods may be returned within thirty days of the day on which they arrive. " * 30 + "</p>"
ARTICLE = f"<h1>Refunds</h1>{PROSE}"
MAIN = f"<main>{ARTICLE}</main>"


def links(*names):
    return "<ul>" + "".join(f"<li><a href=/{index}>{name}</a>" for index, name in enumerate(names)) + "</ul>"


MENU = links("Home", "Plans", "{}")
NOISE = {
    "a navigation landmark": f"<nav>{MENU}</nav>{ARTICLE}",
    "navigation on a page without a heading": f"<nav>{MENU}</nav><p>Open daily.</p>",
    "a menu in the header": f"<header>{MENU}</header>{ARTICLE}",
    "a button in the header": f"<header><button>{{}}</button></header>{MAIN}",
    "a menu named by its class": f"<div class=MainNav>{MENU}</div>{ARTICLE}",
    "an unnamed menu above the heading": f"<div>{MENU}</div>{ARTICLE}",
    "an unnamed menu outside main": f"{MAIN}<div>{MENU}</div>",
    "breadcrumbs": f"<main><div class=breadcrumbs>{MENU}</div>{ARTICLE}</main>",
    "a contents list": f"<main>{ARTICLE}{MENU.replace('href=/', 'href=#part')}</main>",
    "a link past the menu": f"<a href=#content>Skip {{}}</a>{ARTICLE}",
    "an advertisement": f"{ARTICLE}<div class=ad-slot>Buy {{}}</div>",
    "a Dutch consent notice": f"{ARTICLE}<div>Cookies van {{}}. <a href=/i>Meer</a><button>Prima</button></div>",
    "a footer": f"{ARTICLE}<footer>Made in {{}}</footer>",
    "a footer named by its id": f"{ARTICLE}<div id=site-footer><p>Made in {{}}</div>",
    "a footer inside main": f"<main>{ARTICLE}<footer>{links('Privacy', '{}')}</footer></main>",
    "an unnamed footer": f"{ARTICLE}<div><div>{MENU}</div><p>© Tins</p></div>",
    "a sidebar": f"{MAIN}<aside><h2>Did you know?</h2><p>{{}} is our word of the day.</aside>",
    "a sidebar named by its class": f"{ARTICLE}<div class=sidebar><h2>Latest</h2>{MENU}</div>",
    "related articles": f"<main>{ARTICLE}<div class=related-posts>{MENU}</div></main>",
    "a consent notice": f"{ARTICLE}<div id=cookie-banner>Cookies help {{}}.</div>",
    "a consent dialog": f"{ARTICLE}<div role=alertdialog>{{}} sets cookies. <button>Accept all</button></div>",
    "an unnamed consent notice": f"{ARTICLE}<div><p>We use cookies for {{}}.</p><button>OK</button></div>",
}
CONTENT = {
    "an alert in the navigation": f"<nav>{links('a', 'b')}<div role=alert>{{}}</div></nav>{MAIN}",
    "an announcement in the header": f"<header><div class=announcement-bar>{{}}</div>{links('a', 'b')}</header>{MAIN}",
    "a plain line in the header": f"<header>{links('a', 'b', 'c')}<p>No heating until {{}}</p></header>{MAIN}",
    "a line above main": f"<div>We are moving to <a href=/new>{{}}</a> in May.</div>{MAIN}",
    "a line below main": f"{MAIN}<p>Last entry at {{}}</p>",
    "a restaurant's menu": "<h1>Lunch</h1><div class=menu><p>Soup<p>{}</div><p>Served from noon until three.",
    "a menu of linked dishes": f"<main>{ARTICLE}<div class=menu>{MENU}</div></main>",
    "related documents": f"<main>{ARTICLE}<div class=related-documents>{MENU}</div></main>",
    "a new download": f"{ARTICLE}{links('1.0.zip', '1.1.zip', '{}')}<footer>© Tins</footer>",
    "a list of links": f"<nav>{links('Home')}</nav><h1>Minutes</h1>{MENU}",
    "a list of links with no heading": MENU,
    "a list of links in a nav": f"<h1>Minutes</h1><nav>{MENU}</nav>",
    "an index in main": f"<main><h1>Guides</h1><p>Pick:</p><nav>{links(*['A guide'] * 9, '{}')}</nav></main>",
    "links between a heading and small print": f"<h1>Minutes</h1><div>{MENU}{links('Privacy', 'Terms', 'Help')}</div>",
    "headlines above the heading": f"{links(*['Council votes to close the ring road for a year {}'] * 3)}{ARTICLE}",
    "a cookie policy": f"{ARTICLE}<div id=cookies>We use cookies for {{}}, which you accept. <a href=/x>More</a></div>",
    "cookies for sale": f"{ARTICLE}<div class=cookie-list>Oat cookie: {{}} <button>Add to cart</button></div>",
    "a buy box in a sidebar": f"{MAIN}<aside><p>$40</p><button>{{}}</button></aside>",
    "stock in a sidebar": f"{ARTICLE}<div class=sidebar><p>In stock: {{}}</div>",
    "a note in an article": f"<main>{ARTICLE}<aside>Note: {{}}</aside></main>",
    "facts beside tags": f"<main>{ARTICLE}<aside>{links(*['A tag'] * 40)}{'<p>Chapters: {}' * 6}</aside></main>",
    "a card's footer": f"{ARTICLE}<div class=card><div class=card-footer>{{}}</div></div>",
    "the footers of several items": ARTICLE + "<div><h2>Yoga</h2><footer>{}</footer></div>" * 2,
    "an article's header": f"<article><header><h1>Race</h1><a href=/r>{{}}</a></header>{PROSE}</article>",
    "a timetable": f"<nav>{links('a')}</nav><table class=nav-table><tr><td>07:10<td>{{}}<tr><td>08:10<td>Quay</table>",
    "a wrapper named for its sidebar": f"<div class='has-sidebar sidebar-right'>{ARTICLE}<p>{{}}</div>",
    "a main that holds little": f"<main><p>Hello</p></main>{PROSE}{MENU}",
    "a section about footers": f"{ARTICLE}<section id=footer-options><h2>Footer options</h2><p>{{}}</section>",
    "a clause about consent": f"{ARTICLE}<div id=cookie-consent><h2>Cookie consent</h2><p>Kept for {{}}</div>",
    "a heading with an anchor": f"{ARTICLE}<h2 id=copyright>{{}}</h2>",
    "a heading that links to the contents": f"<main>{ARTICLE}<h2><a class=toc-backref href=#t>{{}}</a></h2></main>",
    "a share price": f"<main>{ARTICLE}<div class=share-price><a href=/q>{{}}</a></div></main>",
    "a table's total": f"{ARTICLE}<table><tr><td>1<tfoot class=footer><tr><td>{{}}</table>",
    "the facts of a job": f"{ARTICLE}<div class=job-sidebar><p>Location: {{}}</div>",
    "a job advertisement": f"{ARTICLE}<div class=job-advertisement>{{}}</div>",
    "a note between paragraphs": f"{ARTICLE}<aside>Removed in {{}}</aside>{PROSE}",
    "downloads beside an article": f"<main>{ARTICLE}<aside><a href=/agenda.pdf>{{}}</a></aside></main>",
    "a count on a tab": f"<main>{ARTICLE}<nav class=tabs>{links('Open 3', '{}')}</nav></main>",
    "a button in a banner": f"<header class=hero><a class=btn href=/t>{{}}</a></header>{MAIN}",
    "a button below the heading": f"<header><h1>Fair</h1><button>{{}}</button></header><main>{PROSE}</main>",
    "a section after main": f"{MAIN}<section><h2>Vacancies</h2>{MENU}</section>",
    "a table after main": f"{MAIN}<table><tr><td><a href=/f>{{}}</a><td>3 MB</table>",
    "content inside an unclosed nav": f"<nav>{links('a')}<main>{ARTICLE}<p>{{}}</main>",
}


@pytest.mark.parametrize("part", NOISE)
def test_a_change_around_the_content_is_passed_over(part):
    reading = after(CHANGED, *(NOISE[part].replace("{}", word) for word in ("Elm", "Oak")))
    assert (reading.holds, reading.passed_over) == (False, True)
    assert any("Oak" in each["text"] for each in reading.left_out)


@pytest.mark.parametrize("part", CONTENT)
def test_a_change_in_the_content_is_news(part):
    reading = after(CHANGED, *(CONTENT[part].replace("{}", word) for word in ("Elm", "Oak")))
    assert "Oak" in reading.details["added"][0]


@pytest.mark.parametrize("part", NOISE)
def test_a_selector_means_all_that_it_names(part):
    assert after({**CHANGED, "selector": "body"}, *(NOISE[part].replace("{}", word) for word in ("Elm", "Oak"))).holds


def test_times_to_pick_from_are_not_a_contents_list():
    page = f"<main>{ARTICLE}{links('9:00', '9:30', '{}').replace('href=/', 'href=#slot')}</main>"
    assert after(CHANGED, page.format("10:00"), page.format("11:00")).holds


def test_a_change_is_described_without_the_noise_that_came_with_it():
    page = "<nav><a href=/>{}</a></nav><main><p>Edited {} days ago<p>Refunds in {} days</main>"
    reading = after(CHANGED, page.format("Elm", 2, 30), page.format("Oak", 3, 14))
    assert reading.details == {"added": ["Refunds in 14 days"], "removed": ["Refunds in 30 days"]}
    assert [(each["reason"], each["text"]) for each in reading.left_out] == [
        ("navigation", "Oak"),
        ("dates", "Edited 3 days ago"),
    ]


def test_a_redesign_that_only_renames_a_part_is_no_change():
    watch = Watching(CHANGED)
    pages = [f"{ARTICLE}<div class={name}>Made in Leeds</div>" for name in ("footer", "x1", "footer")]
    assert [watch.check(page).holds for page in pages] == [False, False, False]


def test_a_change_in_the_menu_needs_no_baseline():
    watch = Watching(CHANGED)
    for word in ("Elm", "Oak", "Oak"):
        watch.check(NOISE["a footer"].replace("{}", word))
    assert (watch.loads, watch.writes, watch.readings[0].skipped) == (0, 1, True)
