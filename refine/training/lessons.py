"""The albums that a prior learns from: each labelled one, and simulated variants of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from refine.arrays import Ints, with_singletons
from refine.faces import Faces
from refine.settings import CUES, Settings
from refine.training import casts, contexts, looks
from refine.training.casts import Labelled

Choice = TypeVar("Choice")

FULL_SIZE = 300
"""An album of this many faces or more gets the full number of variants, and a smaller one its share."""
SIZES = {(500, 1600): 0.25, (200, 700): 0.5, (20, 200): 0.15, (4, 20): 0.1}
LOOKS: dict[looks.Change | None, float] = {
    None: 0.6,
    looks.unknown_model: 0.06,
    looks.other_model: 0.08,
    looks.collapsing_model: 0.1,
    looks.sharper: 0.04,
    looks.restyled: 0.06,
    looks.related: 0.02,
    looks.aged: 0.04,
}


class Lesson(NamedTuple):
    faces: Faces
    truth: Ints
    settings: Settings = Settings()
    base: Ints | None = None


def lessons(album: Labelled, variants: float, rng: np.random.Generator) -> Iterator[Lesson]:
    """The album itself, then about `variants` of it."""
    faces, truth = album
    truth = np.where(truth < 0, truth, np.searchsorted(np.unique(truth[truth >= 0]), truth))
    faces = replace(
        faces, photo=np.arange(len(faces)) if faces.photo is None else with_singletons(faces.photo)
    )
    yield Lesson(faces, truth)
    for _ in range(int(variants * min(len(faces) / FULL_SIZE, 1) + rng.random())):
        yield _variant(faces, truth, rng)


def portrait_lessons(albums: Sequence[Labelled], count: int, rng: np.random.Generator) -> Iterator[Lesson]:
    """Sets of portraits drawn from all of `albums`, which share a face model."""
    scanned = [album for album in albums if album[0].appearance is not None]
    for _ in range(count * any(truth.max() >= 0 for _, truth in albums)):
        if scanned and rng.random() < 0.35:
            faces, truth = casts.portraits(scanned, np.exp(rng.uniform(np.log(20), np.log(400))), rng)
        elif rng.random() < 0.5:
            faces, truth = casts.of_one_kind(*casts.portraits(albums, 1500, rng), rng)
        else:
            faces, truth = casts.portraits(albums, np.exp(rng.uniform(np.log(10), np.log(5000))), rng)
            if len(faces) > 10 and rng.random() < 0.5:
                faces = looks.sharper(faces, truth, rng, 0.5)
        if not len(faces):
            continue
        if len(faces) > 10 and rng.random() < 0.2:
            faces = _one_of({looks.other_model: 0.5, looks.unknown_model: 0.5}, rng)(faces, truth, rng)
        if len(faces) < 400 and rng.random() < 0.35:
            faces = contexts.in_a_queue(faces, truth, rng)
        yield Lesson(contexts.with_fewer_columns(faces, rng) if rng.random() < 0.3 else faces, truth)


def _variant(faces: Faces, truth: Ints, rng: np.random.Generator) -> Lesson:
    """The choices are independent, or the prior could tell the kind of album from which cues are missing."""

    def sometimes(share: float) -> bool:
        return bool(rng.random() < share)

    if sometimes(0.07) and truth.max() >= 0:
        faces, truth = casts.few_people(faces, truth, rng)
    elif sometimes(0.1):
        faces, truth = casts.mostly_strangers(faces, truth, rng)
    else:
        faces, truth = casts.subset(faces, truth, rng, int(rng.integers(*_one_of(SIZES, rng))))
    if 150 < len(faces) < 900 and sometimes(0.03):
        faces, truth = casts.archive(faces, truth, rng)
    elif len(faces) < 400 and sometimes(0.08):
        faces, truth = casts.with_bursts(faces, truth, rng)
    if 10 < len(faces) < 2000 and (change := _one_of(LOOKS, rng)):
        faces = change(faces, truth, rng)
    if faces.appearance is not None and sometimes(0.15):
        faces = replace(faces, appearance=None)
    if faces.attributes is None and sometimes(0.08):
        faces = contexts.with_scenes(contexts.with_attributes(faces, truth, rng), rng)
    if sometimes(0.08):
        faces = contexts.dressed_alike(faces, rng)
    if sometimes(0.06):
        faces = replace(faces, taken_at=None, day_only=None)
    if sometimes(0.2):
        faces = contexts.at_another_pace(faces, rng)
    # Tables come with any columns, where a scan, which has `appearance`, has them all.
    if sometimes(0.2 if faces.appearance is not None else 0.35):
        faces = contexts.with_fewer_columns(faces, rng)
    shares = {"context": 0.06, "bootstrap": 0.1} | dict.fromkeys(CUES, 0.015)
    settings = Settings(without=tuple(name for name, share in shares.items() if sometimes(share)))
    # New photos, and a cluster that a decision has broken up, start with no base clusters.
    return Lesson(faces, truth, settings, np.full(len(faces), -1) if sometimes(0.05) else None)


def _one_of(shares: Mapping[Choice, float], rng: np.random.Generator) -> Choice:
    return list(shares)[rng.choice(len(shares), p=list(shares.values()))]
