"""`content_changed`, and how a change is described."""

import json
import random

import pytest

from tests.conditions.watching import JSON, TEXT, Watching, after
from wakewhen.model.values import encode

CHANGED = {"type": "content_changed"}


def paragraphs(lines):
    return "".join(f"<p>{line}</p>" for line in lines)


def sentences(count, seed=0, words=8):
    rng = random.Random(seed)
    return [rng.randbytes(3 * words).hex(" ", 3) + "." for _ in range(count)]


@pytest.mark.parametrize(
    ("old", "new", "added", "removed"),
    [
        ("abc", "axc", "x", "b"),
        ("abc", "abcd", "d", ""),
        ("abc", "ac", "", "b"),
        ("aba", "abaa", "a", ""),
        ("abcde", "xbcdy", "xy", "ae"),
        ("abcde", "bcdea", "a", "a"),
    ],
)
def test_lines_are_added_and_removed(old, new, added, removed):
    reading = after(CHANGED, paragraphs(old), paragraphs(new))
    assert (reading.details, reading.truncated) == ({"added": list(added), "removed": list(removed)}, False)


def test_a_quiet_check_neither_loads_nor_stores():
    watch = Watching(CHANGED)
    assert watch.check("<p class=a1>two words</p><script>n=1</script>").value == "two words"
    for page in ("<p class=b2>two words</p><!-- 9f -->", "<div>two\n  words</div>", "<p>two<p>words"):
        assert watch.check(page).holds is False
    assert (watch.loads, watch.writes) == (0, 1)


def test_a_held_change_holds_again_and_lapses_if_undone():
    watch = Watching(CHANGED)
    assert [watch.check(page, report=False).holds for page in "ABBA"] == [False, True, True, False]


def test_a_blank_page_is_neither_a_change_nor_a_baseline():
    watch = Watching(CHANGED)
    assert [watch.check(page).holds for page in ("", "<p>a", "<div></div>", "<p>a")] == [None, False, None, False]


def test_the_first_line_of_an_empty_text_file_is_news():
    assert after(CHANGED, "", "started\r\n", media_type=TEXT).details == {"added": ["started"], "removed": []}


def test_a_scope_covers_all_its_matches_and_nothing_else():
    watch = Watching({**CHANGED, "selector": "li"})
    watch.check("<p>1<li>a<li>b")
    assert watch.check("<p>2<li>a<li>b").holds is False
    assert watch.check("<p>2<li>a<li>c").details == {"added": ["c"], "removed": ["b"]}
    assert (watch.check("<p>2").details, watch.codes) == ({"added": [], "removed": ["a", "c"]}, ["no_match"])


def test_ignored_parts_are_quiet():
    watch = Watching(CHANGED, ignore=[{"selector": ".ad"}, {"regex": r"^Updated .*"}])
    page = "<p>Terms<p>Updated {}<p class=ad>{}<p>Refunds in {} days"
    watch.check(page.format("09:00", "Hats", 30))
    assert watch.check(page.format("09:05", "Socks", 30)).holds is False
    reading = watch.check(page.format("09:10", "Hats", 14))
    assert reading.details == {"added": ["Refunds in 14 days"], "removed": ["Refunds in 30 days"]}


def test_ignored_parts_of_json_are_quiet():
    ignore = [{"path": "rows[*].views"}, {"regex": r"req-\d+"}]
    bodies = [{"rows": [{"n": 1, "views": views}], "note": f"by req-{views}"} for views in (1, 2)]
    assert after(CHANGED, *bodies, ignore=ignore).holds is False


LONG_LINES = {
    "sentences": " ".join(sentences(2000)),
    "words": " ".join(sentences(2000)).replace(".", ""),
    "one word": "".join(sentences(2000)).replace(".", "").replace(" ", ""),
    "repeated": "again and " * 9000,
    "chinese": "".join(chr(0x4E00 + index * 7 % 5000) + "。" * (index % 30 == 0) for index in range(90_000)),
}


