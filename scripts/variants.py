"""Simulated variants of a labelled album, so that the prior meets more kinds of album than we have."""

from dataclasses import replace

import numpy as np

from refine.arrays import Floats, Ints, unit_rows, with_singletons
from refine.cues.age import YEAR
from refine.faces import Faces
from refine.quality import lengths

Labelled = tuple[Faces, Ints]


def subset(faces: Faces, truth: Ints, rng: np.random.Generator, most: int) -> Labelled:
    """At most about `most` faces: whole photos, from one stretch of the table."""
    assert faces.photo is not None
    share = min(1.0, most / len(faces))
    stretch = int(len(faces) * share ** rng.uniform(0, 1))
    start = rng.integers(len(faces) - stretch + 1)
    rows = np.arange(start, start + stretch)
    rows = rows[rng.random(faces.photo.max() + 1)[faces.photo[rows]] < share * len(faces) / stretch]
    return faces.take(rows), truth[rows]


def other_model(faces: Faces, rng: np.random.Generator) -> Faces:
    """A weaker model: it sees fewer directions, and its vectors have length 1."""
    dimensions = faces.embedding.shape[1]
    mixing = np.linalg.qr(rng.normal(size=(dimensions, dimensions)))[0][:, : rng.integers(48, 128)]
    score = faces.score if rng.random() < 0.7 else None
    return replace(faces, embedding=unit_rows(faces.embedding @ mixing), score=score)


def with_attributes(faces: Faces, truth: Ints, rng: np.random.Generator) -> Faces:
    """Attributes of any worth from none to much, partly a matter of the day, the photo and the pose."""
    person, size = with_singletons(truth), int(rng.integers(4, 32))
    day = np.zeros(len(faces)) if faces.taken_at is None else np.nan_to_num(faces.taken_at) // 40000
    outing = np.unique(np.column_stack([person, day]), axis=0, return_inverse=True)[1]
    photo = person if faces.photo is None else faces.photo
    own, of_day, of_photo, noise = rng.normal(size=(4, max(len(faces), photo.max() + 1), size))
    # Look-alikes also look alike in their attributes.
    look = unit_rows(faces.embedding) @ rng.normal(size=(faces.embedding.shape[1], size))
    worth = rng.uniform(0, 1.1) * rng.random(size)
    values = worth * (own[person] + rng.uniform(0, 1) * of_day[outing]) + rng.uniform(0, 0.8) * look
    values += rng.uniform(0, 0.7) * of_photo[photo] + 0.7 * noise[: len(faces)]
    return replace(faces, attributes=values.astype(np.float32))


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


def thinned(faces: Faces, rng: np.random.Generator) -> Faces:
    """Some kinds of context missing altogether, and times missing from some photos."""
    optional = ("folder", "camera", "taken_at", "clothing", "box")
    faces = replace(faces, **{name: None for name in optional if rng.random() < 0.3})  # type: ignore[arg-type]
    if faces.taken_at is None or faces.photo is None:
        return faces
    lost = rng.random(faces.photo.max() + 1)[faces.photo] < rng.uniform(0, 0.6)
    return replace(faces, taken_at=np.where(lost, np.nan, faces.taken_at))
