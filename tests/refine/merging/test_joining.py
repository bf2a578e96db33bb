from itertools import pairwise

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from refine.constraints.rules import Constraints
from refine.context.album import build_album
from refine.context.clusters import Clusters
from refine.faces import Faces, Known
from refine.merging.joining import join
from refine.settings import Settings
from refine.similarity.space import build_space

COUNT = 7
EMBEDDING = np.random.default_rng(0).normal(size=(COUNT, 64)).astype(np.float32)


def joined(photo, a, b, odds):
    label = np.arange(COUNT)
    album = build_album(build_space(Faces(embedding=EMBEDDING, photo=np.array(photo))), label, Settings())
    return join(Clusters(album, label), np.array(a), np.array(b), np.array(odds), Constraints(album, Known()))


def test_where_every_merge_clashes_with_another_the_surest_is_made():
    merged, made = joined([0] * COUNT, [0, 2, 3, 4], [2, 4, 1, 1], [5.0, 4.0, 3.0, 2.0])
    assert made.tolist() == [True, False, False, False]
    assert len(set(merged)) == COUNT - 1


@given(
    st.lists(st.integers(0, 2), min_size=COUNT, max_size=COUNT),
    st.lists(st.tuples(st.integers(1, COUNT - 1), st.floats(0, 5)), min_size=1, max_size=COUNT),
)
def test_a_round_makes_a_merge_and_no_chain_joins_faces_of_one_photo(photo, wishes):
    step, odds = zip(*wishes, strict=True)
    a = np.arange(len(wishes))
    b = (a + step) % COUNT
    merged, made = joined(photo, a, b, odds)
    assert made.any()
    assert (merged[a[made]] == merged[b[made]]).all()
    weighed = {frozenset(pair) for pair in zip(a[made], b[made], strict=True)}
    for person in set(merged):
        for each in set(photo):
            rows = np.flatnonzero((merged == person) & (np.array(photo) == each))
            assert all(frozenset(pair) in weighed for pair in pairwise(rows))
