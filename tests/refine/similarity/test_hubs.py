import numpy as np

from refine.arrays import unit_rows
from refine.faces import Faces
from refine.grouping import group_faces
from refine.similarity.space import build_space


def test_what_a_model_cannot_read_fails_the_gate_and_starts_no_cluster(embed):
    people = np.r_[np.arange(10).repeat(8), 10:50]
    unreadable = embed([60] * 40, np.r_[[0.5] * 15, [1.5] * 25], seed=1)
    grouping = group_faces(Faces(embedding=np.vstack([embed(people, 0.6), unreadable])))
    assert grouping.usable[: len(people)].all()
    assert grouping.usable[len(people) :].mean() < 0.3
    assert (grouping.base[len(people) :] < 0).all()


def test_no_face_is_poor_among_clear_ones(embed):
    assert build_space(Faces(embedding=embed(np.arange(100).repeat(2), 0.9))).poorness.mean() < 0.1


def test_the_main_person_of_few_is_not_taken_for_poor_faces(embed):
    embedding = unit_rows(embed([0] * 40 + [1] * 25 + [2] * 25, 1.1))
    assert build_space(Faces(embedding=embedding)).poorness.max() == 0
