import numpy as np
import pandas as pd
import pytest

from facekin.pipeline.cli import main
from facekin.pipeline.config import load_config
from facekin.pipeline.tables.faces import read_faces
from refine.bases.baselines import BASELINES
from refine.metrics import score
from refine.simulate import simulate_album


@pytest.fixture
def trios(tmp_path):
    """Three people with three near-identical faces each."""
    rng = np.random.default_rng(0)
    np.save(tmp_path / "t.npy", np.repeat(rng.normal(size=(3, 64)), 3, axis=0) + rng.normal(0, 0.3, (9, 64)))

    def write(**columns):
        pd.DataFrame({"id": list("abcdefghi"), **columns}).to_csv(tmp_path / "t.csv", index=False)

    write()
    return write


def test_one_row_out_for_each_row_in_and_person_is_no_evidence(command_line):
    album = simulate_album(events=6)
    table = album.table()
    table.to_parquet("album.parquet")
    table.drop(columns="person").to_parquet("blind.parquet")
    report = command_line("refine album.parquet --out a.csv --truth-column person --json")
    command_line("refine blind.parquet --out b.parquet --suggestions near.csv --workers 1")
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


def test_embeddings_alone(command_line, trios):
    assert command_line("refine t.npy --out out.csv") == "Wrote out.csv: 3 people, 0 faces ungrouped.\n"
    assert pd.read_csv("out.csv").person.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]


def test_the_base_column_is_the_start(command_line, trios):
    trios(mine=["7", "7.0", "", "-1", "-1", "-1.0", "x", "x", "x"], truth=list("aaabbbccc"))
    report = command_line("refine t.csv --out o.csv --base-column Mine --truth-column truth --json")
    assert (report["results"][0]["merges_left"], report["results"][0]["precision"]) == (3, 1)


def test_known_names_bind(command_line, trios):
    trios(known=["Nan", "", "", "", "NAN ", "N/A", "=Bo", "N/A", "not_a_face"])
    command_line("refine t.csv --out out.parquet --name-column known")
    out = pd.read_parquet("out.parquet")
    assert out.person_name.fillna("").tolist() == ["Nan"] * 6 + ["=Bo", "=Bo", ""]
    assert out.person.fillna(-1).tolist() == [0] * 6 + [1, 1, -1]


@pytest.mark.parametrize(
    "pairs", ["row_a,row_b\n1,2\n", "Not the same\n\nIndex A;Index B\n0;1.0\n;\n", "\ufeffid_a\tid_b\na\tb"]
)
def test_known_different_pairs_bind(command_line, trios, tmp_path, pairs):
    (tmp_path / "pairs.csv").write_text(pairs, encoding="utf-8")
    command_line("refine t.csv --out out.csv --different pairs.csv")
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
def test_bad_pairs_are_named(command_line, trios, tmp_path, pairs, message):
    trios(known=["Al", "", "", "Al", "", "", "", "", ""])
    (tmp_path / "pairs.csv").write_text(pairs)
    assert message in command_line("refine t.csv --out out.csv --different pairs.csv --name-column known", 1)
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
        ("--out o.csv --column emb", 2, "ROLE=NAME"),
        ("--out o.csv --column place=id", 1, "not a column of a face table"),
        ("--out o.csv --column photo=person", 1, "never read as evidence"),
        ("--out o.csv --base kmeans", 2, "is not one of dbscan"),
        ("--out o.csv --without clothing,hats", 2, "'hats' is not one of"),
        ("--out o.csv --wrong-merge-cost 0", 2, "above 0"),
        ("--out o.csv --truth-column who", 1, "no column who; its columns are: id, person"),
    ],
)
def test_mistakes_change_nothing(command_line, trios, tmp_path, options, status, message):
    trios(person=range(9))
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in command_line(f"refine t.csv {options}", status)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_options_override_the_config(command_line, trios, monkeypatch):
    from refine.tables import grouping

    seen, group_faces = [], grouping.group_faces
    monkeypatch.setattr(grouping, "group_faces", lambda *given: seen.append(given[1]) or group_faces(*given))
    command_line("refine t.csv --out o.csv --config cautious --without Co-occurrence")
    command_line("refine t.csv --out o.csv --config cautious --wrong-merge-cost 0.7")
    assert seen[0].wrong_merge_cost == load_config("cautious").group.wrong_merge_cost
    assert (seen[0].without, seen[1].wrong_merge_cost) == (("cooccurrence",), 0.7)


@pytest.fixture(scope="module")
def engineers():
    """A small album's plain columns, with corner boxes and InsightFace's names, and its embeddings."""
    table = simulate_album(events=2).table()
    clean = table[["photo", "taken_at", "score", *"xywh", "embedding"]]
    corners = {"x1": table.x, "y1": table.y, "x2": table.x + table.w, "y2": table.y + table.h}
    plain = pd.DataFrame(
        {"img_path": table.photo, "Date": table.taken_at, "det_score": table.score, **corners}
    )
    return clean, plain, np.stack(table.embedding)


