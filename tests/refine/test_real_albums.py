"""Floors for the defaults on real faces, a little under what they score.

The shipped prior has seen all of these but `lfw`, so they catch a broken change and measure no accuracy.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from facekin.pipeline.tables.faces import read_faces
from refine.bases import BASES
from refine.classifier.prior import Prior
from refine.faces import Faces
from refine.grouping import group_faces
from refine.metrics import score
from refine.settings import Settings


@pytest.fixture(scope="module")
def read(shared_data):
    def run(name):
        table = read_faces(shared_data / "tables" / f"{name}.parquet", truth_column="person")
        return table.faces, table.truth

    return run


def scored(faces, truth):
    return score(truth, group_faces(faces).labels)


@pytest.mark.parametrize(
    ("names", "f", "precision"),
    [
        (["artemis"], 0.89, 0.94),
        (["artemis-facenet"], 0.88, 0.94),
        (["ageing"], 0.86, 0.93),
        (["lfw"], 0.988, 0.99),
        ([f"film{number:02d}" for number in range(1, 9)], 0.88, 0.96),
        ([f"library{number:02d}" for number in range(1, 13)], 0.974, 0.985),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_the_tables_keep_their_floors(read, names, f, precision):
    scores = [scored(*read(name)) for name in names]
    assert np.mean([each.f for each in scores]) >= f
    assert np.mean([each.precision for each in scores]) >= precision


def test_families_keep_their_floor(read, shared_data):
    faces, truth = read("families")
    family = pd.read_parquet(shared_data / "tables" / "families.parquet", columns=["family"]).family
    large = [rows for rows in family.groupby(family).indices.values() if len(rows) >= 30]
    assert np.mean([scored(faces.take(rows), truth[rows]).f for rows in large]) >= 0.9


@pytest.mark.parametrize("kept", [(), ("box",), ("photo",), ("taken_at", "clothing")])
def test_fewer_columns_mean_more_caution(read, kept):
    faces, truth = read("artemis-facenet")
    fewer = Faces(embedding=faces.embedding, **{name: getattr(faces, name) for name in kept})
    assert scored(fewer, truth).precision >= 0.9


@pytest.mark.parametrize(("name", "most", "precision"), [("ageing", 20, 0.85), ("lfw", 800, 0.98)])
@pytest.mark.parametrize("seed", [5, 6])
def test_people_seen_once_stay_apart(read, name, most, precision, seed):
    faces, truth = read(name)
    order = np.random.default_rng(seed).permutation(len(truth))
    rows = order[np.unique(truth[order], return_index=True)[1]][:most]
    assert scored(faces.take(rows), truth[rows]).precision >= precision


@pytest.mark.parametrize("people", [1, 2])
def test_near_copies_of_a_few_photos_do_not_split_a_person(read, people):
    faces, truth = read("lfw")
    chosen = np.argsort(-np.bincount(truth))[1 : 1 + people]
    rows = np.concatenate([np.flatnonzero(truth == person)[:6] for person in chosen]).repeat(7)
    embedding = faces.embedding[rows]
    embedding += np.random.default_rng(0).normal(0, 0.3 * embedding.std(), embedding.shape)
    assert scored(replace(faces.take(rows), embedding=embedding, photo=None), truth[rows]).f > 0.95


def test_the_shipped_prior_knows_what_it_has_seen(read):
    assert Prior.shipped().has_seen(read("ageing")[0])
    assert not Prior.shipped().has_seen(read("lfw")[0])


def test_the_shipped_prior_recognises_its_face_model(read):
    kinds, embedding = Prior.shipped().kinds, read("lfw")[0].embedding
    assert kinds.recognises(embedding)
    assert not kinds.recognises(embedding[:, ::-1])
    assert not kinds.recognises(read("artemis-facenet")[0].embedding)


@pytest.mark.parametrize("base", [pytest.param(name, marks=pytest.mark.extras) for name in BASES])
def test_every_base_works_on_a_recognised_model(read, base):
    if base.startswith("confidence"):
        pytest.importorskip("infomap")
    faces, truth = read("ageing")
    assert score(truth, group_faces(faces, Settings(base=base)).labels).f > 0.65
