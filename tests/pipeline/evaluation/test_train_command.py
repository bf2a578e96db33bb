import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from facekin.pipeline.cli import main
from facekin.pipeline.evaluation.dataset import Dataset
from facekin.pipeline.evaluation.sources import library_dataset
from facekin.pipeline.evaluation.training import _folds
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import actions
from facekin.pipeline.library.people import faces_of, list_people
from refine import FaceRefiner
from refine.errors import InputError
from refine.metrics import LONE, UNSCORED
from refine.simulate import simulate_album


@pytest.fixture
def facekin(command_line, monkeypatch):
    monkeypatch.setattr("refine.training.trainer.ADAPTING_VARIANTS", 1)
    for seed, name in enumerate("ab"):
        simulate_album(people=10, events=4, seed=seed).table().to_parquet(f"{name}.parquet")
    return command_line


def test_a_trained_prior_is_used_by_the_option_the_config_and_the_estimator(facekin):
    report = facekin("train a.parquet b.parquet --out mine.npz --json")
    plain = facekin("refine a.parquet --out plain.csv --truth-column person --json")
    assert report["datasets"][0]["before"]["f"] == plain["results"][1]["f"]
    assert (report["trained_on"], plain["trained_on"]) == ([], False)
    assert report["mean"][1]["f"] > 0.85

    Path("c.toml").write_text("[group]\nprior = 'mine.npz'")
    assert facekin("refine a.parquet --out one.csv --prior mine.npz --truth-column person --json")[
        "trained_on"
    ]
    facekin("refine a.parquet --out two.csv --config c.toml")
    before, one, two = (pd.read_csv(f"{name}.csv").confidence for name in ("plain", "one", "two"))
    assert one.equals(two)
    assert not one.equals(before)
    table = pd.read_parquet("a.parquet")
    np.testing.assert_allclose(FaceRefiner(prior="mine.npz").fit(table).confidence_, one, atol=1e-4)

    with zipfile.ZipFile("mine.npz") as file, np.load("mine.npz", allow_pickle=False) as arrays:
        assert all(arrays[name].dtype != object for name in arrays)
        content = b"".join(map(file.read, file.namelist()))
    assert not any(row[:4].tobytes() in content for row in table.embedding)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("train a.parquet --out a.parquet", 2, "would overwrite"),
        ("train blind.parquet --out p.npz", 1, "needs labels, and blind.parquet gave none"),
        ("train few.parquet --out p.npz", 1, "at least 4 labelled people"),
        ("train a.parquet --out p.npz --prior b.parquet", 1, "not a prior"),
        ("refine a.parquet --out p.csv --prior none.npz", 1, "cannot read the prior"),
    ],
)
def test_mistakes_are_named_and_write_nothing(facekin, line, status, message):
    table = pd.read_parquet("a.parquet")
    table.drop(columns="person").to_parquet("blind.parquet")
    table[table.person == "p01"].to_parquet("few.parquet")
    assert message in facekin(line, status)
    assert not list(Path().glob("p.*"))


def test_nobody_who_is_scored_was_trained_on():
    album = simulate_album(events=5)
    folds = list(_folds([Dataset(album.faces, album.truth)], 3, 0))
    assert sum(len(scored.faces) for _, (scored,) in folds) == len(album.faces)
    for (taught,), (scored,) in folds:
        assert np.intersect1d(taught.truth, scored.truth).max() < 0
    named = [Dataset(album.faces, album.truth, name=name) for name in "abcd"]
    parts = [["".join(each.name for each in side) for side in fold] for fold in _folds(named, 3, 0)]
    assert parts == [["bc", "ad"], ["acd", "b"], ["abd", "c"]]


def test_a_librarys_labels_are_its_decisions(tmp_path, models, make_photo):
    make_photo(tmp_path / "photos/1.jpg", faces=3, size=(900, 480))
    with pytest.raises(SystemExit):
        main(f"run {tmp_path}/photos --library {tmp_path}/library --models {models} --workers 1".split())
    with Library(tmp_path / "library") as library:
        with pytest.raises(InputError, match="has no labels"):
            library_dataset(library)
        faces = [face for who in list_people(library) for face in faces_of(library, who.id)]
        named = actions.split_off(library, faces[:1], "Eileen").person
        actions.reject_faces(library, faces[1:2])
        assert sorted(library_dataset(library).truth) == [UNSCORED, LONE, named]
