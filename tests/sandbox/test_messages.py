"""The decoder of what a worker sends."""

import contextlib
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wakewhen.conditions.readings import Baseline, Reading, Readings
from wakewhen.model.errors import Failure
from wakewhen.sandbox.messages import SIZES, Ended, JobFailed, Load, ProtocolError, ToolCall, head, read_from_worker

REPORTS = [
    Readings([Reading(True, [2**80, -(2**70), 1.5], tracked=Baseline("mark", b"\xff\0"))]),
    ToolCall("app", "tool"),
    Load(3),
    Ended(["1"], "{}", None),
    JobFailed(Failure("unreadable", "no")),
]


def framed(message):
    return SIZES.pack(len(message), 0) + message


@pytest.mark.parametrize("report", REPORTS)
def test_a_report_crosses_unchanged(report):
    assert read_from_worker(BytesIO(head(report, b"bulk") + b"bulk").read) == (report, b"bulk")


@pytest.mark.parametrize(
    "frame",
    [
        SIZES.pack(2**32 - 1, 0),
        SIZES.pack(2, 2**31),
        framed(b""),
        framed(b'{"type":"Execute","script":"","emits":1}'),
        framed(b'{"type":"Load","index":"0"}'),
        framed(b'{"type":"Log","line":"\xff"}'),
        framed(b'{"type":"Log","line":"\\ud800"}'),
        framed(b'{"type":"readings","conditions":[{"holds":true,"value":' + b"[" * 100_000),
        framed(b'{"type":"readings","conditions":[{"holds":true,"value":' + b"9" * 100_000 + b"}]}"),
    ],
    ids=range(9),
)
def test_a_bad_frame_is_garbled(frame):
    with pytest.raises(ProtocolError):
        read_from_worker(BytesIO(frame).read)


def test_a_frame_cut_anywhere_is_the_end_of_the_worker():
    frame = head(ToolCall("app", "tool"), b"{}") + b"{}"
    for size in range(len(frame)):
        with pytest.raises(EOFError):
            read_from_worker(BytesIO(frame[:size]).read)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.sampled_from(REPORTS), st.integers(0, 150), st.binary(min_size=1, max_size=4))
def test_a_damaged_frame_is_refused_or_is_a_report(report, place, damage):
    frame = bytearray(head(report))
    frame[place : place + len(damage)] = damage
    with contextlib.suppress(ProtocolError, EOFError):
        found, _ = read_from_worker(BytesIO(frame).read)
        assert read_from_worker(BytesIO(head(found)).read)[0] == found
