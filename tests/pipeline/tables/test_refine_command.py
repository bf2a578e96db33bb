import json

import numpy as np
import pandas as pd
import pytest

from facekin.pipeline.cli import main
from facekin.pipeline.config import load_config
from refine.metrics import score
from refine.simulate import simulate_album


@pytest.fixture
def facekin(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line, status=0):
        with pytest.raises(SystemExit) as end:
            main(line.split())
        out, err = capsys.readouterr()
        assert end.value.code == status, err
        return err if status else out

    return run


@pytest.fixture
def trios(tmp_path):
    """Three people with three near-identical faces each."""
    rng = np.random.default_rng(0)
    np.save(tmp_path / "t.npy", np.repeat(rng.normal(size=(3, 64)), 3, axis=0) + rng.normal(0, 0.3, (9, 64)))

    def write(**columns):
        pd.DataFrame({"id": list("abcdefghi"), **columns}).to_csv(tmp_path / "t.csv", index=False)

    write()
    return write


def test_one_row_out_for_each_row_in_and_person_is_no_evidence(facekin):
    album = simulate_album(events=6)
    table = album.table()
    table.to_parquet("album.parquet")
    table.drop(columns="person").to_parquet("blind.parquet")
    report = json.loads(facekin("refine album.parquet --out a.csv --truth-column person --json"))
    facekin("refine blind.parquet --out b.parquet --suggestions near.csv --workers 1")
    a, b = pd.read_csv("a.csv"), pd.read_parquet("b.parquet")
    plain = [name for name in table if name not in ("embedding", "clothing", "attributes", "scene", "person")]
    assert list(a) == [*plain, "input_person", "person", "confidence"]
    pd.testing.assert_frame_equal(b[plain], table[plain], check_dtype=False)
    assert a.input_person.tolist() == album.person
    labels = a.person.fillna(-1).to_numpy(int)
    assert labels.tolist() == b.person.fillna(-1).tolist()
    assert a.confidence.between(0, 1).tolist() == (labels >= 0).tolist()
    assert report["results"][1]["f"] == pytest.approx(score(album.truth, labels).f)
    assert report["results"][1]["f"] > report["results"][0]["f"]
    near = pd.read_csv("near.csv")
    assert len(near) > 0
    assert near.gain.is_monotonic_decreasing
    assert near.person_a.fillna(-1).tolist() == labels[near.row_a.to_numpy(int) - 1].tolist()


def test_embeddings_alone(facekin, trios):
    assert facekin("refine t.npy --out out.csv") == "Wrote out.csv: 3 people, 0 faces ungrouped.\n"
    assert pd.read_csv("out.csv").person.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]


def test_the_base_column_is_the_start(facekin, trios):
    trios(mine=["7", "7.0", "", "-1", "-1", "-1.0", "x", "x", "x"], truth=list("aaabbbccc"))
    report = json.loads(facekin("refine t.csv --out o.csv --base-column Mine --truth-column truth --json"))
    assert (report["results"][0]["merges_left"], report["results"][0]["precision"]) == (3, 1)


def test_known_names_bind(facekin, trios):
    trios(known=["Nan", "", "", "", "nan ", "", "=Bo", "other", "not_a_face"])
    facekin("refine t.csv --out out.parquet --name-column known")
    out = pd.read_parquet("out.parquet")
    assert out.person_name.fillna("").tolist() == ["Nan"] * 6 + ["=Bo", "=Bo", ""]
    assert out.person.fillna(-1).tolist() == [0] * 6 + [1, 1, -1]


@pytest.mark.parametrize(
    "pairs", ["row_a,row_b\n1,2\n", "Not the same\n\nIndex A;Index B\n0;1.0\n;\n", "\ufeffid_a\tid_b\na\tb"]
)
def test_known_different_pairs_bind(facekin, trios, tmp_path, pairs):
    (tmp_path / "pairs.csv").write_text(pairs, encoding="utf-8")
    facekin("refine t.csv --out out.csv --different pairs.csv")
    person = pd.read_csv("out.csv").person
    assert person[0] != person[1]
    assert person[3] == person[4] == person[5]


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ("a,b\n1,2\n", "row_a, row_b (counting from 1), index_a, index_b (from 0)"),
        ("row_a,row_b\n0,2\n", "row 1 (line 2), column row_a: '0' is not a whole number from 1 to 9"),
        ("id_a,id_b\na,z\n", "'z' is not in column id"),
        ("row_a,row_b\n2,2\n", "paired with itself"),
        ("row_a,row_b\n1,4\n", "has the same name"),
    ],
)
def test_bad_pairs_are_named(facekin, trios, tmp_path, pairs, message):
    trios(known=["Al", "", "", "Al", "", "", "", "", ""])
    (tmp_path / "pairs.csv").write_text(pairs)
    assert message in facekin("refine t.csv --out out.csv --different pairs.csv --name-column known", 1)
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--out new/../t.csv", 2, "would overwrite"),
        ("--out o.csv --suggestions o.csv", 2, "would overwrite"),
        ("--out o.xlsx", 2, "must end in"),
        ("--out o.csv --base-column person", 2, "never read as evidence"),
        ("--out o.csv --name-column Person", 2, "never read as evidence"),
        ("--out o.csv --base-column id --base dbscan", 2, "not both"),
        ("--out o.csv --base kmeans", 2, "is not one of dbscan"),
        ("--out o.csv --without clothing,hats", 2, "'hats' is not one of"),
        ("--out o.csv --wrong-merge-cost 0", 2, "above 0"),
        ("--out o.csv --truth-column who", 1, "no column who; its columns are: id, person"),
    ],
)
def test_mistakes_change_nothing(facekin, trios, tmp_path, options, status, message):
    trios(person=range(9))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in facekin(f"refine t.csv {options}", status)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_options_override_the_config(facekin, trios, monkeypatch):
    from refine import grouping

    seen, group_faces = [], grouping.group_faces
    monkeypatch.setattr(grouping, "group_faces", lambda *given: seen.append(given[1]) or group_faces(*given))
    facekin("refine t.csv --out o.csv --config cautious --without Co-occurrence")
    facekin("refine t.csv --out o.csv --config cautious --wrong-merge-cost 0.7")
    assert seen[0].wrong_merge_cost == load_config("cautious").group.wrong_merge_cost
    assert (seen[0].without, seen[1].wrong_merge_cost) == (("cooccurrence",), 0.7)
