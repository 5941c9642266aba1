"""Finds a version in text, as a key that sorts in version order."""

import re
from typing import TypeAlias

_Words: TypeAlias = tuple[tuple[int, int | str], ...]
Version: TypeAlias = tuple[tuple[int, ...], int, _Words]
"""The release's numbers, whether the suffix puts it before or after that release, and the suffix."""

_BEFORE, _RELEASE, _AFTER = -1, 0, 1
_LONGEST_TEXT = 2000
_SUFFIX = r"(?P<suffix>(?:[-._~]?[a-z]|-\d| (?=(?:alpha|beta|rc|preview)(?![a-z])))(?:[a-z\d]|[-._][a-z\d]| \d+\b)*)?"
_MARKED = re.compile(rf"(?:\bv|(?<!\d)(?=\d+\.\d))(?P<release>\d+(?:\.\d+)*){_SUFFIX}", re.ASCII)
_BARE = re.compile(rf"\b(?P<release>\d+(?:-\d+)*){_SUFFIX}", re.ASCII)
_SHORT_NAMES = {"a": "alpha", "b": "beta", "c": "rc", "cr": "rc", "m": "milestone", "dev": "_dev"}
"""The underscore sorts a development release before the others."""
_PRE_RELEASES = {*_SHORT_NAMES, *_SHORT_NAMES.values(), "pre", "preview", "snapshot", "nightly", "canary", "next", "ea"}
_POST_RELEASES = {"post", "patch", "p", "rev", "r", "sp", "u", "hotfix"}
_RELEASES = {"final", "ga", "release", "stable", "lts"}


def first_version(text: str) -> Version | None:
    """Read the first number that has a dot or a `v`, or else the first of any kind. `1.2` is the same as `1.2.0`."""
    text = text[:_LONGEST_TEXT].strip().lower()
    found = _MARKED.search(text) or _BARE.search(text)
    if found is None:
        return None
    release = [int(number) for number in re.findall(r"\d+", found["release"])]
    while release and not release[-1]:
        release.pop()
    suffix = found["suffix"] or ""
    stage = _stage(suffix, stands_alone=text.removeprefix("v").startswith(found["release"]))
    words = re.findall(r"\d+|[a-z]+", suffix) if stage != _RELEASE else []
    if stage == _BEFORE:
        words[0] = _SHORT_NAMES.get(words[0], words[0])
    return tuple(release), stage, tuple((0, int(word)) if word.isdigit() else (1, word) for word in words)


def _stage(suffix: str, stands_alone: bool) -> int:
    name = re.split(r"[^a-z]", suffix.lstrip("-._~ "))[0]
    # A letter alone is a patch, as in OpenSSL's 1.1.1w.
    if len(suffix) == 1 or name in _POST_RELEASES:
        return _AFTER
    if name in _PRE_RELEASES:
        return _BEFORE
    # In semantic versioning any hyphen starts a pre-release. In a file's name, it starts the platform.
    return _BEFORE if suffix.startswith(("-", "~")) and stands_alone and name not in _RELEASES else _RELEASE
