"""The text that a reader sees, and what selectors find."""

import random

import pytest
from bs4 import BeautifulSoup

from tests.conditions.watching import URL, Watching, after, reading_of
from wakewhen.content import html
from wakewhen.content.html import Html
from wakewhen.content.text import lines_of

CHANGED = {"type": "content_changed"}


def text_at(selector, **fields):
    return {"type": "selector_text", "selector": selector, "op": "changed", **fields}


@pytest.mark.parametrize(
    ("markup", "lines"),
    [
        ("<title>T</title><style>p{}</style><p>a</p><script>b</script><!-- c --><template>d</template>", ["a"]),
        ("<head><noscript><p>Turn scripts on</p></noscript></head><p>a<noscript><div>b</div></noscript>", ["a"]),
        ("<p hidden>a</p><p style='color:red; DISPLAY : None !important'>b</p><p>c</p>", ["c"]),
        ("<p style='display:none;display:block'>a</p><p style='display:none!important;display:flex'>b</p>", ["a"]),
        ("<p style='border:none'>a</p><p style='--display:none'>b</p><p aria-hidden=true>c</p>", ["a", "b", "c"]),
        ("<div hidden id='S:1'>a<i hidden>b</i></div><table hidden><tr id='S:2'><td>c</table>", ["a", "c"]),
        ("<dialog>a</dialog><dialog open>b</dialog><iframe>c</iframe><video>d</video>", ["b"]),
        ("<svg><title>Icon</title><desc>A cart</desc></svg>Basket", ["Basket"]),
        ("un<b>break</b><a>ab</a><x-y>le</x-y><wbr>!", ["unbreakable!"]),
        ("a<br>b<div>c</div>d<hr>e<ul><li>f<li>g</ul>", list("abcdefg")),
        ("<table><tr><th>Row</th><td>12</td><tr><td>Aisle</td><td>B</td></table>", ["Row 12", "Aisle B"]),
        ("<button>Save</button><button>Cancel</button>", ["Save Cancel"]),
        ("x<pre>a  b\n<i>c\nd</i></pre>y\nz", ["x", "a b", "c", "d", "y z"]),
        ("<p> a&nbsp;\u202f\tb&shy;c\u200bd\u200d\ufeff e\u0301 </p>", ["a bcd é"]),
        ("<p>👩\u200d🔬 می\u200cرود</p>", ["👩\u200d🔬 می\u200cرود"]),
        ("<p>&#xD800;</p>", ["\ufffd"]),
        ("<frameset><frame src=a></frameset>", []),
        pytest.param("<b>" * 5000 + "deep", ["deep"], id="deep"),
    ],
)
def test_text_is_what_a_reader_sees(markup, lines):
    assert lines_of(Html(markup.encode(), URL).whole_text()) == lines


def test_roles_are_given_only_to_tags_that_lexbor_knows():
    # Any other tag's id is an address, which means something else in the next document.
    assert max(html._ROLES) < 1000


@pytest.mark.parametrize(
    ("markup", "selector", "text"),
    [
        ("<p>x</p><p hidden id=a>one<i hidden>two</i></p>", "#a", "one"),
        ("<p>x</p><div style='display:none'><b>inner</b></div>", "b", "inner"),
        ("<title> The  title </title><p>x", "title", "The title"),
        ("<p>x</p><script id=a>v = 3</script>", "#a", "v = 3"),
        ("<p>x</p><template><p>kept</p></template>", "template", "kept"),
        ("<svg><template>drawn</template></svg>", "template", "drawn"),
        ("<p>x</p><noscript><b>plain</b></noscript>", "noscript b", "plain"),
        ("<h2>first</h2><h1>second</h1>", "h1, h2", "first"),
    ],
)
def test_an_element_that_is_named_is_read_even_if_hidden(markup, selector, text):
    assert reading_of(text_at(selector), markup).value == text


@pytest.mark.parametrize(
    ("markup", "attribute", "value"),
    [
        ("<a href='../r-2.pdf'>x</a>", "href", "https://shop.example/r-2.pdf"),
        ("<base href='/files/'><a href=' r.pdf '>x</a>", "HREF", "https://shop.example/files/r.pdf"),
        ("<a src='//cdn.example/i.png'>x</a>", "src", "https://cdn.example/i.png"),
        ("<a href='//[bad'>x</a>", "href", "//[bad"),
        ("<a data-n=' 3  left '>x</a>", "data-n", "3 left"),
        ("<a disabled>x</a>", "disabled", ""),
        ("<a>x</a>", "href", None),
    ],
)
def test_attributes_are_read_and_links_made_absolute(markup, attribute, value):
    assert reading_of(text_at("a", attribute=attribute), markup).value == value


