import html
import json
from base64 import b64encode, urlsafe_b64encode
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.net.loopback import failure_of
from wakewhen.net.ports import Secret
from wakewhen.net.redaction import blank

PASSWORD = "p/a+s=s \"w<ö>r&d'\\😀?>~x"
SPELLINGS = {
    "plain": lambda text: text,
    "JSON": lambda text: json.dumps(text)[1:-1],
    "PHP's JSON": lambda text: json.dumps(text, ensure_ascii=False)[1:-1].replace("/", "\\/"),
    "JSON in JSON": lambda text: json.dumps(json.dumps(text)[1:-1])[1:-1],
    "HTML": html.escape,
    "HTML twice": lambda text: html.escape(html.escape(text)),
    "named entities": lambda text: html.escape(text).replace("ö", "&ouml;").replace("/", "&sol;"),
    "decimal entities": lambda text: "".join(f"&#{ord(char)};" for char in text),
    "percent": quote,
    "form": quote_plus,
    "percent twice": lambda text: quote(quote(text, safe="")),
    "percent for all": lambda text: "".join(f"%{byte:02x}" for byte in text.encode()),
    "base64": lambda text: b64encode(text.encode()).decode().rstrip("="),
    "base64 for URLs": lambda text: urlsafe_b64encode(text.encode()).decode().rstrip("="),
    "base64 in a URL": lambda text: quote(b64encode(text.encode()).decode().rstrip("="), safe=""),
}


def secret_of(text):
    return Secret("https://a.example", "Authorization", "Basic dW5yZWxhdGVk", (text,))


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_every_usual_spelling_is_blanked(spell):
    assert blank(secret_of(PASSWORD), f"({spell(PASSWORD)})".encode()) == b"([redacted])"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(st.characters(exclude_categories="CZ"), min_size=6, max_size=20), st.sampled_from(list(SPELLINGS)))
def test_any_secret_is_blanked(text, spelling):
    assert blank(secret_of(text), SPELLINGS[spelling](text).encode()) == b"[redacted]"


@pytest.mark.parametrize("before", ["u:", "us:", "use:"])
def test_it_is_blanked_inside_a_longer_base64_text(before):
    encoded = b64encode(f"{before}{PASSWORD}, and more".encode())
    start, end = blank(secret_of(PASSWORD), encoded).split(b"[redacted]")
    assert len(start) <= 6
    assert len(end) <= 16


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "latin-1"])
def test_it_is_blanked_in_other_character_sets(encoding):
    assert blank(secret_of("pässword"), "(pässword)".encode(encoding)).decode(encoding) == "([redacted])"


def test_a_long_token_is_blanked():
    token = urlsafe_b64encode(bytes(range(256)) * 24).decode()
    assert blank(secret_of(token), f"({quote(token)})".encode()) == b"([redacted])"


def test_the_rest_of_the_page_is_left_alone():
    page = b"\xff a password, s3cr3 and Basic"
    assert blank(Secret("https://a.example", "X-Key", "s3cr3t", ("a", "")), page) == page


def test_a_page_made_of_echoes_is_refused():
    assert failure_of(blank, secret_of("s3cr3t"), b"s3cr3t " * 30_000).code == "too_complex"
