import sys

import numpy as np
import pytest

from refine.arrays import by_size
from refine.bases import BASES, base_clusters
from refine.errors import InputError
from refine.settings import Settings

GRAPHS = ("confidence-graph", "confidence-gcn")


@pytest.fixture(params=[pytest.param(name, marks=[pytest.mark.extras] * (name in GRAPHS)) for name in BASES])
def settings(request):
    if request.param in GRAPHS:
        request.getfixturevalue("infomap")
    return Settings(base=request.param)


@pytest.mark.parametrize("count", [1, 2, 3, 4])
@pytest.mark.parametrize("score", [0.1, 0.95])
def test_a_handful_of_faces_gets_a_label_each(settings, space_of, count, score):
    labels = base_clusters(space_of(np.eye(8)[:count], [score] * count), settings)
    assert labels.shape == (count,)
    assert np.array_equal(labels, by_size(labels))
    assert score > 0.5 or (labels == -1).all()


def test_false_detections_do_not_become_a_person(settings, space_of, people):
    embedding, person = people([8] * 6)
    labels = base_clusters(space_of(embedding, np.where(person == 0, 0.5, 0.95)), settings)
    assert (labels[person == 0] == -1).all()
    assert (labels[person > 0] >= 0).mean() > 0.5


def test_the_order_of_the_faces_does_not_matter(settings, space_of, people):
    embedding, _ = people([12, 9, 7, 5, 4, 3, *[1] * 10])
    order = np.random.default_rng(0).permutation(len(embedding))
    labels, shuffled = (base_clusters(space_of(faces), settings) for faces in (embedding, embedding[order]))
    assert np.array_equal(by_size(labels[order]), shuffled)


def test_copies_of_a_face_stay_together(settings, space_of, people):
    embedding, _ = people([8] * 60)
    labels = base_clusters(space_of(np.r_[np.repeat(embedding[:1], 100, axis=0), embedding]), settings)
    assert len(set(labels[:101])) == 1
    assert labels[0] >= 0


@pytest.mark.parametrize("base", GRAPHS)
def test_without_infomap_the_error_gives_the_install_command(base, space_of, monkeypatch):
    monkeypatch.setitem(sys.modules, "infomap", None)
    with pytest.raises(InputError, match=r"pip install 'facekin\[graph\]'"):
        base_clusters(space_of(np.eye(3)), Settings(base=base))


def test_an_unknown_base_is_named_beside_the_known_ones(space_of):
    with pytest.raises(InputError, match="'k-means' is not one of dbscan, dbscan-knee"):
        base_clusters(space_of(np.eye(3)), Settings(base="k-means"))
