"""Style rules are run only for the elements that are asked about, and the answer does not depend on who asks first."""

import random

import pytest

from wakewhen.content import styles
from wakewhen.content.html import Html
from wakewhen.content.text import normalised

NAMES = [f"c{n}" for n in range(30)]


def page(seed):
    chance = random.Random(seed)

    def selector():
        return chance.choice([" ", " > "]).join(f".{name}" for name in chance.sample(NAMES, chance.randint(1, 2)))

    def element(depth):
        inside = "".join(element(depth - 1) for _ in range(3)) if depth else ""
        return f'<div class="{" ".join(chance.sample(NAMES, 2))}">w{chance.getrandbits(40)} {inside}</div>'

    rules = [f"{selector()} {{display: {chance.choice(['none', 'block'])}}}" for _ in range(chance.choice([6, 50]))]
    return f"<style>{''.join(rules)}</style>{element(3)}".encode()


@pytest.mark.parametrize("seed", range(20))
def test_a_part_reads_the_same_alone_as_after_the_whole_page(seed):
    source = page(seed)
    whole = Html(source, "")
    whole.whole_text()
    for index, node in enumerate(whole.select("div")):
        alone = Html(source, "")
        same = alone.select("div")[index]
        assert (alone.conceals(same), alone.text(same)) == (whole.conceals(node), whole.text(node))


@pytest.mark.parametrize("seed", range(40))
def test_a_selector_matches_the_same_on_one_element_as_over_the_page(seed, monkeypatch):
    texts = set()
    for few_matches in (0, 3, 10_000):
        monkeypatch.setattr(styles, "_FEW_MATCHES", few_matches)
        texts.add(Html(page(seed), "").whole_text())
    assert len(texts) == 1


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        (".open + .note", "Note"),
        (".open ~ .note", "Note"),
        ("div:not(.shut) > .note", "Note"),
        ("#box > *", "Note"),
        ("#box p", "Note"),
        ("#other p", ""),
        (".open .note", ""),
    ],
)
def test_a_stronger_rule_shows_an_element_only_if_it_matches(rule, text):
    styles = f"<style>.note {{display: none}} {rule} {{display: block}}</style>"
    html = Html(f'{styles}<div id="box"><i class="open"></i><p class="note">Note</p></div>'.encode(), "")
    assert normalised(html.whole_text()) == text
