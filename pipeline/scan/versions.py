"""Finds the photos that are versions of one picture: resized, recompressed or edited, or RAW and JPEG.

The frames of a burst are not.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import chain, combinations

from facekin.features.appearance import fingerprint
from facekin.features.appearance.mosaic import SAME_SHOT, Mosaics, mosaic
from facekin.pipeline.areas import SAME_FACE_OVERLAP, pair_best
from facekin.pipeline.interchange.sidecars import split_name
from facekin.pipeline.library import Library
from facekin.pipeline.library.scanned import fingerprints, photos
from facekin.pipeline.library.scanned.fingerprints import Shot
from facekin.pipeline.library.scanned.places import Place
from facekin.pipeline.scan import edited_photos
from facekin.pipeline.scan.staying_forgotten import forget_in_both

MOST_RIVALS = 30
"""The most photos that one is compared with, so that a time-lapse or a stopped clock costs no more."""
BURST_SECONDS = 60
"""Cameras' times that differ by more than this may be one moment, dated anew by an editor."""
SAME_FACE = 0.4
"""The cosine that a face keeps in a poor copy. It must also lie in the same place."""
IDENTICAL = 0.04
"""The fingerprints' difference that recompressing stays under, and two frames hardly do."""

_MARK = re.compile(r"(?:[-_ ]+(?!e\d)[^\W\d_][^-_]*|~\d+)$|(?<=^img_)e(?=\d)")
"""What programs add to an edited copy's name, as in `IMG_1-edited`, `IMG_1~2` and `IMG_E1`."""
_NUMBER = re.compile(r"[-_ ]*\(?\d+\)?")
"""What tells a burst's frames apart, as in `IMG_2`, `120000_001` and `120000(0)`."""


def find_versions(library: Library, face_model: str) -> int:
    """Compares each newly measured photo with those it may be a version of, and stores the pairs.

    Returns the number of faces erased from copies, since they were forgotten in the original.
    """
    shots = fingerprints.shots(library, face_model, fingerprint.KEY_BYTES)
    new = [row for row, shot in enumerate(shots) if not shot.compared]
    pairs: dict[tuple[int, int], dict[int, int]] = {}
    seen: set[tuple[int, int]] = set()
    tries: Counter[int] = Counter()
    erased = 0
    for row, other in chain(_related(shots), fingerprint.candidate_pairs([s.key for s in shots], new)):
        pair = (min(row, other), max(row, other))
        a, b = shots[pair[0]], shots[pair[1]]
        if tries[row] >= MOST_RIVALS or (a.compared and b.compared) or pair in seen or _other_moments(a, b):
            continue
        seen.add(pair)
        tries[row] += 1
        match = fingerprint.match(*(fingerprints.fingerprint_of(library, shot.id) for shot in (a, b)))
        if (faces := _shared_faces(library, a, b, match)) is not None:
            pairs[a.id, b.id] = faces
            erased += forget_in_both(library, a.id, b.id, match.orientation, faces) if match else 0
    fingerprints.put_pairs(library, pairs, [shots[row].id for row in new])
    return erased


def _related(shots: Sequence[Shot]) -> Iterator[tuple[int, int]]:
    """Pairs of rows that share their pixels, their moment or their name. A crop is found by these alone."""
    groups: defaultdict[object, list[int]] = defaultdict(list)
    for row, shot in enumerate(shots):
        for key in (shot.pixels, _moment(shot), *set(_names(shot))):
            groups[key].append(row)
    for shared, rows in groups.items():
        if shared and len(rows) <= MOST_RIVALS:
            yield from combinations(rows, 2)


def _moment(shot: Shot) -> tuple[str, str | None] | None:
    return (shot.taken_at, shot.camera) if shot.taken_at else None


def _names(shot: Shot) -> tuple[str, str]:
    """The path without its extension, as it is and as it would have been before an edit."""
    folder, _, name = shot.path.rpartition(os.sep)
    stem = split_name(name.lower())[0]
    return f"{folder}/{stem}", f"{folder}/{_MARK.sub('', stem)}"


