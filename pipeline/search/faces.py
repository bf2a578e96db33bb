"""The people and photos that match the faces of an image."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from facekin.pipeline.library import Library
from facekin.pipeline.library.people import Person, get_person
from facekin.pipeline.library.queries.searchable import Hit, hits
from facekin.pipeline.library.scanned.photos import MeasuredFace
from refine.index import FaceIndex

MATCH_AT = {"sface": 0.45, "facenet": 0.7, "onnx": 0.4}
"""The least cosine that counts as a match. Some 95% of the labelled faces this near are the same person,
for SFace and for FaceNet; the last value is the customary one for ArcFace models."""
PEOPLE = 5
WITNESSES = 3
"""People are ranked by this many hits, so that one lookalike face does not beat a person with several."""


class Match(NamedTuple):
    """What one face of the image matches, best first, each with its cosine."""

    face: MeasuredFace
    people: list[tuple[Person, float]]
    photos: list[tuple[Hit, float]]


def match_faces(
    library: Library, index: FaceIndex | None, faces: Sequence[MeasuredFace], limit: int, least: float
) -> list[Match]:
    """For each face, largest first, at most `limit` photos with a face of cosine `least` or more."""
    faces = sorted(faces, key=lambda face: -face.box[2] * face.box[3])
    if index is None or not faces:
        return [Match(face, [], []) for face in faces]
    queries = np.stack([np.frombuffer(face.embedding, np.float32) for face in faces])
    # Some hits are dropped below, as false detections or as a second face in one photo.
    ids, cosines = index.search(queries, 2 * limit + 10)
    matches = []
    with library.reading():
        known = hits(library, np.unique(ids[cosines >= least]).tolist())
        for face, row, scores in zip(faces, ids.tolist(), cosines.tolist(), strict=True):
            photos: dict[int, tuple[Hit, float]] = {}
            for id_, cosine in zip(row, scores, strict=True):
                if cosine >= least and (hit := known.get(id_)):
                    photos.setdefault(hit.photo, (hit, min(cosine, 1.0)))
            found = list(photos.values())
            matches.append(Match(face, _people(library, found, least), found[:limit]))
    return matches


def _people(library: Library, found: list[tuple[Hit, float]], least: float) -> list[tuple[Person, float]]:
    cosines = defaultdict(list)
    for hit, cosine in found:
        if hit.person is not None:
            cosines[hit.person].append(cosine)
    ranked = sorted(cosines, key=lambda person: -sum(each - least for each in cosines[person][:WITNESSES]))
    return [(get_person(library, person), cosines[person][0]) for person in ranked[:PEOPLE]]
