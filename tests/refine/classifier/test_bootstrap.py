from dataclasses import replace

import numpy as np
import pytest

from refine.classifier import bootstrap
from refine.context.album import build_album
from refine.faces import Faces, Known
from refine.grouping import group_faces
from refine.metrics import score
from refine.settings import Settings
from refine.similarity.space import build_space


@pytest.fixture
def party(embed):
    """Six people in turn, a minute apart, each in their own clothes. Face 30 shows too little to be known."""
    people, rng = np.arange(60) % 6, np.random.default_rng(0)
    embedding = embed(people, 0.8)
    embedding[30] = embed([7])[0]
    appearance = (rng.normal(size=(6, 64))[people] + 0.6 * rng.normal(size=(60, 64))).astype(np.float32)
    return Faces(embedding=embedding, taken_at=60.0 * np.arange(60), appearance=appearance), people


def test_a_link_is_a_weight_of_the_fit_that_leaves_the_face_out(party):
    faces = party[0].take(np.arange(20))
    album = build_album(build_space(faces), np.arange(20), Settings())
    kernel, fitted = bootstrap._kernel(album, np.arange(20)).astype(float), bootstrap.Bootstrap(album)
    weights = np.bincount(fitted.linked[0], fitted.strength[0], 20)
    assert weights[1:] == pytest.approx(np.linalg.solve(kernel[1:, 1:], kernel[1:, 0]), abs=1e-4)


def test_context_votes_for_a_face_that_resembles_nobody(party, examine):
    faces, people = party
    found, _ = examine(faces, np.where(np.arange(60) == 30, -1, people), 30, [0, 1, 2])
    assert found["similarity"].max() < 0.25
    assert found["vote"][0] > 0.3 > 0.15 > found["vote"][1:].max()


def test_such_a_face_is_offered_to_its_person(party):
    grouping = group_faces(party[0])
    offered = [s.b for s in grouping.suggestions if s.a == 30]
    assert grouping.labels[[30, *offered[:1]][-1]] == grouping.labels[0]


def test_an_answer_moves_the_vote(party, embed, examine):
    faces, people = party
    embedding = faces.embedding.copy()
    embedding[[30, 31]] = embed([7, 7])
    faces, labels = (
        replace(faces, embedding=embedding),
        np.where(np.isin(np.arange(60), (30, 31)), -1, people),
    )
    before = examine(faces, labels, 31, [2])[0]["vote"]
    labels[30] = 2
    assert examine(faces, labels, 31, [2])[0]["vote"] > before + 0.15
    same = np.where(np.isin(np.arange(60), (2, 30)), 0, -1)
    assert len(set(group_faces(faces, known=Known(same=same)).labels[[2, 30]])) == 1


def test_fitting_in_stretches_changes_little(simulated, monkeypatch):
    whole = group_faces(simulated.faces).labels
    monkeypatch.setattr(bootstrap, "WHOLE_BELOW", 0)
    monkeypatch.setattr(bootstrap, "STRETCH", 250)
    assert score(whole, group_faces(simulated.faces).labels).f > 0.96
