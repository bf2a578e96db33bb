"""Simulated variants of a labelled album: more, less or worse context."""

from dataclasses import fields, replace
from typing import Any

import numpy as np

from refine.arrays import Floats, Ints, unit_rows, with_singletons
from refine.faces import Faces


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


def dressed_alike(faces: Faces, rng: np.random.Generator) -> Faces:
    """Clothes that tell of the hour's light or a dress code more than of the person."""
    if faces.clothing is None or faces.taken_at is None:
        return faces
    spell = np.unique(np.nan_to_num(faces.taken_at) // rng.uniform(600, 20000), return_inverse=True)[1]
    worn = faces.clothing[rng.permutation(len(faces))]
    usual = worn[np.unique(spell, return_index=True)[1]][spell]
    own, common = rng.uniform(0, 0.5), rng.uniform(0, 1)
    return replace(faces, clothing=own * faces.clothing + (1 - own) * (common * usual + (1 - common) * worn))


def in_a_queue(faces: Faces, truth: Ints, rng: np.random.Generator) -> Faces:
    """One person after another before one backdrop, as at a door or a school photographer's."""
    count, person = len(faces), with_singletons(truth)
    turn = rng.random(count)[person] + (rng.random(count) < rng.random()) * rng.random(count)
    taken_at = np.empty(count)
    taken_at[np.argsort(turn)] = np.cumsum(rng.exponential(np.exp(rng.uniform(0, 5)), count))
    box = np.array([300, 200, 100, 120]) + rng.normal(0, rng.uniform(2, 20), (count, 4))
    worth = rng.uniform(0.2, 1.2)

    def look(size: int) -> Floats:
        own, noise = rng.normal(size=(2, count, size)).astype(np.float32)
        return np.asarray((worth * own[person] + noise) @ rng.normal(size=(size, size)), np.float32)

    seen: dict[str, Any] = {"clothing": look(12), "attributes": look(16), "appearance": look(64)}
    seen = {name: values for name, values in seen.items() if getattr(faces, name) is None}
    seen["scene"] = rng.normal(size=(count, 8)).astype(np.float32)
    return replace(faces, taken_at=taken_at, box=box, **seen)


def at_another_pace(faces: Faces, rng: np.random.Generator) -> Faces:
    """The same photos, taken up to five times as fast or as slowly."""
    if faces.taken_at is None or not np.isfinite(faces.taken_at).any():
        return faces
    moments, which = np.unique(faces.taken_at, return_inverse=True)
    pauses = np.diff(moments, prepend=moments[0])
    pauses[pauses < 86400] *= 5 ** rng.uniform(-1, 1)
    return replace(faces, taken_at=(moments[0] + np.cumsum(pauses))[which])


def with_fewer_columns(faces: Faces, rng: np.random.Generator) -> Faces:
    """Any subset of the columns, perhaps with normalised embeddings, and times missing from some photos."""
    share = rng.choice([0.2, 0.5, 0.9])
    optional = (field.name for field in fields(faces) if field.name != "embedding")
    changed: dict[str, Any] = {name: None for name in optional if rng.random() < share}
    if rng.random() < share / 2:
        changed["embedding"] = unit_rows(faces.embedding)
    faces = replace(faces, **changed)
    if faces.taken_at is None or faces.photo is None:
        return faces
    lost = rng.random(faces.photo.max() + 1)[faces.photo] < rng.uniform(-0.6, 0.6)
    return replace(faces, taken_at=np.where(lost, np.nan, faces.taken_at))
