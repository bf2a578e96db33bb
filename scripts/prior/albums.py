"""The albums that the prior learns from: each labelled table, and simulated variants of it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from refine.arrays import Ints
from refine.faces import Faces
from refine.settings import CUES, Settings
from scripts.prior import casts, contexts, looks

PORTRAITS_FROM = 5000
"""A table of more faces than this is taken for a set of portraits, such as LFW, and is sampled by person."""
SIZES = {(500, 1600): 0.25, (200, 700): 0.45, (20, 200): 0.15, (4, 20): 0.15}
LOOKS = {
    None: 0.5,
    looks.other_model: 0.13,
    looks.collapsing_model: 0.07,
    looks.sharper: 0.06,
    looks.restyled: 0.12,
    looks.related: 0.04,
    looks.aged: 0.08,
}


class Lesson(NamedTuple):
    faces: Faces
    truth: Ints
    settings: Settings = Settings()
    base: Ints | None = None


def lessons(faces: Faces, truth: Ints, count: int, rng: np.random.Generator) -> Iterator[Lesson]:
    yield Lesson(faces, truth)
    if len(faces) > PORTRAITS_FROM:
        for share in np.geomspace(0.01, 0.6, count // 5):
            kept = rng.random(truth.max() + 1)[truth] < share
            some, who = faces.take(kept), truth[kept]
            yield Lesson(looks.other_model(some, who, rng) if rng.random() < 0.4 else some, who)
    else:
        yield from (_variant(faces, truth, rng) for _ in range(count))


def _variant(faces: Faces, truth: Ints, rng: np.random.Generator) -> Lesson:
    """The choices are independent, or the prior could tell the kind of album from which cues are missing."""

    def sometimes(share: float) -> bool:
        return bool(rng.random() < share)

    def one_of(shares):
        return list(shares)[rng.choice(len(shares), p=list(shares.values()))]

    simulable = faces.embedding.shape[1] == looks.DIMENSIONS
    if simulable and sometimes(0.025):
        return Lesson(*casts.crowd(faces, truth, rng))
    if sometimes(0.07):
        faces, truth = casts.few_people(faces, truth, rng)
    else:
        faces, truth = casts.subset(faces, truth, rng, int(rng.integers(*one_of(SIZES))))
    if 150 < len(faces) < 900 and simulable and sometimes(0.025):
        faces, truth = casts.archive(faces, truth, rng)
    elif len(faces) < 400 and sometimes(0.1):
        faces, truth = casts.with_bursts(faces, truth, rng)
    if simulable and 10 < len(faces) < 2000 and (change := one_of(LOOKS)):
        faces = change(faces, truth, rng)
    if faces.attributes is None and sometimes(0.15):
        faces = contexts.with_scenes(contexts.with_attributes(faces, truth, rng), rng)
    if sometimes(0.15):
        faces = contexts.dressed_alike(faces, rng)
    if sometimes(0.15):
        faces = contexts.thinned(faces, rng)
    shares = {"context": 0.17, "bootstrap": 0.12} | dict.fromkeys(CUES, 0.02)
    settings = Settings(without=tuple(name for name, share in shares.items() if sometimes(share)))
    # New photos, and a cluster that a decision has broken up, start with no base clusters.
    return Lesson(faces, truth, settings, np.full(len(faces), -1) if sometimes(0.08) else None)
