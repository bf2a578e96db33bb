"""Simulated variants of a labelled album: other face models, and people who change or look alike."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import expit

from refine.arrays import Floats, Ints, lengths, sum_by, unit_rows, with_singletons
from refine.cues.age import YEAR
from refine.faces import Faces

Change = Callable[[Faces, Ints, np.random.Generator], Faces]


def unknown_model(faces: Faces, truth: Ints, rng: np.random.Generator) -> Faces:
    """The same model, turned so that the prior does not recognise it."""
    dimensions = faces.embedding.shape[1]
    signs = rng.choice(np.array([-1, 1], np.float32), dimensions)
    return replace(faces, embedding=signs * faces.embedding[:, rng.permutation(dimensions)])


def other_model(faces: Faces, truth: Ints, rng: np.random.Generator) -> Faces:
    """A weaker model: it sees fewer directions, and its vectors have length 1."""
    dimensions = faces.embedding.shape[1]
    mixing = np.linalg.qr(rng.normal(size=(dimensions, dimensions)))[0][
        :, : int(dimensions * rng.uniform(0.4, 1)) + 1
    ]
    return replace(faces, embedding=unit_rows(faces.embedding @ mixing), score=_perhaps(faces.score, rng))


def collapsing_model(faces: Faces, truth: Ints, rng: np.random.Generator) -> Faces:
    """A weaker model that, the less it can read a face, the more it puts it with all other such faces."""
    unit, count = unit_rows(faces.embedding), len(faces)
    seen = int(unit.shape[1] * rng.uniform(0.45, 1)) + 1
    mixing = np.linalg.qr(rng.normal(size=(unit.shape[1],) * 2))[0][:, :seen] * np.exp(
        -np.arange(seen) / rng.uniform(60, 300)
    )
    signs = _standard(lengths(faces.embedding)) + rng.normal(0, 0.5, count)
    for values in (faces.score, None if faces.box is None else np.log1p(np.abs(faces.box[:, 2]))):
        if values is not None:
            signs += rng.uniform(0, 1) * _standard(values)
    signs -= rng.uniform(0, 2.5) * (truth < 0)
    lost = expit((np.quantile(signs, rng.uniform(0.05, 0.45)) - signs) / signs.std() * rng.uniform(2, 5))[
        :, None
    ]
    rank = rng.integers(6, 30)
    blur = unit_rows(rng.normal(size=(count, rank)) @ rng.normal(size=(rank, seen)))
    junk = unit_rows(rng.uniform(0.4, 1.6) * unit_rows(rng.normal(size=(1, seen))) + blur)
    embedding = unit_rows(
        np.sqrt(1 - lost) * unit_rows(unit @ mixing) + rng.uniform(0.7, 1.3) * np.sqrt(lost) * junk
    )
    return replace(faces, embedding=embedding, score=_perhaps(faces.score, rng))


def sharper(faces: Faces, truth: Ints, rng: np.random.Generator, most: float = 1.2) -> Faces:
    """A stronger model, or easier photos: most faces lie nearer to their person."""
    person, unit = with_singletons(truth), unit_rows(faces.embedding)
    own = unit_rows(sum_by(person, unit, person.max() + 1))[person]
    return with_directions(faces, unit + rng.uniform(0, most) * rng.random((len(faces), 1)) * own)


def restyled(faces: Faces, truth: Ints, rng: np.random.Generator) -> Faces:
    """Some people look different in one stretch of the album: a beard, glasses, a few years."""
    person, unit = with_singletons(truth), unit_rows(faces.embedding)
    people = person.max() + 1
    change = rng.uniform(0.4, 1.5, (people, 1)) * (rng.random((people, 1)) < 0.5)
    later = np.arange(len(faces)) > rng.uniform(0.2, 0.8, people)[person] * len(faces)
    own = unit_rows(sum_by(person, unit, people))
    moved = unit_rows(own + change * unit_rows(rng.normal(size=own.shape))) - own
    share = np.einsum("ij,ij->i", unit, own[person]) * later
    return with_directions(faces, unit + share[:, None] * moved[person])


def related(faces: Faces, truth: Ints, rng: np.random.Generator) -> Faces:
    """People come in families, whose members resemble each other."""
    person, unit = with_singletons(truth), unit_rows(faces.embedding)
    looks = unit_rows(rng.normal(size=(max(3, (truth.max() + 1) // 3), unit.shape[1])))
    family = np.where(
        truth < 0, rng.integers(len(looks), size=len(faces)), truth // rng.integers(3, 8) % len(looks)
    )
    clarity = (lengths(faces.embedding) / np.quantile(lengths(faces.embedding), 0.7)).clip(max=1)
    likeness = rng.uniform(0.1, 0.45, person.max() + 1)[person] * clarity
    return with_directions(faces, unit + likeness[:, None] * looks[family])


def aged(faces: Faces, truth: Ints, rng: np.random.Generator) -> Faces:
    """The same people photographed over twenty years, with faces that drift and no other context."""
    person, unit = with_singletons(truth), unit_rows(faces.embedding)
    years = np.round(rng.uniform(0, 20, len(faces)) * 4) / 4
    drift = rng.uniform(0.5, 1.0) * _wander(person, years, unit.shape[1], rng.uniform(3, 8), rng)
    youth = rng.uniform(0, 0.5) * np.exp(-years / 4)[:, None] * unit_rows(rng.normal(size=unit[:1].shape))
    good = (lengths(faces.embedding) / np.quantile(lengths(faces.embedding), 0.7)).clip(max=1)[:, None]
    embedding = unit_rows(unit + good * (drift + youth)) * lengths(faces.embedding)[:, None]
    born = rng.uniform(0, rng.uniform(0, 15), person.max() + 1)[person]
    return Faces(
        embedding=embedding.astype(np.float32),
        photo=np.arange(len(faces)),
        taken_at=(born + years) * YEAR,
        box=faces.box,
        score=faces.score,
    )


def _wander(person: Ints, years: Floats, dimensions: int, period: float, rng: np.random.Generator) -> Floats:
    knots = np.arange(-period, 20 + 2 * period, period / 2)
    nearness = unit_rows(np.exp(-(((years[:, None] - knots) / period) ** 2)))
    steps = rng.normal(size=(person.max() + 1, len(knots), dimensions)).astype(np.float32)
    return unit_rows(np.einsum("ik,ikd->id", nearness, steps[person]))


def with_directions(faces: Faces, vectors: Floats) -> Faces:
    return replace(
        faces, embedding=(unit_rows(vectors) * lengths(faces.embedding)[:, None]).astype(np.float32)
    )


def _perhaps(score: Floats | None, rng: np.random.Generator) -> Floats | None:
    return score if rng.random() < 0.45 else None


def _standard(values: Floats) -> Floats:
    known = values[np.isfinite(values)]
    return (
        np.nan_to_num((values - known.mean()) / (known.std() + 1e-6)) if len(known) else np.zeros(len(values))
    )
