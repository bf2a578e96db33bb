import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone

from refine import FaceRefiner
from refine.arrays import chance
from refine.columns import faces_from_columns
from refine.errors import InputError
from refine.metrics import score


@pytest.fixture(scope="module")
def fitted(simulated):
    return FaceRefiner().fit(simulated.table())


def test_it_takes_a_face_table_or_its_parts(simulated, fitted):
    table = simulated.table()
    assert score(simulated.truth, fitted.labels_).f > 0.95
    parts = FaceRefiner().fit_predict(np.stack(table.embedding), context=table.drop(columns="person"))
    assert (parts == fitted.labels_).all()


def test_it_clones_and_pickles(fitted):
    assert clone(FaceRefiner(without=("age",), seed=3)).get_params()["without"] == ("age",)
    assert (pickle.loads(pickle.dumps(fitted)).labels_ == fitted.labels_).all()


def test_base_labels_names_and_pairs_are_plain_lists(embed):
    labels = FaceRefiner().fit_predict(
        embed([0, 0, 1, 1, 2, 3, 4, 5]).tolist(),
        base_labels=[-1, None, -1, -1, -1, -1, "x", "x"],
        names=[None, "", None, None, "Zoë", "Zoë", None, None],
        different=[(2, 3)],
    )
    assert labels.tolist() == [0, 0, -1, -1, 1, 1, 2, 2]


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([[1, 2], [3, np.nan]], {}, "row 2"),
        ([[1, 2], [3], [4, 5]], {}, "row 2"),
        ([[1, 2], [3, 4]], {"context": {"score": [1]}}, "column score"),
        ([[1, 2], [3, 4]], {"different": [0, 1]}, "pairs of row numbers"),
    ],
)
def test_bad_input_is_named(rows, options, message):
    with pytest.raises(InputError, match=message):
        FaceRefiner().fit(rows, **options)


def test_times_may_mix_offsets_and_bare_days():
    times = ["2020-01-01T10:00:00+01:00", "2020-07-01 10:00+02:00", "2020-07-02", None]
    faces = faces_from_columns(np.eye(4), {"taken_at": times})
    assert faces.taken_at[:3] % 86400 == pytest.approx([36000, 36000, 0])
    assert faces.utc_offset == pytest.approx([60, 120, np.nan, np.nan], nan_ok=True)
    assert faces.day_only.tolist() == [False, False, True, False]


def test_a_table_without_embeddings_is_refused(simulated):
    with pytest.raises(InputError, match="no column embedding"):
        FaceRefiner().fit(simulated.table()[["x", "y", "w", "h"]])


def test_explained_weights_add_up_to_the_confidence(fitted):
    for suggestion in fitted.suggestions_[:5]:
        explanation = fitted.explain(suggestion.a, suggestion.b)
        assert explanation.cues[0].cue == "face"
        assert chance(sum(cue.weight for cue in explanation.cues)) == pytest.approx(
            explanation.confidence, abs=1e-3
        )
        assert explanation.confidence == pytest.approx(suggestion.confidence, abs=0.1)


def test_explain_tells_one_person_from_two(fitted):
    one, same = np.flatnonzero(fitted.labels_ == 0)[np.argsort(-fitted.confidence_[fitted.labels_ == 0])[:2]]
    assert fitted.explain(one, same).confidence > 0.9
    apart = fitted.explain(one, np.flatnonzero(fitted.labels_ == 1)[0])
    assert (apart.confidence, apart.blocked_by) == (0, "they are side by side in too many photos")


def test_importing_the_package_loads_no_numerical_library():
    code = "import sys, refine.settings; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