def _named_after(a: Shot, b: Shot) -> bool:
    """Whether one has the other's name, with another extension or an editor's mark."""
    return _names(a)[0] in _names(b) or _names(b)[0] in _names(a)


def _other_moments(a: Shot, b: Shot) -> bool:
    """Whether the cameras' clocks say that these are two exposures."""
    if a.pixels == b.pixels or _one_stripped(a, b) or not (a.taken_at and b.taken_at):
        return False
    if a.taken_at == b.taken_at:
        return bool(a.subsecond and b.subsecond and a.subsecond.rstrip("0") != b.subsecond.rstrip("0"))
    apart = abs(datetime.fromisoformat(a.taken_at) - datetime.fromisoformat(b.taken_at))
    return apart.total_seconds() <= BURST_SECONDS or _same_size(a, b)


def _one_stripped(a: Shot, b: Shot) -> bool:
    """Whether just one has lost the camera's tags, as on being sent or published. Its time says nothing."""
    return (a.camera is None) != (b.camera is None)


def _same_size(a: Shot, b: Shot) -> bool:
    return sorted((a.width, a.height)) == sorted((b.width, b.height))


def _numbered_alike(a: Shot, b: Shot) -> bool:
    """Whether the paths differ only in the digits of their names, as a camera's do."""
    (folder, _, name), (other_folder, _, other_name) = (shot.path.rpartition(os.sep) for shot in (a, b))
    return folder == other_folder and _NUMBER.sub("", name) == _NUMBER.sub("", other_name)


def _shared_faces(
    library: Library, a: Shot, b: Shot, match: fingerprint.Match | None
) -> dict[int, int] | None:
    """For each face of `a` that `b` shows too, its id there. None unless the two are one picture."""
    if a.pixels == b.pixels:
        return _pair_faces(library, a, b, 1)
    reshaped, stripped = not _same_size(a, b), _one_stripped(a, b)
    if not (reshaped or stripped) and _numbered_alike(a, b) and not (match and match.difference <= IDENTICAL):
        return None
    one_moment, one_name = a.taken_at is not None and _moment(a) == _moment(b), _named_after(a, b)
    one_exposure = one_moment and (one_name or bool(a.subsecond and b.subsecond))
    if match and (match.is_copy or one_name or one_exposure or (one_moment and reshaped)):
        return _pair_faces(library, a, b, match.orientation)
    # A crop, or an edit under another name: the faces must show that it is the same shot.
    if one_exposure or (match and (reshaped or stripped)) or ((one_name or one_moment) and reshaped):
        faces = _pair_faces(library, a, b, None)
        return faces if one_exposure or _same_shot(library, faces) else None
    return None


def _pair_faces(library: Library, a: Shot, b: Shot, orientation: int | None) -> dict[int, int]:
    """Pairs the faces by their embeddings and, given the turn from `a` to `b`, by their places."""
    left, right = photos.faces_of(library, a.id), photos.faces_of(library, b.id)
    embeddings = photos.embeddings_of(library, left), photos.embeddings_of(library, right)
    scores = []
    for i, j, cosine in edited_photos.alike(
        *embeddings, SAME_FACE if orientation else edited_photos.SAME_SHOT
    ):
        here, there = Place.of(left[i], a.width, a.height).area, Place.of(right[j], b.width, b.height).area
        overlap = here.upright(orientation or 1).overlap(there)
        if not orientation or overlap >= SAME_FACE_OVERLAP:
            scores.append((cosine + overlap, left[i].id, right[j].id))
    return pair_best(scores)


def _same_shot(library: Library, faces: dict[int, int]) -> bool:
    """Whether most of the pairs are one shot of a face, and not two shots of a person."""
    same = [
        Mosaics([mosaic(photos.picture_of(library, one))]).matching(
            photos.picture_of(library, other), SAME_SHOT
        )
        for one, other in faces.items()
    ]
    return 2 * sum(map(bool, same)) > len(same)
