import importlib.util
import json
import shutil
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.stats import ttest_1samp

from facekin.pipeline.evaluation import runs
from facekin.pipeline.evaluation.dataset import Dataset
from facekin.pipeline.evaluation.tuning import Baselines
from facekin.pipeline.tables.faces import read_faces
from refine.bases import BASES
from refine.bases.baselines import BASELINES, USUAL_GATE
from refine.settings import CUES, Settings
from refine.simulate import simulate_album

SHAPE = {"clusters", "noise_share", "silhouette", "davies_bouldin", "seconds"}
SCORES = {
    "precision",
    "recall",
    "f",
    "pairwise_precision",
    "pairwise_recall",
    "pairwise_f",
    "purity",
    "merges_left",
    "fused",
}


@pytest.fixture
def facekin(command_line, monkeypatch):
    monkeypatch.setattr("refine.evaluation.baselines.GATES", [USUAL_GATE])
    simulate_album(people=10, events=5).table().to_parquet("album.parquet")
    return command_line


def by_name(report):
    return {(row["method"], row["stage"]): row for row in report["results"]}


def test_a_labelled_table_gets_every_measure_and_an_ablation(facekin):
    rows = by_name(facekin("evaluate album.parquet --ablation --json"))
    assert all(row.keys() >= SCORES | SHAPE for row in rows.values())
    assert rows["dbscan", "refined"]["f"] > rows["dbscan", "base"]["f"]
    assert rows["plain-dbscan", "face-only"]["setting"].startswith("tuned on the labels")
    ablated = [method.removeprefix("without ") for method, _ in rows if method.startswith("without")]
    assert ablated == [*CUES, "context", "prior", "bootstrap"]
    blind = by_name(facekin("evaluate album.parquet --without context --json"))
    assert rows["without context", "refined"]["f"] == blind["dbscan", "refined"]["f"]


def test_without_labels_only_the_shape_is_measured(facekin):
    pd.read_parquet("album.parquet").drop(columns="person").to_parquet("blind.parquet")
    for row in facekin("evaluate blind.parquet --json")["results"]:
        assert row.keys() & (SCORES | SHAPE) == SHAPE
    text = facekin("evaluate album.parquet --no-labels")
    assert "with no labels" in text
    assert text.splitlines()[2].split()[:4] == ["method", "stage", "clusters", "noise"]


def test_a_table_of_bystanders_is_not_said_to_be_undetected(facekin):
    pd.read_parquet("album.parquet").head(9).assign(person="other").to_parquet("crowd.parquet")
    assert "9 faces; 0 labelled, of 0 people" in facekin("evaluate crowd.parquet")


def test_compare_has_each_method_before_and_after_or_says_why_not(facekin, monkeypatch):
    monkeypatch.setitem(BASELINES, "hdbscan", replace(BASELINES["hdbscan"], most_faces=10))
    rows = by_name(facekin("evaluate album.parquet --compare --json"))
    assert "quadratic" in rows["hdbscan", "face-only"]["skipped"]
    for method in (*BASES, *BASELINES):
        before = rows[method, "base" if method in BASES else "face-only"]
        if method != "hdbscan" and "infomap" not in before.get("skipped", "").lower():
            assert 0 < before["f"] <= 1
            assert rows[method, "refined"]["f"] > 0


def test_the_plot_trades_precision_for_recall(facekin, monkeypatch):
    monkeypatch.setattr(runs, "CURVE_COSTS", (0.05, 200))
    curves = facekin("evaluate album.parquet --plot pr.png --json")["curves"]
    for eager, *_, cautious in (curves["refined"], curves["plain-dbscan"]):
        assert eager["recall"] > cautious["recall"]
        assert eager["precision"] <= cautious["precision"]
    assert Image.open("pr.png").width > 500


