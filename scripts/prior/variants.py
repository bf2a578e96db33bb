"""Simulated variants of a labelled album, so that the prior meets more kinds of album than we have."""

from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag
from scipy.special import expit
from scipy.stats import zscore

from refine.arrays import Floats, Ints, lengths, ranks, sum_by, unit_rows, with_singletons
from refine.cues.age import YEAR
from refine.faces import Faces
from refine.metrics import LONE, UNSCORED

Labelled = tuple[Faces, Ints]
DIMENSIONS = 128
"""The simulated models are made from embeddings of this length."""


def subset(faces: Faces, truth: Ints, rng: np.random.Generator, most: int) -> Labelled:
    """At most about `most` faces: whole photos, from one stretch of the table."""
    assert faces.photo is not None
    share = min(1.0, most / len(faces))
    stretch = int(len(faces) * share ** rng.uniform(0, 1))
    start = rng.integers(len(faces) - stretch + 1)
    rows = np.arange(start, start + stretch)
    luck = rng.random(faces.photo.max() + 1)[faces.photo[rows]]
    rows = rows[luck <= max(share * len(faces) / stretch, luck.min())]
    return faces.take(rows), truth[rows]


def few_people(faces: Faces, truth: Ints, rng: np.random.Generator) -> Labelled:
    """One to four of the most photographed people, and perhaps a few others."""
    chosen = rng.permutation(np.argsort(-np.bincount(truth[truth >= 0]))[:6])[: rng.integers(1, 5)]
    kept = np.isin(truth, chosen) | (rng.random(len(truth)) < rng.uniform(-0.05, 0.08))
    return faces.take(kept), truth[kept]


def with_bursts(faces: Faces, truth: Ints, rng: np.random.Generator) -> Labelled:
    """Some photos taken several times over, seconds apart."""
    assert faces.photo is not None
    photos = faces.photo.max() + 1
    takes = np.where(rng.random(photos) < rng.uniform(0.2, 1), rng.integers(2, 9, photos), 1)
    rows, take = ranks(takes[faces.photo])
    # A bystander who is in several takes is a person like any other.
    truth = np.where(truth == LONE, truth.max() + 1 + np.arange(len(truth)), truth)[rows]
    faces, unit = faces.take(rows), unit_rows(faces.embedding[rows])
    jitter = (
        rng.uniform(0.2, 0.7) * rng.uniform(0.6, 1.4, (len(rows), 1)) * unit_rows(rng.normal(size=unit.shape))
    )
    taken_at = None if faces.taken_at is None else faces.taken_at + take * rng.uniform(1, 20)
    faces = replace(faces, photo=with_singletons(faces.photo * 9 + take), taken_at=taken_at)
    return _with_directions(faces, unit + jitter * (take > 0)[:, None]), truth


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


