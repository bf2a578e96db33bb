import pickle

import numpy as np
import pandas as pd
import pytest

from benchmarks.predict import halves, placed_and_right
from refine import FaceRefiner
from refine.errors import InputError
from refine.placing import _together


@pytest.fixture(scope="module")
def split(simulated):
    old, new = halves(simulated.table(), "random")
    return old, new, FaceRefiner().fit(old)


def test_new_faces_find_their_people_and_change_nothing(split):
    old, new, refiner = split
    before = pickle.dumps(refiner.to_frame())
    faces, placed, right = placed_and_right(refiner, old, new)
    assert placed / faces > 0.7
    assert right / placed > 0.95
    assert pickle.dumps(refiner.to_frame()) == before


def test_probabilities_agree_with_the_prediction(split):
    _, new, refiner = split
    labels, chances, frame = refiner.predict(new), refiner.predict_proba(new), refiner.place(new)
    assert chances.shape == (len(new), len(refiner.names_) + 1)
    assert chances.min() >= 0
    assert chances.sum(axis=1) == pytest.approx(1)
    assert (chances.argmax(axis=1) == labels)[frame.confidence > 0.5].all()
    assert (chances[labels < 0, -1] < 1).any()
    assert (frame.person.tolist(), frame.index.tolist()) == (labels.tolist(), new.index.tolist())


def test_fitted_faces_keep_their_labels_and_are_scored(split):
    old, new, refiner = split
    assert refiner.predict(old[::-1]).tolist() == refiner.labels_[::-1].tolist()
    assert refiner.score(old) == refiner.score(old, old.person) > 0.85
    assert refiner.score(new) > 0.85 > refiner.score(new, np.arange(len(new)) % 7)


def test_new_faces_may_bring_fewer_columns_but_not_other_lengths(split):
    _, new, refiner = split
    assert (refiner.predict(np.stack(new.embedding)) == refiner.predict(new)).mean() > 0.7
    with pytest.raises(InputError, match="column clothing has 3 values, but 40 were fitted"):
        refiner.predict(new.assign(clothing=[[1, 2, 3]] * len(new)))


def test_strangers_are_nobody_and_one_named_face_is_enough_for_a_name(embed):
    refiner = FaceRefiner().fit(embed([0, 0, 0, 1, 1, 2]), names=["Al", None, None, None, None, "Cy"])
    frame = refiner.place(embed([1, 0, 2, 3, 3], seed=1))
    assert frame.person.tolist() == [1, 0, -1, -1, -1]
    assert frame.name.fillna("").tolist() == ["", "Al", "Cy", "", ""]
    assert frame.confidence.notna().tolist() == [True, True, True, False, False]


def test_a_photo_is_known_by_its_id_and_not_by_its_place_in_the_table(embed):
    refiner = FaceRefiner().fit(embed([0, 0, 1, 1]), context={"photo": list("abcd")})
    fitted = refiner._fitted
    both = _together(fitted, fitted.faces.take(np.arange(2)), {"photo": pd.Series(["e", "b"])})
    assert both.photo.tolist() == [0, 1, 2, 3, 4, 1]