@pytest.mark.parametrize("kind", LONG_LINES)
def test_an_edit_inside_a_long_line_gives_a_small_event(kind):
    line, watch = LONG_LINES[kind], Watching(CHANGED)
    for days in ("thirty", "fourteen"):
        watch.check(f"<p>{line[:50_000]} refunds within {days} days {line[50_000:]}")
    (match,) = watch.data["matched"]
    assert "within thirty days" in match["removed"][0]
    assert "within fourteen days" in match["added"][0]
    assert "fourteen" in watch.data["excerpt"]
    assert len(encode(watch.data)) < 1100


@pytest.mark.parametrize("kind", ["sentences", "words", "chinese"])
def test_two_edits_far_apart_in_a_line_are_both_shown(kind):
    line = LONG_LINES[kind]
    reading = after(CHANGED, *(f"<p>{line[:900]} {a} {line[900:]} {b}" for a, b in (("elm", "fir"), ("oak", "yew"))))
    assert ["oak" in reading.details["added"][0], "yew" in reading.details["added"][1]] == [True, True]


def test_text_over_the_cap_still_gives_the_lines_that_were_added():
    lines, watch = sentences(30_000), Watching(CHANGED)
    watch.check(paragraphs(lines))
    assert (watch.check(paragraphs(lines) + "<!-- -->").holds, watch.loads) == (False, 0)
    edited = [*lines[:5], "Early news.", *lines[6:25_000], "Late news.", *lines[25_001:]]
    reading = watch.check(paragraphs(edited))
    assert reading.details == {"added": ["Early news.", "Late news."], "removed": [lines[5]]}
    assert reading.truncated
    assert "Early news." in reading.excerpt
    assert watch.check(paragraphs(edited[:-1])).details == {"added": [], "removed": []}
    reading = watch.check(paragraphs(edited[:900] + edited[901:-1]))
    assert reading.details == {"added": [], "removed": [edited[900]]}
    assert edited[901] in reading.excerpt


def test_a_page_rewritten_whole_fits_an_event():
    watch = Watching(CHANGED)
    watch.check(paragraphs(sentences(3000, 1)))
    watch.check(paragraphs(sentences(3000, 2)))
    (match,) = watch.data["matched"]
    assert (match["added"][:20], match["removed"][:20]) == (sentences(20, 2), sentences(20, 1))
    assert watch.data["truncated"]


def row(number, state="ok"):
    return {"id": number, "state": state}


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ({"pad": "x" * 30_000, "rows": [{"n": 1}]}, {"pad": "x" * 30_000, "rows": [{"n": 2}]}, [("rows[0].n", 1, 2)]),
        ({"a": 1, "b.c": 2}, {"a": 1, "d": 3}, [("d", None, 3), ('["b.c"]', 2, None)]),
        (1, [1], [("$", 1, [1])]),
        ([1, 2, 3], [0, 1, 2, 3], [("[0]", None, 0)]),
        ([1, 2], [2, 3], [("[0]", 1, 2), ("[1]", 2, 3)]),
        ([1, 2], [2, 1], [("[0]", 1, 2), ("[1]", 2, 1)]),
        ([3, 2, 1], [4, 3, 2], [("[0]", None, 4), ("[2]", 1, None)]),
        (
            [row(1), row(2)],
            [row(3), row(1), row(2, "bad")],
            [("[?(@.id==3)]", None, row(3)), ("[?(@.id==2)].state", "ok", "bad")],
        ),
    ],
)
def test_a_change_in_json_is_given_by_its_path(old, new, changes):
    found = after(CHANGED, old, new).details["changes"]
    assert [(change["path"], change["previous"], change["value"]) for change in found] == changes


