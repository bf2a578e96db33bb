"""Finds the library's faces that are nearest to those of an image."""

from collections.abc import Sequence

import numpy as np

from facekin.pipeline.library.scanned.photos import MeasuredFace
from facekin.pipeline.search.matching import Nearest
from refine.index import FaceIndex

MATCH_AT = {"sface": 0.45, "facenet": 0.7, "onnx": 0.4}
"""The least cosine that counts as a match. Some 95% of the labelled faces this near are the same person,
for SFace and for FaceNet; the last value is the customary one for ArcFace models."""


def nearest_faces(
    index: FaceIndex | None, faces: Sequence[MeasuredFace], limit: int, least: float
) -> list[tuple[MeasuredFace, Nearest]]:
    """Each face, largest first, with enough faces of cosine `least` or more to fill `limit` photos."""
    faces = sorted(faces, key=lambda face: -face.box[2] * face.box[3])
    if index is None or not faces:
        return [(face, []) for face in faces]
    queries = np.stack([np.frombuffer(face.embedding, np.float32) for face in faces])
    # `match` drops some, as false detections or as a second face in one photo.
    ids, cosines = index.search(queries, 2 * limit + 10)
    return [
        (face, [(id_, min(cosine, 1.0)) for id_, cosine in zip(row, scores, strict=True) if cosine >= least])
        for face, row, scores in zip(faces, ids.tolist(), cosines.tolist(), strict=True)
    ]
