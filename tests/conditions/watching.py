"""A watch reduced to its reading side: it keeps baselines as the service does, and checks every reading's limits."""

import json

import msgspec

from wakewhen.conditions.read import read
from wakewhen.conditions.readings import Mark, Readings
from wakewhen.conditions.spec import Condition, ConditionSet, Ignore
from wakewhen.conditions.triggers.data import trigger_data
from wakewhen.conditions.validate import validate
from wakewhen.content.page import Page
from wakewhen.model import limits

URL = "https://shop.example/dir/page"
HTML, JSON, XML, TEXT = "text/html; charset=utf-8", "application/json", "application/xml", "text/plain"


def spec_of(*conditions, ignore=(), kind="auto"):
    return ConditionSet(
        tuple(Condition(**{"id": f"c{index}", **fields}) for index, fields in enumerate(conditions)),
        content_kind=kind,
        ignore=tuple(Ignore(**entry) for entry in ignore),
    )


def page_of(body, media_type=None, status=200):
    """Strings and bytes are served as HTML, and anything else as JSON, unless a media type is given."""
    if not isinstance(body, str | bytes):
        body, media_type = json.dumps(body), media_type or JSON
    return Page(
        URL, status, HTML if media_type is None else media_type, body.encode() if isinstance(body, str) else body
    )


class Watching:
    def __init__(self, *conditions, ignore=(), kind="auto"):
        self.spec = spec_of(*conditions, ignore=ignore, kind=kind)
        validate(self.spec)
        self.marks = [None] * len(conditions)
        self.bodies = [b""] * len(conditions)
        self.loads = self.writes = 0

    def check(self, body, media_type=None, status=200, report=True):
        """The first condition's reading. With `report` off, whatever holds is held."""
        found = read(page_of(body, media_type, status), self.spec, self.marks, self._load)
        found = msgspec.json.decode(msgspec.json.encode(msgspec.to_builtins(found)), type=Readings)
        self.readings, self.warnings = found.conditions, found.warnings
        for index, reading in enumerate(self.readings):
            baseline = reading.reported if report and reading.holds else reading.tracked
            assert len(reading.excerpt) <= limits.EXCERPT_CHARS
            if baseline is not None:
                assert baseline.mark.isascii()
                assert len(baseline.mark) <= limits.MARK_CHARS
                self.marks[index] = baseline.mark
                if baseline.body is not None:
                    assert len(baseline.body) <= limits.BASELINE_BYTES
                    self.bodies[index] = baseline.body
                    self.writes += 1
        return self.readings[0]

    @property
    def codes(self):
        return [warning.code for warning in self.warnings]

    @property
    def data(self):
        pairs = zip(self.spec.conditions, self.readings, strict=True)
        return trigger_data(URL, [(condition, Mark(), reading) for condition, reading in pairs])

    def _load(self, index):
        self.loads += 1
        return self.bodies[index]


def reading_of(condition, body, media_type=None, **options):
    return Watching(condition, **options).check(body, media_type)


def after(condition, *bodies, media_type=None, **options):
    """The reading of the last of several bodies."""
    watch = Watching(condition, **options)
    return [watch.check(body, media_type) for body in bodies][-1]
