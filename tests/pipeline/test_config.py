import subprocess
import sys

import pytest

from facekin.pipeline.config import Config, load_config, presets
from facekin.pipeline.errors import UsageError
from refine.settings import Settings

CLEAN = '[group]\nwrong_merge_cost = 4.0\nwithout = ["clothing"]\n'


def load(tmp_path, text):
    (path := tmp_path / "my.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_config(path)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-16"),
        f"# für Zoë\n{CLEAN}".encode("cp1252"),
        "\n\n# mine\n[Group]\nWrong-Merge-Cost = 4\n\nWITHOUT = 'clothing'  ",
        'group.wrong_merge_cost = 4\ngroup.without = ["clothing"]',
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, text):
    assert load(tmp_path, text) == Config(group=Settings(wrong_merge_cost=4.0, without=("clothing",)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[group]\nwrong_merge_cots = 2", "no setting wrong_merge_cots; did you mean wrong_merge_cost"),
        ("[grup]", r"no section \[grup\]; did you mean group"),
        ("wrong_merge_cost = 2", r"wrong_merge_cost belongs under \[group\]"),
        ("group = 3", "group must be a section"),
        ("[group]\nwrong_merge_cost = 'high'", r"\[group\] wrong_merge_cost must be a number, not 'high'"),
        ("[group]\nwrong_merge_cost = -1", r"\[group\] wrong_merge_cost must be above 0"),
        ("[group]\nwrong_merge_cost = nan", "must be above 0"),
        ("[group]\nwrong_merge_cost = 1,5", "line 2.*a point in numbers"),
        ("[group]\nseed =\xa01", r"line 2.*'seed =\\xa01'.*plain spaces"),
        ("[group]\nseed = true", "seed must be a whole number"),
        ("[group]\nseed = 1\nSeed = 2", "seed is given twice"),
        ("[group]\nwithout = ['cloting']", "'cloting' is not one of"),
        ("[face_model]\nname = 'dlib'", "name must be one of sface, facenet, onnx"),
        ("[face_model]\nname = 'onnx'", "needs its file"),
        ("[group]\nseed = " + "[" * 5000, "not valid TOML"),
        ("[group]\nseed = " + "9" * 5000, "not valid TOML"),
        ("[group]\nseed = " + "9" * 400, "seed must be from 0"),
        ("[group]\nseed = 2020-01-01", "seed must be a whole number"),
        ("[group]\nwithout = [[]]", "without must be text"),
        ("[scan]\ntimeout = 0", r"\[scan\] timeout must be above 0"),
        ("[study]\nsizes = 3", r"\[study\] sizes must each be from 10"),
        ("[face_model]\nweights = 3", "weights must be text"),
        ("#" * (2**20 + 1), "over 1 MB"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(UsageError, match=f"my.toml: .*{message}"):
        load(tmp_path, text)


def test_a_path_is_relative_to_the_file(tmp_path):
    config = load(tmp_path, "[face_model]\nname = 'ONNX'\nweights = 'models/r100.onnx'")
    assert (config.face_model.name, config.face_model.weights) == ("onnx", tmp_path / "models" / "r100.onnx")


def test_every_preset_loads_by_name():
    costs = {name: load_config(name.upper()).group.wrong_merge_cost for name in presets()}
    assert costs["eager"] < Settings().wrong_merge_cost < costs["cautious"]
    with pytest.raises(UsageError, match=r"neither a file nor a preset \(.*cautious"):
        load_config("careful")


def test_a_command_without_a_config_loads_no_validator():
    code = (
        "import sys, facekin.pipeline.config as c; c.load_config(None); sys.exit('pydantic' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