@pytest.mark.parametrize(
    ("body", "media_type", "text"),
    [
        ("<p>café".encode(), "text/html", "café"),
        ("<p>café".encode(), "text/html; charset=unheard-of", "café"),
        ("<p>café".encode("utf-8-sig"), "text/html; charset=latin1", "café"),
        ("<p>café".encode("utf-16"), "text/html", "café"),
        ("<meta charset=windows-1252><p>5 €".encode("cp1252"), "text/html", "5 €"),
        ("<p>“a”".encode("cp1252"), "text/html; charset=ISO-8859-1", "“a”"),
        ("<meta charset=utf-8><p>在庫".encode("shift_jis"), "text/html; charset=Shift_JIS", "在庫"),
        (b"<p>a\xffb", "text/html; charset=utf-8", "a\ufffdb"),
    ],
)
def test_bytes_are_decoded_as_a_browser_would(body, media_type, text):
    assert reading_of(text_at("p"), body, media_type).value == text


def test_nested_matches_are_read_once():
    reading = reading_of({**CHANGED, "selector": "div"}, "<div>a<div>b</div><div hidden>c</div></div><p>d<div>e</div>")
    assert reading.value == "a b c e"


def test_ignoring_the_whole_page_leaves_nothing_to_change():
    assert after(CHANGED, "<p>a", "<p>b", ignore=[{"selector": "html"}]).holds is False


def test_an_excerpt_has_the_words_around_the_element():
    filler = "<p>Other things for sale.</p>" * 300
    page = f"{filler}<div><h2>Desk lamp</h2><span class=p>89,90 €</span>, boxed<p>In stock</div>{filler}"
    watch = Watching({"type": "selector_text", "selector": ".p", "op": "lt", "value": 100})
    assert "Desk lamp 89,90 €, boxed In stock" in watch.check(page).excerpt


def element(rng, numbers, depth):
    tag = rng.choice(["div", "section", "span", "em", "article"])
    attributes = f" n={next(numbers)} class='{' '.join(rng.sample('abcd', rng.randrange(3)))}'"
    attributes += rng.choice(["", " data-k='x-1'", " data-k='Y z'", " lang=en"])
    children = "".join(element(rng, numbers, depth - 1) for _ in range(rng.randrange(4) if depth else 0))
    return f"<{tag}{attributes}>{rng.choice(['', 'word'])}{children}</{tag}>"


def selector(rng):
    def compound():
        return rng.choice(["div", "span", "em", "section", "[n]"]) + rng.choice(
            [
                *("", "", ".a", ".b.c", "[data-k]", "[data-k^=x]", "[data-k~=z]", "[data-k*='y' i]", "[data-k|=x]"),
                *(":first-child", ":last-child", ":nth-child(2n+1)", ":nth-of-type(2)", ":only-child", ":empty"),
                *(":not(.a)", ":not(.a, .b)", ":is(.a, .d)", ":has(> em)", ":has(.c)", ":nth-last-child(2)"),
            ]
        )

    return compound() + "".join(
        rng.choice([" ", " > ", " + ", " ~ ", ", "]) + compound() for _ in range(rng.randrange(3))
    )


@pytest.mark.parametrize("seed", range(8))
def test_selectors_find_what_beautifulsoup_finds(seed):
    rng, numbers = random.Random(seed), iter(range(10_000))
    page = "<!doctype html><body>" + "".join(element(rng, numbers, 4) for _ in range(8))
    ours, oracle = Html(page.encode(), URL), BeautifulSoup(page, "html.parser")
    found = 0
    for query in (selector(rng) for _ in range(60)):
        expected = [tag["n"] for tag in oracle.select(query)]
        assert [node.attrs["n"] for node in ours.select(query)] == expected, query
        first = ours.first(query)
        assert ([first.attrs["n"]] if first else []) == expected[:1], query
        found += bool(expected)
    assert found > 15