def wide(plain, embeddings, prefix):
    return plain.join(pd.DataFrame(embeddings).add_prefix(prefix).iloc[:, ::-1])


def npz(plain, embeddings):
    boxes = plain[["x1", "y1", "x2", "y2", "det_score"]].to_numpy()
    columns = {"paths": plain.img_path.to_numpy(bytes), "taken_at": plain.Date.to_numpy(), "bboxes": boxes}
    np.savez("t.npz", embeddings=embeddings, det_scores=plain.det_score, model="buffalo_l", **columns)


SAVED = {
    "t.npz": npz,
    "t.feather": lambda plain, e: plain.assign(emb=list(e)).to_feather("t.feather"),
    "t.parquet": lambda plain, e: wide(plain, e, "feat_").to_parquet("t.parquet"),
    "t.csv": lambda plain, e: wide(plain, e, "e").to_csv("t.csv", index=False),
    "t.tsv": lambda plain, e: wide(plain, e, "").to_csv("t.tsv", sep="\t", decimal=",", index=False),
    "u.csv --column embedding=z --column Photo=src": lambda plain, e: (
        wide(plain, e, "z").rename(columns={"img_path": "src"}).to_csv("u.csv")
    ),
}


@pytest.mark.parametrize("saved", SAVED)
def test_tables_as_engineers_have_them(command_line, engineers, monkeypatch, saved):
    from refine.tables import grouping

    clean, plain, embeddings = engineers
    seen, group_faces = [], grouping.group_faces
    monkeypatch.setattr(grouping, "group_faces", lambda *given: seen.append(given[0]) or group_faces(*given))
    clean.to_parquet("clean.parquet")
    SAVED[saved](plain, embeddings)
    command_line("refine clean.parquet --out clean.csv")
    command_line(f"refine {saved} --out out.feather")
    for name, expected in vars(seen[0]).items():
        if expected is not None:
            np.testing.assert_allclose(getattr(seen[1], name), expected, rtol=1e-9, err_msg=name)
    assert pd.read_feather("out.feather").shape[1] <= len(plain.columns) + 3


def test_base_labels_in_a_npy(command_line, trios):
    trios(truth=list("aaabbbccc"))
    np.save("base.npy", [7, 7, -1, -1, -1, -1, 0, 0, 0])
    report = command_line("refine t.csv --out o.csv --base-labels base.npy --truth-column truth --json")
    assert (report["results"][0]["merges_left"], report["results"][0]["precision"]) == (3, 1)
    np.save("base.npy", [1, 2])
    assert "one label for each of 9 faces" in command_line(
        "refine t.csv --out o.csv --base-labels base.npy", 1
    )


def test_an_npz_of_objects_is_never_unpickled(command_line):
    np.savez("t.npz", embedding=np.eye(2), photo=np.array(["a", "b"], object))
    assert "save text with dtype=str" in command_line("refine t.npz --out o.csv", 1)


def test_a_column_under_a_usual_name_that_does_not_fit_is_passed_over(tmp_path, trios):
    trios(timestamp=range(10**9, 10**9 + 9), scores=range(9), people=[2] * 9, file=list("abcdefghi"))
    table = read_faces(tmp_path / "t.csv")
    assert (list(table.used), len(table.misfits)) == (["photo"], 3)
    assert "Passed over scores: row 3 (line 4)" in table.describe()


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_names_for_each_photo_find_their_faces(command_line, suffix):
    table = simulate_album(people=8, events=4).table()
    main_people = table.person.value_counts().index[:3]
    tagged = table[table.person.isin(main_people)].groupby("photo").person.agg(list)[::2]
    tags = table.photo.map(tagged.map(lambda names: [*names, "Unknown"]))
    np.save("t.npy", np.stack(table.embedding))
    columns = table[["photo", "taken_at"]].assign(People=tags if suffix == "parquet" else tags.str.join("; "))
    getattr(columns, f"to_{suffix}")(f"t.{suffix}")
    command_line(f"refine t.{suffix} --out out.csv")
    names = pd.read_csv("out.csv").person_name
    assert set(names.dropna()) == set(main_people)
    assert (names == table.person)[names.notna()].mean() > 0.97
    assert (names == table.person)[table.person.isin(main_people)].mean() > 0.7


def test_two_names_that_are_always_together_are_reported_and_not_guessed(trios, tmp_path, capsys):
    trios(photo=list("abcabcdef"), people=["Al; Bo"] * 6 + [""] * 3)
    with pytest.raises(SystemExit):
        main(["refine", str(tmp_path / "t.csv"), "--out", str(tmp_path / "o.csv")])
    assert "do not make clear who these are: Al, Bo." in capsys.readouterr().err
    assert pd.read_csv(tmp_path / "o.csv").person_name.isna().all()


@pytest.mark.parametrize("method", BASELINES)
def test_any_compared_method_can_be_the_base(command_line, trios, method):
    command_line(f"refine t.csv --out out.csv --base {method}")
    assert pd.read_csv("out.csv").person.tolist() == [0, 0, 0, 1, 1, 1, 2, 2, 2]
