"""What a baseline keeps of a text or a JSON value so that a later change can be described, within the size cap."""

from array import array
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from xxhash import xxh3_64_intdigest
from zlib_ng import zlib_ng as zlib

from wakewhen.model.limits import BASELINE_BYTES

VERSION, TEXT, JSON, SKETCH = b"v", b"t", b"j", b"s"
"""A body's first byte. TEXT is how format 1 stored what is now a VERSION."""

_BUCKETS = 1 << 15
_SKETCH_BYTES = 4 * _BUCKETS
_MASK = 0xFFFF_FFFF
_CHUNK = 1 << 15


def pack(tag: bytes, data: bytes) -> bytes | None:
    """Return the tag and the compressed data, or None if that is over the size cap."""
    packed, whole = _deflated(data, BASELINE_BYTES - 1)
    return tag + packed if whole else None


def unpack(body: bytes) -> bytes:
    return zlib.decompressobj().decompress(body[1:])


def sketch(entries: Sequence[str]) -> bytes:
    """Summarise content that is over the cap: its entries' hashes, summed in buckets, and then its first entries.

    If one entry of a bucket is added or removed, the sum changes by that entry's hash, which identifies it.
    """
    head, _ = _deflated("\n".join(entries).encode(), BASELINE_BYTES - 1 - _SKETCH_BYTES)
    return SKETCH + array("I", _sums(_hashes(entries))).tobytes() + head


class Estimate(NamedTuple):
    added: list[int]
    """Positions among the new entries."""
    removed: list[str]
    """Only those among the first entries, since the sketch has the text of no others."""
    kept: int
    """How many entries at the start are known to be as they were."""


def estimate(body: bytes, entries: Sequence[str]) -> Estimate:
    """Work out from a sketch what has been added and removed since it was made."""
    old_sums = array("I", body[1 : 1 + _SKETCH_BYTES])
    hashes = _hashes(entries)
    gains = [(new - old) & _MASK for new, old in zip(_sums(hashes), old_sums, strict=True)]
    head = zlib.decompressobj().decompress(body[1 + _SKETCH_BYTES :]).decode(errors="ignore").split("\n")[:-1]
    present = set(entries)
    removed = [entry for entry in head if entry not in present]
    for lost in _hashes(removed):
        gains[lost % _BUCKETS] = (gains[lost % _BUCKETS] + (lost >> 32)) & _MASK
    added = [index for index, one in enumerate(hashes) if gains[one % _BUCKETS] == one >> 32]
    if sum(map(bool, gains)) > _BUCKETS * 0.98:
        # Nearly all of it was rewritten, so the sums identify nothing.
        known = set(head)
        added = [index for index, entry in enumerate(entries) if entry not in known]
    kept = sum(1 for _ in takewhile(bool, map(str.__eq__, head, entries)))
    return Estimate(added, removed, kept)


def _hashes(entries: Sequence[str]) -> list[int]:
    return [xxh3_64_intdigest(entry.encode()) for entry in entries]


def _sums(hashes: Sequence[int]) -> list[int]:
    sums = [0] * _BUCKETS
    for one in hashes:
        sums[one % _BUCKETS] += one >> 32
    return [total & _MASK for total in sums]


def _deflated(data: bytes, room: int) -> tuple[bytes, bool]:
    """Compress as much as fits, and say whether that is all. A deflate stream can be read as far as it goes."""
    # Level 4 takes as little as half the time of level 6, which is about 3% smaller and so fits more under the cap.
    compressor, packed = zlib.compressobj(4 if len(data) < room else 6), bytearray()
    for start in range(0, len(data), _CHUNK):
        packed += compressor.compress(data[start : start + _CHUNK])
        if len(packed) > room:
            break
    else:
        packed += compressor.flush()
    return bytes(packed[:room]), len(packed) <= room