def test_a_config_can_ask_for_the_study(facekin, tmp_path):
    (tmp_path / "study.toml").write_text("[study]\nsizes = [40, 80]\n")
    rows = facekin("evaluate album.parquet --config study.toml --pca 16 --plot knee.svg --json")["results"]
    assert [row["method"] for row in rows] == [
        f"{method} on {size}" for size in (40, 80) for method in ("dbscan", "k-means", "agglomerative")
    ]
    assert all(row.keys() >= SCORES | SHAPE for row in rows)
    assert "k-distance" in (tmp_path / "knee.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("album.parquet --plot album.parquet", 2, "must end in .png"),
        ("album.parquet --no-labels --plot p.png", 1, "needs labels"),
        ("album.parquet --study --compare", 2, "--compare does not go with the study"),
        ("album.parquet --labels l.csv", 2, "--labels does not go with a table"),
        ("album.parquet --out album.parquet", 2, "must end in .json"),
        ("album.parquet ./album.parquet", 2, "given twice"),
        ("album.parquet b.parquet --study", 2, "one dataset"),
        ("nowhere", 1, "Cannot read nowhere"),
        (".", 1, "no photos"),
    ],
)
def test_mistakes_are_named(facekin, line, status, message):
    assert message in facekin(f"evaluate {line}", status)


def test_several_datasets_give_a_mean_an_interval_and_a_record(facekin, tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "CURVE_COSTS", (0.125, 64))
    albums = [simulate_album(people=6, events=2, seed=seed).table().assign(family=seed) for seed in range(3)]
    pd.concat(albums).to_parquet("all.parquet")
    text = facekin("evaluate all.parquet --album-column family --seed 7 --out r.json --plot pr.svg")
    report = json.loads((tmp_path / "r.json").read_text())
    assert [each["faces"] for each in report["datasets"]] == list(map(len, albums))
    assert (report["version"], report["seed"], report["settings"]["base"]) == (
        version("facekin"),
        7,
        "dbscan",
    )
    means = {(row["method"], row["stage"]): row for row in report["mean"]}
    base = [by_name(each)["dbscan", "base"] for each in report["datasets"]]
    low, high = ttest_1samp([row["f"] for row in base], 0).confidence_interval()
    assert means["dbscan", "base"]["f_interval"] == pytest.approx([max(low, 0), min(high, 1)])
    assert means["dbscan", "base"]["merges_left"] == sum(row["merges_left"] for row in base)
    best = means["best face-only", "face-only"]["f"]
    assert best >= max(row["f"] for (_, stage), row in means.items() if stage == "face-only")
    assert report["gain"]["f"] == pytest.approx(means["dbscan", "refined"]["f"] - best)
    assert "95% interval" in text
    assert "<!-- 0.125 -->" in (tmp_path / "pr.svg").read_text(encoding="utf-8")


def test_folders_that_give_away_the_answer_are_no_evidence(facekin, monkeypatch):
    seen, group_faces = [], runs.group_faces
    monkeypatch.setattr(runs, "group_faces", lambda *given: seen.append(given[0]) or group_faces(*given))
    table = simulate_album(people=6, events=1).table()
    table.assign(photo=table.person + "/" + table.index.astype(str)).to_parquet("sorted.parquet")
    facekin("evaluate sorted.parquet")
    assert (seen[0].folder, seen[0].photo is None) == (None, False)


def test_the_demo_says_it_is_simulated_and_improves(facekin):
    lines = facekin("demo --out saved.parquet").splitlines()
    assert "simulated" in lines[0]
    before, after = (float(line.split()[-1]) for line in lines if line.startswith(("Before", "After")))
    assert 1 - after < (1 - before) / 2
    assert len(read_faces("saved.parquet").faces) == len(simulate_album().faces)


def test_a_missed_face_is_scored_as_ungrouped():
    data = Dataset(simulate_album(events=1).faces.take(np.arange(2)), np.array([0, 0]), np.array([0]))
    assert data.score(np.array([5, 5])).recall == pytest.approx((2 / 3 + 2 / 3 + 1 / 3) / 3)
    assert data.summary() == {"faces": 2, "people": 1, "labelled": 3, "found": pytest.approx(2 / 3)}


