import posixpath
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wakewhen.rules.prefix import covers

TEAM = "https://a.example/team"


@pytest.mark.parametrize(
    ("prefix", "url"),
    [
        (TEAM, TEAM),
        (TEAM, TEAM + "/"),
        (TEAM, TEAM + "/a/b?next=../../x#../y"),
        (TEAM, TEAM + "?page=2"),
        (TEAM, TEAM + "/group%2Fproject/v1..v2/.hidden/..data/100%25"),
        (TEAM, "HTTPS://A.Example:443/te%61m/x"),
        (TEAM + "/", TEAM),
        ("https://a.example", "https://a.example/anything"),
        ("https://a.example/", "https://a.example"),
        ("https://bücher.example/für", "https://xn--bcher-kva.example/f%C3%BCr/x"),
        ("http://[::1]:8080/a", "http://[::1]:8080/a/b"),
    ],
)
def test_a_url_under_the_prefix_is_covered(prefix, url):
    assert covers(prefix, url)


@pytest.mark.parametrize(
    "url",
    [
        "https://a.example/",
        "https://a.example/teammates",
        "https://a.example/Team",
        "https://a.example/team%2Fx",
        "https://a.example/team;x",
        "https://a.example//team",
        "https://a.example/x/team",
        "https://a.example?/team",
        "https://a.example:8443/team",
        "https://a.example:0/team",
        "https://a.example:port/team",
        "http://a.example/team",
        "http://a.example:443/team",
        "https://a.example.other.example/team",
        "https://b.a.example/team",
        "https://a.example@other.example/team",
        "https://other.example\\@a.example/team",
        "https://[a.example/team",
        "//a.example/team",
        "",
    ],
)
def test_another_origin_or_segment_is_not_covered(url):
    assert not covers(TEAM, url)


@pytest.mark.parametrize(
    "climb",
    [
        *("../x", "..", "a/../../x", "/../x", "%2e%2e/x", ".%2E/x", "..%2fx", "a%2f..%2f..%2fx", "%252e%252e/x"),
        *("%25252525252e%25252525252e/x", "..\\x", "..%5cx", "..;/x", "..;a=b/x", "..%00/x", "..%20/x", ".\t./x"),
        *(".%09./x", "%c0%ae%c0%ae/x", "%u002e%u002e/x", "．．/x", "%E2%80%A5/x", "..%3f/x"),
    ],
)
def test_no_spelling_of_dot_dot_is_covered(climb):
    assert not covers(TEAM, f"{TEAM}/{climb}")


def test_names_that_only_old_idna_confuses_are_different_origins():
    assert not covers("https://faß.example/", "https://fass.example/")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(["/", ".", "..", "%2e", "%2f", "%25", "2e", "\\", "%5c", "a", "team"])).map("".join))
def test_a_covered_path_stays_under_the_prefix_however_often_it_is_decoded(rest):
    path = "/team" + rest
    if covers(TEAM, "https://a.example" + path):
        for _ in range(6):
            assert posixpath.normpath(path.replace("\\", "/")).split("/")[1] == "team"
            path = unquote(path)