def with_scenes(faces: Faces, rng: np.random.Generator) -> Faces:
    """A look for each photo, which its day and its hour share in part."""
    assert faces.photo is not None
    time = np.full(len(faces), np.nan) if faces.taken_at is None else faces.taken_at
    spells = [np.where(np.isnan(time), -1 - faces.photo, time // seconds) for seconds in (86400, 1800)]
    codes = [np.unique(column, return_inverse=True)[1] for column in (*spells, faces.photo)]
    look = sum(rng.uniform(0.2, 1) * rng.normal(size=(code.max() + 1, 16))[code] for code in codes)
    return replace(faces, scene=np.asarray(look, np.float32))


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


def collapsing_model(faces: Faces, rng: np.random.Generator) -> Faces:
    """A weaker model that, the less it can read a face, the more it puts it with all other such faces."""
    assert faces.score is not None
    unit, count = unit_rows(faces.embedding), len(faces)
    seen = rng.integers(60, 128)
    mixing = np.linalg.qr(rng.normal(size=(unit.shape[1],) * 2))[0][:, :seen] * np.exp(
        -np.arange(seen) / rng.uniform(60, 300)
    )
    signs = (
        zscore(lengths(faces.embedding)) + rng.uniform(0, 1) * zscore(faces.score) + rng.normal(0, 0.5, count)
    )
    if faces.box is not None:
        signs += rng.uniform(0, 1) * zscore(np.log(faces.box[:, 2]))
    lost = expit((np.quantile(signs, rng.uniform(0.05, 0.35)) - signs) / signs.std() * rng.uniform(2, 5))[
        :, None
    ]
    rank = rng.integers(6, 30)
    blur = unit_rows(rng.normal(size=(count, rank)) @ rng.normal(size=(rank, seen)))
    junk = unit_rows(rng.uniform(0.4, 1.2) * unit_rows(rng.normal(size=(1, seen))) + blur)
    embedding = unit_rows(
        np.sqrt(1 - lost) * unit_rows(unit @ mixing) + rng.uniform(0.7, 1.3) * np.sqrt(lost) * junk
    )
    return replace(faces, embedding=embedding, score=faces.score if rng.random() < 0.8 else None)


def sharper(faces: Faces, truth: Ints, rng: np.random.Generator, most: float = 1.2) -> Faces:
    """A stronger model, or easier photos: most faces lie nearer to its person."""
    person, unit = with_singletons(truth), unit_rows(faces.embedding)
    own = unit_rows(sum_by(person, unit, person.max() + 1))[person]
    return _with_directions(faces, unit + rng.uniform(0, most) * rng.random((len(faces), 1)) * own)


def retold(faces: Faces, truth: Ints, picks: list[Ints], rng: np.random.Generator) -> Labelled:
    """Each pick of rows as new people on other days. They keep their broad looks, so look-alikes abound."""
    assert faces.photo is not None
    unit, person = unit_rows(faces.embedding), with_singletons(truth)
    axes = np.linalg.eigh(unit.T / np.bincount(person)[person] @ unit)[1].T[::-1]
    kept, turned = max(rng.integers(-2, 4), 0), []
    for pick in picks:
        turn = block_diag(np.eye(kept), np.linalg.qr(rng.normal(size=(len(axes) - kept,) * 2))[0])
        turned.append(faces.embedding[pick] @ axes.T @ turn)
    rows, tile = np.concatenate(picks), np.repeat(np.arange(len(picks)), [len(pick) for pick in picks])
    faces, truth = faces.take(rows), truth[rows]
    changed = {"embedding": np.vstack(turned).astype(np.float32)}
    changed["photo"] = with_singletons(faces.photo * len(picks) + tile)
    if faces.taken_at is not None:
        changed["taken_at"] = faces.taken_at + rng.integers(3000, size=len(picks))[tile] * 86400.0
    return replace(faces, folder=None, **changed), np.where(truth < 0, truth, truth * len(picks) + tile)


def crowd(faces: Faces, truth: Ints, rng: np.random.Generator, count: int) -> Labelled:
    """Portraits of very many people, most of them seen once, and no context."""
    assert faces.score is not None
    length = lengths(faces.embedding)
    clear = (
        (truth != UNSCORED) & (length >= np.quantile(length, rng.uniform(0.1, 0.5))) & (faces.score > 0.85)
    )
    person, picks, tail = with_singletons(truth), [], rng.uniform(1.9, 2.6)
    while sum(map(len, picks)) < count:
        rows = rng.permutation(np.flatnonzero(clear & ((truth >= 0) | (rng.random(len(truth)) < 0.3))))
        rows = rows[np.argsort(person[rows], kind="stable")]
        rank = ranks(np.bincount(person[rows]))[1]
        picks.append(rows[rank < rng.zipf(tail, person.max() + 1)[person[rows]]])
    faces, truth = retold(sharper(faces, truth, rng, 0.7), truth, picks, rng)
    return Faces(
        embedding=faces.embedding, photo=np.arange(len(faces)), box=faces.box, score=faces.score
    ), truth


def restyled(faces: Faces, truth: Ints, rng: np.random.Generator) -> Faces:
    """Some people look different in one stretch of the album: a beard, glasses, a few years."""
    person, unit = with_singletons(truth), unit_rows(faces.embedding)
    people = person.max() + 1
    change = rng.uniform(0.4, 1.5, (people, 1)) * (rng.random((people, 1)) < 0.5)
    later = np.arange(len(faces)) > rng.uniform(0.2, 0.8, people)[person] * len(faces)
    own = unit_rows(sum_by(person, unit, people))
    moved = unit_rows(own + change * unit_rows(rng.normal(size=own.shape))) - own
    share = np.einsum("ij,ij->i", unit, own[person]) * later
    return _with_directions(faces, unit + share[:, None] * moved[person])


def related(faces: Faces, truth: Ints, rng: np.random.Generator) -> Faces:
    """People come in families, whose members resemble each other."""
    person, unit = with_singletons(truth), unit_rows(faces.embedding)
    looks = unit_rows(rng.normal(size=(max(3, (truth.max() + 1) // 3), unit.shape[1])))
    family = np.where(
        truth < 0, rng.integers(len(looks), size=len(faces)), truth // rng.integers(3, 8) % len(looks)
    )
    clarity = (lengths(faces.embedding) / np.quantile(lengths(faces.embedding), 0.7)).clip(max=1)
    likeness = rng.uniform(0.1, 0.45, person.max() + 1)[person] * clarity
    return _with_directions(faces, unit + likeness[:, None] * looks[family])


def _with_directions(faces: Faces, vectors: Floats) -> Faces:
    return replace(
        faces, embedding=(unit_rows(vectors) * lengths(faces.embedding)[:, None]).astype(np.float32)
    )
