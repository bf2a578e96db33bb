"""Recognising one picture in several files: exactly by its pixels, and loosely by a grey miniature."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from facekin.features.decoding.picture import turned
from facekin.features.decoding.pyramid import Pyramid

SIDE = 32
"""The miniature's side in cells."""
DIGEST_SIDE = 256
"""The least side of the reduction that is hashed. All 12 megapixels would add a tenth to a scan."""
KEY_BYTES = 8
"""A fingerprint starts with its search key: the signs of the miniature's 64 lowest frequencies."""
BANDS, KEY_DISTANCE = 4, 12
"""Two keys are candidates if one of their bands is equal, and they differ in at most this many bits."""
COPY, EDIT = 0.12, 0.5
"""The `Match.difference` up to which two pictures are copies, and up to which one may be an edit."""
SHAPE_TOLERANCE = 0.02
"""How far resizing to whole pixels may change the aspect ratio."""
BLANK = 4
"""A miniature whose grey levels deviate less than this shows too little to be recognised."""


class Match(NamedTuple):
    orientation: int
    """The EXIF code that turns the first picture to lie as the second does."""
    difference: float
    """That of the most unlike cell, in deviations of the miniature's grey levels."""

    @property
    def is_copy(self) -> bool:
        return self.difference <= COPY


def pixel_digest(photo: Pyramid) -> bytes:
    """A SHA-256 of the photo's size and of a reduction to which every pixel contributes."""
    pixels = photo.level(DIGEST_SIDE / min(photo.size))
    return hashlib.sha256(repr(photo.size).encode() + pixels.tobytes()).digest()


def fingerprint(photo: Pyramid) -> bytes:
    """The search key, the aspect ratio as a float32, and the miniature: 1,036 bytes."""
    grey = cv2.cvtColor(photo.square(8 * SIDE), cv2.COLOR_RGB2GRAY)
    miniature = cv2.resize(grey, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    signs = cv2.dct(miniature.astype(np.float32))[:8, :8] > 0
    return (
        np.packbits(signs).tobytes()
        + np.float32(photo.size[0] / photo.size[1]).tobytes()
        + miniature.tobytes()
    )


def candidate_pairs(keys: Sequence[bytes], rows: Iterable[int]) -> Iterator[tuple[int, int]]:
    """For each of `rows`, the pairs (row, other row) whose pictures may be alike, however they are turned.

    `keys` are fingerprints, or only their first `KEY_BYTES` bytes. Confirm each pair with `match`.
    """
    packed = np.frombuffer(b"".join(key[:KEY_BYTES] for key in keys), np.uint8).reshape(-1, KEY_BYTES)
    signs = np.unpackbits(packed, axis=1).reshape(-1, 8, 8)
    stored = _banded(signs)
    buckets = defaultdict(list)
    for row, bands in enumerate(stored.tolist()):
        for band in enumerate(bands):
            buckets[band].append(row)
    rows = list(rows)
    turns = np.stack([_banded(signs) for signs in _turned_signs(signs[rows])], axis=1)
    for row, turn in zip(rows, turns, strict=True):
        near = {
            other for bands in turn.tolist() for band in enumerate(bands) for other in buckets.get(band, ())
        }
        others = np.array(sorted(near - {row}), int)
        distances = np.bitwise_count(stored[others].view(np.uint64) ^ turn.view(np.uint64).T).min(axis=1)
        yield from ((row, other) for other in others[distances <= KEY_DISTANCE].tolist())


def match(first: bytes, second: bytes) -> Match | None:
    """How alike two fingerprints are, whatever their brightness and contrast. None if beyond `EDIT`."""
    (shape, cells), (other_shape, other_cells) = _unpacked(first), _unpacked(second)
    if min(cells.std(), other_cells.std()) < BLANK:
        return None
    cells, other_cells = ((each - each.mean()) / each.std() for each in (cells, other_cells))
    matches = [
        Match(code, float(np.abs(turned(cells, code) - other_cells).max()))
        for code in range(1, 9)
        if math.isclose(shape if code < 5 else 1 / shape, other_shape, rel_tol=SHAPE_TOLERANCE)
    ]
    return min(
        (each for each in matches if each.difference <= EDIT), key=lambda m: m.difference, default=None
    )


def _unpacked(stored: bytes) -> tuple[float, NDArray[np.float32]]:
    cells = np.frombuffer(stored, np.uint8, offset=KEY_BYTES + 4).reshape(SIDE, SIDE)
    return float(np.frombuffer(stored, np.float32, 1, KEY_BYTES)[0]), cells.astype(np.float32)


def _turned_signs(signs: NDArray[np.uint8]) -> list[NDArray[np.uint8]]:
    """The signs (n, 8, 8) of all eight turns and mirrors. A flip negates the odd frequencies."""
    odd = np.arange(8, dtype=np.uint8) % 2
    flips = (0 * odd, odd, odd[:, None], odd ^ odd[:, None])
    return [each ^ flip for each in (signs, signs.transpose(0, 2, 1)) for flip in flips]


def _banded(signs: NDArray[np.uint8]) -> NDArray[np.uint16]:
    """Signs (n, 8, 8) as (n, `BANDS`) numbers."""
    return np.packbits(signs.reshape(-1, 64), axis=1).view(np.uint16)
