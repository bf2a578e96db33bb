import numpy as np
import pandas as pd
import pytest

from refine.arrays import unit_rows
from refine.simulate import simulate_album


def test_the_seed_decides_the_album():
    pd.testing.assert_frame_equal(simulate_album(seed=3).table(), simulate_album(seed=3).table())
    assert simulate_album(seed=3).person != simulate_album(seed=4).person


@pytest.mark.parametrize("dimensions", [128, 512])
def test_similarities_are_those_of_real_albums(dimensions):
    album = simulate_album(dimensions=dimensions)
    people = album.truth >= 0
    unit, truth = unit_rows(album.faces.embedding[people]), album.truth[people]
    a, b = np.triu_indices(len(truth), 1)
    cosine, same = (unit @ unit.T)[a, b], truth[a] == truth[b]
    assert unit.shape[1] == dimensions
    assert (cosine[same].mean(), cosine[same].std()) == pytest.approx((0.45, 0.16), abs=0.04)
    assert (cosine[~same].mean(), cosine[~same].std()) == pytest.approx((0.1, 0.1), abs=0.04)


def test_nobody_is_twice_in_a_photo_and_false_detections_are_short():
    table = simulate_album().table()
    assert not table[table.person.str.startswith("p")].duplicated(["photo", "person"]).any()
    length = table.embedding.map(np.linalg.norm).groupby(table.person).median()
    assert length["not_a_face"] < 0.6 * length["other"]


def test_the_smallest_album():
    assert simulate_album(people=1, events=1, photos_per_event=1, dimensions=2).person[0] == "p01"
