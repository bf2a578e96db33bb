"""How far each face can be trusted, judged against the album's own good faces."""

import numpy as np

from refine.arrays import Floats, Mask, lengths
from refine.faces import Faces

MIN_SCORE = -0.14
"""Relative to a good face's detector score."""
MIN_LENGTH = 0.6
"""Of a good face's embedding. Below these two, most detections are backs of heads, hands and patterns."""
GOOD = 0.7
"""The quantile at which a face counts as good."""
POOR_LENGTHS, POOR_SCORES = (0.76, 0.83), (-0.14, -0.04)
"""Between these, a face goes from wholly poor to clear."""
FEW, USUAL_SCORE = 10, 0.92
"""Fewer faces than this show no scale; their scores are taken to be on the default detector's."""


def good_length(faces: Faces, best_match: Floats) -> float:
    """The length of a good face's embedding, or 0 where length says nothing of quality.

    Some models give poor faces short vectors. They show it by longer vectors finding better matches, or
    having higher detector scores.
    """
    length = lengths(faces.embedding)
    if len(length) < FEW or length.std() < 0.02 * length.mean():
        return 0.0
    length, scale = length / length.mean(), length.mean()
    witnesses = [best_match] if faces.score is None else [best_match, faces.score]
    agreement = 0.0
    for witness in witnesses:
        seen = np.isfinite(witness)
        if seen.sum() >= FEW and min(witness[seen].std(), length[seen].std()) > 1e-4:
            agreement = max(agreement, np.corrcoef(length[seen], witness[seen])[0, 1])
    significant = agreement > max(0.15, 2.5 / np.sqrt(len(length)))
    return float(np.quantile(length, GOOD) * scale) if significant else 0.0


def good_score(faces: Faces) -> float:
    seen = np.empty(0) if faces.score is None else faces.score[np.isfinite(faces.score)]
    return float(np.quantile(seen, GOOD)) if len(seen) >= FEW else USUAL_SCORE


def relative_length(faces: Faces, good: float) -> Floats:
    return (lengths(faces.embedding) / (good or np.nan)).astype(np.float32)


def relative_score(faces: Faces, good: float) -> Floats:
    return np.full(len(faces), np.nan, np.float32) if faces.score is None else faces.score - good


def passes_gate(length: Floats, score: Floats) -> Mask:
    """Both are relative; an unknown one counts for the face."""
    return ~((length < MIN_LENGTH) | (score < MIN_SCORE))


def poorness(length: Floats, score: Floats) -> Floats:
    """0 to 1, by the worse of a relative length and a relative score; 0 if both are unknown."""
    short, unsure = np.interp(length, POOR_LENGTHS, (1, 0)), np.interp(score, POOR_SCORES, (1, 0))
    return np.nan_to_num(np.fmax(short, unsure))


def blandness(faces: Faces, centre: Floats) -> Floats:
    """False detections and backs of heads point the way that all faces share."""
    return np.asarray(faces.embedding @ centre / np.maximum(lengths(faces.embedding), 1e-35))


def junk_direction(unit: Floats, score: Floats) -> Floats:
    """The mean of the doubtful detections, shrunk if few. Some models put what they cannot read there."""
    doubtful = score < MIN_SCORE
    return np.asarray(unit[doubtful].sum(axis=0) / (doubtful.sum() + FEW))
