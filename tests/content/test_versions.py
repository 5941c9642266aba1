"""Versions, and their order."""

from itertools import pairwise

import pytest

from wakewhen.content.versions import first_version


@pytest.mark.parametrize(
    "rising",
    [
        "0.9 1 1.0.1 v1.9.4 1.10 3.9 v3.12 2027.1.2",
        "1.0.0-0 1.0.0-alpha 1.0.0-alpha.1 1.0.0-alpha.beta 1.0.0-beta.2 1.0.0-beta.11 1.0.0-rc.1 1.0.0",
        "3.12.9 3.13.0.dev1 3.13.0a1 3.13.0b2 3.13.0rc9 3.13.0rc10 3.13.0 3.13.0.post1 3.13.1",
        "1.1.1 1.1.1a 1.1.1w 1.1.2-SNAPSHOT 1.1.2",
        "go1.21rc2 go1.21.0 go1.21.10",
        "v2.0.0-experimental.4 v2.0.0",
        "2026-12-31 2027-01-02",
    ],
)
def test_versions_sort(rising):
    assert all(first_version(low) < first_version(high) for low, high in pairwise(rising.split()))


@pytest.mark.parametrize(
    ("text", "same_as"),
    [
        ("V1.2.0", "1.2"),
        ("1.2.3+build.9", "1.2.3"),
        ("log4j 2.17.1 is out.", "2.17.1"),
        ("Released in 2027: v3", "3"),
        ("node-v20.1.0-linux-x64.tar.gz", "20.1"),
        ("5.3.0.Final", "5.3"),
        ("Version 7.0 Beta 2", "7.0.0-beta.2"),
        ("Version 12", "12.0"),
    ],
)
def test_a_version_is_found_in_text(text, same_as):
    assert first_version(text) == first_version(same_as)


def test_text_without_a_number_has_no_version():
    assert first_version("latest") is None
