"""How far each face can be trusted."""

import numpy as np

from refine.arrays import Floats, Mask
from refine.faces import Faces

MIN_SCORE = 0.78
MIN_LENGTH = 0.6
"""Of a good face's. Below these two, most detections are backs of heads, hands and patterns."""


def lengths(embedding: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", embedding, embedding, dtype=np.float64)))


def good_length(faces: Faces, best_match: Floats) -> float:
    """The length of a good face's embedding, or 0 where length says nothing of quality.

    Some models give poor faces short vectors. They show it by longer vectors finding better matches, or
    having higher detector scores.
    """
    length = lengths(faces.embedding)
    if len(length) < 10 or length.std() < 0.02 * length.mean():
        return 0.0
    witnesses = [best_match] if faces.score is None else [best_match, faces.score]
    agreement = 0.0
    for witness in witnesses:
        seen = np.isfinite(witness)
        if seen.sum() >= 10 and witness[seen].std() > 1e-4:
            agreement = max(agreement, np.corrcoef(length[seen], witness[seen])[0, 1])
    significant = agreement > max(0.15, 2.5 / np.sqrt(len(length)))
    return float(np.quantile(length, 0.7)) if significant else 0.0


def relative_length(faces: Faces, good: float) -> Floats:
    return (lengths(faces.embedding) / (good or np.nan)).astype(np.float32)


def passes_gate(faces: Faces, length: Floats) -> Mask:
    poor = length < MIN_LENGTH
    return ~(poor if faces.score is None else poor | (faces.score < MIN_SCORE))


def blandness(faces: Faces, centre: Floats) -> Floats:
    """False detections and backs of heads point the way that all faces share."""
    return np.asarray(faces.embedding @ centre / lengths(faces.embedding))
