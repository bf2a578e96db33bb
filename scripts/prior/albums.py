"""The albums that the prior learns from: each labelled table, and simulated variants of it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from refine.arrays import Ints
from refine.faces import Faces
from refine.settings import CUES, Settings
from scripts.prior import variants

PORTRAITS_FROM = 5000
"""A table of more faces than this is taken for a set of portraits, such as LFW, and is sampled by person."""


class Lesson(NamedTuple):
    faces: Faces
    truth: Ints
    settings: Settings = Settings()
    base: Ints | None = None


def lessons(faces: Faces, truth: Ints, rounds: int, rng: np.random.Generator) -> Iterator[Lesson]:
    yield Lesson(faces, truth)
    for _ in range(rounds):
        kinds = _of_portraits if len(faces) > PORTRAITS_FROM else _of_album
        yield from (lesson for lesson in kinds(faces, truth, rng) if len(lesson.faces) > 1)


def _of_portraits(faces: Faces, truth: Ints, rng: np.random.Generator) -> Iterator[Lesson]:
    for share in (0.3, 0.08, 0.02):
        kept = rng.random(truth.max() + 1)[truth] < share
        some = faces.take(kept)
        yield Lesson(variants.other_model(some, rng) if rng.random() < 0.5 else some, truth[kept])


def _of_album(faces: Faces, truth: Ints, rng: np.random.Generator) -> Iterator[Lesson]:
    def part(fewest: int = 250, most: int = 900) -> variants.Labelled:
        return variants.subset(faces, truth, rng, int(rng.integers(fewest, most)))

    def sometimes(share: float) -> bool:
        return bool(rng.random() < share)

    some, who = part()
    if some.attributes is None:
        some = variants.with_scenes(variants.with_attributes(some, who, rng), rng)
    yield Lesson(variants.thinned(some, rng) if sometimes(0.3) else some, who)
    yield Lesson(*part(), Settings(without=("context",)))
    yield Lesson(*part(), Settings(without=("bootstrap",)))
    yield Lesson(*part(20, 150))
    for _ in range(3):
        yield Lesson(*part(4, 20))
    few = variants.few_people(faces, truth, rng)
    yield Lesson(*few)
    if sometimes(0.5):
        yield Lesson(
            *variants.with_bursts(*(few if len(few[1]) < 300 and sometimes(0.5) else part(50, 300)), rng)
        )
    # With no base clusters, as for new photos or a cluster that a decision has broken up.
    for some, who in (part(50, 500), part(4, 50)):
        some = variants.sharper(some, who, rng, 2.5) if sometimes(0.4) else some
        off = ("context",) if sometimes(0.3) else ()
        yield Lesson(some, who, Settings(without=off), np.full(len(some), -1))
    some, who = part()
    off = tuple(name for name in (*CUES, "bootstrap") if sometimes(0.2))
    yield Lesson(variants.thinned(some, rng), who, Settings(without=off))
    if faces.embedding.shape[1] > variants.DIMENSIONS:
        return
    some, who = part()
    yield Lesson(variants.other_model(some, rng), who)
    if sometimes(0.5):
        some, who = part()
        yield Lesson(variants.collapsing_model(some, rng), who)
    for change, share in (
        (variants.sharper, 0.3),
        (variants.restyled, 0.8),
        (variants.related, 0.25),
        (variants.aged, 0.5),
    ):
        if sometimes(share):
            some, who = part(150, 900)
            yield Lesson(
                change(some, who, rng), who, Settings(without=("context",) if sometimes(0.15) else ())
            )
    if sometimes(0.15):
        yield Lesson(*variants.crowd(faces, truth, rng, int(rng.integers(800, 8000))))
    if sometimes(0.15):
        some, who = part(150, 900)
        yield Lesson(
            *variants.retold(
                some, who, [np.arange(len(some))] * (int(rng.integers(3000, 15000)) // len(some)), rng
            )
        )