def test_a_reply_of_another_kind_is_a_change():
    watch = Watching(CHANGED)
    assert [watch.check(body).holds for body in ({"a": 1}, "<p>a", {"a": 1})] == [False, True, True]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<p>Updated 09:59", "<p>Updated 10:00"),
        ("<p>At 9:05:10 PM", "<p>At 11:15:00 AM"),
        ("<p>Built 2027-01-02T09:00:00Z", "<p>Built 2027-01-03T10:00:01Z"),
        ({"meta": {"at": "2027-01-02T09:00:00Z"}}, {"meta": {"at": "2027-01-02T09:01:00Z"}}),
    ],
)
def test_volatile_text_comes_with_an_ignore_entry_that_works(old, new):
    watch = Watching(CHANGED)
    for _ in range(2):
        watch.check(old)
        assert watch.codes == ["volatile_text"]
    message = watch.warnings[0].message
    quiet = Watching(CHANGED, ignore=[json.loads(message[message.index("{") :])])
    assert [quiet.check(page).holds for page in (old, new)] == [False, False]
    assert quiet.codes == []


def test_ordinary_text_is_not_volatile():
    watch = Watching(CHANGED)
    watch.check("<p>Long ago in Chicago, a 16:9 screen at example.com:8080 won 3:1.")
    assert watch.codes == []


WORDS = ["lamp", "café", "naïve", "price", "R&D", "a<b", "über", "stock", "12", "3.5", "€9"]


def rendered(blocks, rng):
    """One of the many ways to write the same visible text, as bytes and a media type."""

    def word(text):
        cut = rng.randrange(len(text) + 1)
        head, tail = (part.replace("&", "&amp;").replace("<", "&lt;") for part in (text[:cut], text[cut:]))
        unseen = rng.choice(["", "", "&shy;", "&#8203;", "<wbr>", f"<!-- {rng.random()} -->", "<i hidden>x</i>"])
        spelled = rng.choice(["{}{}{}", "<b>{}</b>{}{}", "{}{}<span class=k>{}</span>"]).format(head, unseen, tail)
        return spelled.replace("é", rng.choice(["é", "&eacute;", "e&#769;"]))

    def block(words):
        tag, space = rng.choice(["p", "div", "h2", "li"]), rng.choice([" ", "\n\t ", "&nbsp;", " \r\n"])
        extra = rng.choice(["", f"<script>t={rng.random()}</script>", f"<p style='display: none'>{rng.random()}</p>"])
        return f"<{tag} data-v='{rng.random()}'>{space.join(map(word, words))}</{tag}>{extra}"

    encoding = rng.choice(["utf-8", "windows-1252", "utf-16"])
    page = f"<title>{rng.random()}</title>" + rng.choice(["", "\n"]).join(map(block, blocks))
    return page.encode(encoding), f"text/html; charset={encoding}"


def edited(blocks, rng):
    blocks = [list(words) for words in blocks]
    words = rng.choice(blocks)
    index = rng.randrange(len(words))
    edits = [[], [words[index], "new"], [words[index].swapcase() + "s"], [words[index][0], words[index][1:] + "."]]
    words[index : index + 1] = rng.choice(edits)
    return [words for words in blocks if words]


@pytest.mark.parametrize("seed", range(20))
def test_only_what_a_reader_would_see_wakes_anyone(seed):
    rng, watch = random.Random(seed), Watching(CHANGED)
    blocks = [rng.choices(WORDS, k=rng.randrange(2, 12)) for _ in range(15)]
    watch.check(*rendered(blocks, rng))
    for _ in range(20):
        real = rng.random() < 0.4
        blocks = edited(blocks, rng) if real else blocks
        assert watch.check(*rendered(blocks, rng)).holds is real


@pytest.mark.parametrize("seed", range(5))
def test_only_a_new_json_value_wakes_anyone(seed):
    rng, watch = random.Random(seed), Watching(CHANGED)
    value = {word: index for index, word in enumerate(WORDS)}
    watch.check(value)
    for _ in range(30):
        real = rng.random() < 0.4
        value[rng.choice(WORDS)] += real
        spelled = {key: rng.choice([int, float])(value[key]) for key in rng.sample(WORDS, len(WORDS))}
        body = json.dumps(spelled, indent=rng.choice([None, 2]), ensure_ascii=rng.random() < 0.5)
        assert watch.check(body, JSON).holds is real