def test_a_folder_for_each_person(facekin, models, make_photo, tmp_path, monkeypatch):
    seen, group_faces = [], runs.group_faces
    monkeypatch.setattr(runs, "group_faces", lambda *given: seen.append(given[0]) or group_faces(*given))
    make_photo("lfw/Eileen/1.jpg", faces=3, size=(900, 480))
    make_photo("lfw/Eileen/2.jpg", faces=0, seed=1)
    shutil.copy("lfw/Eileen/1.jpg", "lfw/Eileen/copy.jpg")
    Image.open("lfw/Eileen/1.jpg").resize((720, 384)).save("lfw/Eileen/0-small.jpg")
    options = f"--models {models} --workers 1 --cache kept --json"
    report = facekin(f"evaluate lfw {options}")
    assert (report["faces"], report["people"], report["found"]) == (1, 1, 0.5)
    assert (300 < seen[0].box[0, 0] < 600, seen[0].folder) == (True, None)
    assert facekin(f"evaluate lfw --no-labels {options}")["faces"] == 3


def test_an_event_album_with_heads_or_eyes(facekin, models, make_photo, tmp_path):
    make_photo("party/1.jpg", faces=2, size=(512, 700))
    make_photo("party/later/2.jpg", size=(512, 700), seed=1, orientation=6)
    (tmp_path / "party/heads.csv").write_text(
        "photo,person,x,y,w,h\n1.jpg,A,55,310,150,180\n1.jpg,B,311,310,150,180\n1.jpg,B,0,0,40,40\n3.jpg,A,0,0,9,9"
    )
    (tmp_path / "eyes.csv").write_text("photo,person,left_x,left_y,right_x,right_y\n1,A,108,402,150,403")
    options = f"--models {models} --workers 1 --cache kept --json"
    heads = facekin(f"evaluate party {options}")
    assert (heads["faces"], heads["labelled"], heads["found"]) == (3, 3, pytest.approx(2 / 3))
    eyes = facekin(f"evaluate party --labels eyes.csv {options}")
    assert (eyes["labelled"], eyes["found"]) == (1, 1)
    (tmp_path / "eyes.csv").write_text("photo,person,x,y\n1.jpg,A,1080,4020")
    assert "fits a detected face" in facekin(f"evaluate party --labels eyes.csv {options}", 1)
    (tmp_path / "eyes.csv").write_text("photo,person,x,y\n9.jpg,A,108,402")
    assert "names no photo of the folder" in facekin(f"evaluate party --labels eyes.csv {options}", 1)


def test_scores_and_baselines_agree_with_the_reference_scorer(shared_data):
    spec = importlib.util.spec_from_file_location("reference", shared_data.parent / "tools/score.py")
    reference = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(reference)
    given = read_faces(shared_data / "tables/film.parquet", truth_column="person")
    baselines = Baselines(Dataset(given.faces, given.truth))
    best = reference.baselines(pd.read_parquet(shared_data / "tables/film.parquet"))
    names = {"plain-dbscan": "dbscan", "immich": "immich_rule", "ente": "ente_rule"}
    for method in (*names, "chinese-whispers", "average-linkage"):
        result, labels = baselines.run(method)
        expected = reference.score(given.table.column("person"), labels)
        assert {name: getattr(result.scores, name) for name in expected} == pytest.approx(expected)
        assert result.scores.f == pytest.approx(
            best[names.get(method, method.replace("-", "_"))]["f"], abs=0.01
        )


def test_the_demo_opens_the_review_page(facekin, monkeypatch):
    opened = []
    monkeypatch.setattr("facekin.pipeline.cli.review.review_demo", lambda *options: opened.append(options))
    facekin("demo --review --seed 3 --no-browser")
    assert "--out does not go with --review" in facekin("demo --review --out a.parquet", 2)
    assert opened == [(3, 0, False)]


def test_the_shipped_priors_training_data_is_recognised_and_lfw_is_not_among_it(facekin, shared_data):
    assert "trained on these faces" in facekin(f"evaluate {shared_data}/tables/ageing.parquet")
    assert not facekin(f"evaluate {shared_data}/tables/ageing.parquet --without prior --json")["trained_on"]
    assert not Dataset(read_faces(shared_data / "tables/lfw.parquet").faces).was_trained_on(Settings())
