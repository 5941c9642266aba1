"""What counts as a secret in an address or a header."""

import pytest

from wakewhen.model.secret_names import names_a_secret
from wakewhen.rules.masking import mask_echoes, mask_url


@pytest.mark.parametrize(
    ("query", "shown"),
    [
        ("?page=2&q=desk+lamp&author=x&keyword=y", None),
        ("?slug=the-best-lamps-of-2027-reviewed&token=", None),
        ("?api_key=abc&page=2", "?api_key=***&page=2"),
        ("?accessToken=a;sig=b", "?accessToken=***;sig=***"),
        ("?X-Amz-Signature=a&pa%73sword=b", "?X-Amz-Signature=***&pa%73sword=***"),
        ("?u=9f86d081884c7d659a2feaa0c55ad015", "?u=***"),
        ("?9f86d081884c7d659a2feaa0c55ad015", "?***"),
        ("?next=%2Fa%3Ftoken%3Dabc", "?next=***"),
        ("#access_token=abc", "#access_token=***"),
    ],
)
def test_only_values_that_look_secret_are_masked(query, shown):
    assert mask_url(f"https://a.example/p{query}") == f"https://a.example/p{shown or query}"


@pytest.mark.parametrize(
    "name", ["Authorization", "Cookie", "X-API-KEY", "apikey", "X-Auth", "Private-Token", "X-Session-Id"]
)
def test_a_header_that_carries_a_secret_is_known(name):
    assert names_a_secret(name)


@pytest.mark.parametrize(
    "name", ["Accept", "Accept-Language", "User-Agent", "Referer", "X-Author", "X-GitHub-Api-Version"]
)
def test_an_ordinary_header_is_not(name):
    assert not names_a_secret(name)


def test_addresses_nested_without_end_are_masked_unread():
    assert mask_url("https://a.example/?" + "?" * 1900) == "https://a.example/?***"


TOKEN = "Ab3dEf6hIj9kLm2nOp5qRs8t"


@pytest.mark.parametrize(
    ("query", "text", "shown"),
    [
        (f"?k={TOKEN}", f"/a?k={TOKEN}#two", "/a?k=***#two"),
        (f"?{TOKEN}", f"/files/{TOKEN}/a.pdf", "/files/***/a.pdf"),
        (f"#k={TOKEN}", f'Key "{TOKEN}"\n', 'Key "***"\n'),
        (f"?k={TOKEN}", f"…{TOKEN[3:]} or {TOKEN[:-2]}…", "…*** or ***…"),
        ("?token=winter", "/in?next=%3Ftoken%3Dwinter in winter", "/in?next=%3Ftoken%3D*** in winter"),
        ("?q=lamps-and-shades-for-sale", "?q=lamps-and-shades-for-sale", "?q=lamps-and-shades-for-sale"),
    ],
)
def test_what_is_masked_in_the_address_is_masked_where_the_page_repeats_it(query, text, shown):
    assert mask_echoes({"value": [text, 1]}, f"https://a.example/p{query}") == {"value": [shown, 1]}
