import numpy as np
import pytest

from refine.arrays import with_singletons
from refine.faces import Faces, Known
from refine.grouping import group_faces
from refine.incremental import extend_grouping
from refine.metrics import score
from refine.settings import Settings


def extend(faces, new, known=None):
    earlier = group_faces(faces.take(~new))
    previous = np.full(len(faces), -1)
    previous[~new] = earlier.labels
    return previous, extend_grouping(faces, previous, new, earlier.calibration, Settings(), known)


@pytest.mark.parametrize("which", ["last event", "scattered"])
def test_it_ends_near_a_whole_grouping_and_moves_no_grouped_face(simulated, which):
    faces = simulated.faces
    new = faces.photo > faces.photo.max() - 14 if which == "last event" else faces.photo % 12 == 0
    previous, extended = extend(faces, new)
    whole = score(simulated.truth, group_faces(faces).labels).f
    assert score(simulated.truth, extended.labels).f > whole - 0.01
    old = previous >= 0
    assert score(previous[old], extended.labels[old]).f == pytest.approx(1)
    assert np.isnan(extended.confidence[old]).all()
    assert (extended.confidence[new & (extended.labels >= 0)] > 0).all()


def test_a_new_person_forms_a_cluster_and_finds_an_old_lone_face(embed):
    people = np.array([0] * 10 + [1] * 10 + [2] + [2, 2, 3, 3, 0])
    _, extended = extend(Faces(embedding=embed(people, 0.7)), np.arange(len(people)) > 20)
    assert extended.labels.tolist() == people.tolist()


def test_nothing_new_changes_nothing(simulated):
    previous, extended = extend(simulated.faces, np.zeros(len(simulated.faces), bool))
    assert (extended.labels == previous).all()


def test_decisions_bind_new_faces(embed):
    people = np.array([0] * 40 + [1] * 40 + [0, 0, 0, 1])
    name, excluded = np.full(84, -1), np.arange(84) == 82
    name[[3, 77, 80]] = 5, 6, 6
    known = Known(name=name, different=np.array([[81, 17]]), excluded=excluded)
    labels = with_singletons(extend(Faces(embedding=embed(people)), np.arange(84) >= 80, known)[1].labels)
    assert labels[80] == labels[83] == labels[40] != labels[0]
    assert labels[0] not in (labels[81], labels[82])
