import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import check_estimator

from refine import FaceRefiner
from refine.arrays import chance
from refine.columns import faces_from_columns
from refine.errors import ContextWarning, InputError
from refine.metrics import score
from refine.simulate import simulate_album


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
    gaps = []
    for suggestion in fitted.suggestions_[:12]:
        explanation = fitted.explain(suggestion.a, suggestion.b)
        assert explanation.cues[0].cue == "face"
        assert chance(sum(cue.weight for cue in explanation.cues)) == pytest.approx(
            explanation.confidence, abs=1e-3
        )
        gaps.append(abs(explanation.confidence - suggestion.confidence))
    assert np.mean(gaps) < 0.15


def test_explain_tells_one_person_from_two(fitted):
    one, same = np.flatnonzero(fitted.labels_ == 0)[np.argsort(-fitted.confidence_[fitted.labels_ == 0])[:2]]
    assert fitted.explain(one, same).confidence > 0.9
    apart = fitted.explain(one, np.flatnonzero(fitted.labels_ == 1)[0])
    assert (apart.confidence, apart.blocked_by) == (0, "they are side by side in too many photos")


def test_importing_the_package_loads_no_numerical_library():
    code = "import sys, refine.settings; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.filterwarnings("ignore")
def test_it_passes_scikit_learns_checks():
    results = check_estimator(FaceRefiner(), on_fail=None)
    assert [(each["check_name"], each["exception"]) for each in results if each["status"] == "failed"] == []
    assert sum(each["status"] == "passed" for each in results) > 35


@pytest.mark.parametrize("call", [("predict", np.eye(2)), ("explain", 0, 1), ("to_frame",)])
def test_results_need_a_fit(call):
    with pytest.raises(NotFittedError):
        getattr(FaceRefiner(), call[0])(*call[1:])


@pytest.mark.parametrize("seed", [None, np.random.RandomState(1), np.int64(3)])
def test_any_kind_of_seed(embed, seed):
    assert FaceRefiner(seed=seed).fit_predict(embed([0, 0, 0, 1, 1])).tolist() == [0, 0, 0, 1, 1]


@pytest.fixture(scope="module")
def small():
    table = simulate_album(events=3).table()
    return table, np.stack(table.embedding), FaceRefiner().fit(table)


def titled(table):
    return table.rename(columns=lambda name: name.replace("_", " ").title())


def insightface(table):
    boxes = np.column_stack([table.x, table.y, table.x + table.w, table.y + table.h])
    table = table.drop(columns=list("xywh")).rename(columns={"score": "det_score", "photo": "path"})
    return table.assign(bbox=list(boxes)).to_dict("records")


WAYS = {
    "PyArrow": lambda table, X: (pa.table(table),),
    "Polars": lambda table, X: (pl.from_arrow(pa.table(table)),),
    "Arrow-backed pandas": lambda table, X: (pa.table(table).to_pandas(types_mapper=pd.ArrowDtype),),
    "context second": lambda table, X: (X, table.drop(columns="embedding")),
    "PyArrow second": lambda table, X: (pa.table(table)["embedding"], pa.table(table)),
    "Polars column": lambda table, X: ((frame := pl.from_arrow(pa.table(table)))["embedding"], frame),
    "headers in words": lambda table, X: (titled(table),),
    "another index": lambda table, X: (table.set_axis(np.arange(len(table))[::-1] // 2),),
    "dict of lists": lambda table, X: (X.tolist(), table.to_dict("list")),
    "dates as text": lambda table, X: (table.assign(taken_at=table.taken_at.dt.strftime("%d.%m.%Y %T")),),
    "wide": lambda table, X: (table.drop(columns="embedding").join(pd.DataFrame(X).add_prefix("e")),),
    "wide X": lambda table, X: (pd.DataFrame(X).add_prefix("col"), table.drop(columns="embedding")),
    "InsightFace's records": lambda table, X: (insightface(table),),
}


@pytest.mark.filterwarnings("error::refine.errors.ContextWarning")
@pytest.mark.parametrize("way", WAYS)
def test_every_way_to_give_a_table_reads_the_same_faces(small, way):
    table, X, expected = small
    refiner = FaceRefiner()
    assert refiner.fit_predict(*WAYS[way](table, X)).tolist() == expected.labels_.tolist()
    np.testing.assert_equal(vars(refiner._fitted.faces), vars(expected._fitted.faces))


def test_it_shows_the_columns_and_leaves_the_table_unchanged(small):
    table = titled(small[0]).rename(columns={"Embedding": "z", "Camera": "device"})
    copy = table.copy()
    refiner = FaceRefiner(columns={"embedding": "z", "clothing": ""}).fit(table)
    assert (refiner.columns_["embedding"], refiner.columns_["taken_at"]) == ("z", "Taken At")
    assert sorted(refiner.unused_columns_) == ["Clothing", "Person", "device"]
    pd.testing.assert_frame_equal(table, copy)


@pytest.mark.parametrize(
    ("context", "message"),
    [
        ({"when": ["2020-01-01"] * 4}, "no context. Not used as evidence: when"),
        ({"photo": list("abcd"), "timestamp": [1.6e9] * 4}, "Passed over timestamp.*is not a date"),
        ({"photo": list("abcd"), **dict.fromkeys("xyw", range(4))}, "A box needs all"),
    ],
)
def test_context_that_is_not_used_gives_a_warning(embed, context, message):
    with pytest.warns(ContextWarning, match=message):
        FaceRefiner().fit(embed([0, 0, 1, 1]), context=context)


def test_context_without_column_names_is_refused():
    with pytest.raises(InputError, match="context must be a table"):
        FaceRefiner().fit(np.eye(3), context=np.eye(3))


def test_placeholders_name_nobody_and_groups_get_their_names(embed):
    names = ["Unknown", None, "Zoë", "other", "N/A", "Unknown", "other", "N/A", "zoë "]
    refiner = FaceRefiner().fit(embed([0, 0, 1, 1, 1, 2, 3, 4, 5]), names=names)
    assert refiner.labels_.tolist() == [1, 1, 0, 0, 0, -1, -1, -1, 0]
    assert refiner.names_.tolist() == ["Zoë", None]
    assert refiner.to_frame("people").fillna("").to_numpy().tolist() == [[0, "Zoë", 4], [1, "", 2]]
    assert refiner.to_frame().name.notna().tolist() == (refiner.labels_ == 0).tolist()


def test_merges_and_suggestions_as_frames(fitted):
    assert fitted.to_frame("merges").a.tolist() == fitted.merges_.a.tolist()
    assert fitted.to_frame("suggestions").reasons[0] == fitted.suggestions_[0].reasons


def test_a_notebook_shows_a_contact_sheet_in_which_names_stay_text(embed):
    table = {"embedding": embed([0, 0, 1, 1]), "thumbnail": [b"one", b"two", b"six", None]}
    html = FaceRefiner().fit(table, names=["<b>Al", None, None, None])._repr_mimebundle_()["text/html"]
    assert (html.count("<img"), html.count("&lt;b&gt;Al"), html.count("base64,b25l")) == (3, 1, 1)
    assert "<img" not in FaceRefiner().fit(table["embedding"])._repr_mimebundle_()["text/html"]


def test_embeddings_of_zeros_are_nobody(embed):
    X = np.vstack([embed([0, 0, 1, 1]), np.zeros((2, 128))])
    with pytest.warns(UserWarning, match="all zeros are left ungrouped: 2, from row 5"):
        assert FaceRefiner().fit_predict(X).tolist() == [0, 0, 1, 1, -1, -1]
