import json
import os
import subprocess
import sys

import pytest

from facekin.pipeline.cli import main
from facekin.pipeline.cli.registry import COMMANDS
from facekin.pipeline.cli.terminal import print_table
from facekin.pipeline.grouping.regroup import is_current, last_settings
from facekin.pipeline.library.scanned.locations import Location, put_location
from facekin.pipeline.library.scanned.remembered import remember
from refine.classifier.prior import Prior


def test_help_lists_every_command_and_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "facekin", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert all(f"\n  {name} " in done.stdout for name in COMMANDS)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert not imported & {"numpy", "pandas", "PIL", "starlette", "rich.console"}


@pytest.mark.parametrize("arguments", [["group", "--full"], ["explain", "1", "2"]])
def test_grouping_loads_no_library_that_is_slow_to_import(album, arguments):
    script = """
import sys
from facekin.pipeline.cli import main
try:
    main()
finally:
    print(sorted({"sklearn", "pandas", "matplotlib", "dask"} & set(sys.modules)))"""
    command = [sys.executable, "-c", script, *arguments, "--library", album.library.folder]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout.endswith("[]\n")


def test_settings_are_kept_and_shown_until_others_are_given(album, facekin, tmp_path):
    (config := tmp_path / "c.toml").write_text("[group]\nwrong_merge_cost = 3\n")
    remember(album.library, exclude=["private"], videos=False)
    facekin(album, "group", "--config", config)
    assert "Nothing new" in facekin(album, "group").err
    shown = "Excluded   private\nSetting    wrong_merge_cost = 3.0\nSetting    videos = false\n"
    assert shown in facekin(album, "status").out
    facekin(album, "group", "--config", "default")
    assert json.loads(facekin(album, "status", "--json").out)["group_settings"] == {}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(capsys, command):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"Usage: facekin {command}" in capsys.readouterr().out


def test_name_merge_ignore_and_undo(album, facekin):
    def people():
        return [
            (row["id"], row["name"], row["faces"])
            for row in json.loads(facekin(album, "people", "--json").out)
        ]

    facekin(album, "name", 3, "Cy")
    assert "add --merge" in facekin(album, "name", 4, "cy").err
    facekin(album, "name", 4, "cy", "--merge")
    facekin(album, "merge", 5, "Cy")
    facekin(album, "ignore", 1, 2)
    assert people() == [(3, "Cy", 15)]
    assert "Undid decision 2: Merged person 4 into Cy" in facekin(album, "undo", 2).out
    facekin(album, "ignore", "--stop", 1)
    assert people() == [(1, None, 10), (3, "Cy", 10), (4, None, 5)]
    assert [row["id"] for row in json.loads(facekin(album, "undo", "--list", "--json").out)] == [5, 4, 3, 1]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["name", "Nobody", "X"], 1, "nobody is named Nobody"),
        (["name", "9" * 40, "X"], 1, "nobody is named"),
        (["born", "1", "04/07/2015"], 2, "write it year first"),
        (["born", "1", "2999"], 2, "in the future"),
        (["born", "1", "2024"], 1, "every photo of person 1 is from before"),
        (["born", "1", ""], 1, "no birth date to remove"),
        (["name", "1"], 2, "a person and a name"),
        (["name", "1", "X", "--only"], 2, "goes with a face"),
        (["redo"], 1, "nothing to redo"),
        (["merge", "1"], 2, "at least two"),
        (["group", "--workers", "0"], 2, "--workers"),
        (["group", "--config", "nowhere.toml"], 2, "neither a file nor a preset"),
        (["restore", "nowhere.json"], 1, "nowhere.json: No such file"),
        (["restore", "~nobody-here.json"], 1, "No such file"),
        (["group", "--config", "~nobody-here"], 2, "neither a file nor a preset"),
        (["undo", "1", "--list"], 2, "not both"),
        (["explain", "1", "absent.JPG:2"], 1, "no photo absent.JPG"),
        (["forget"], 2, "one person or one folder"),
        (["forget", "", "--yes"], 1, "nobody is named"),
        (["forget", "--allow", "."], 1, "not a forgotten folder"),
        (["explain", "1", "1"], 1, "both sides"),
        (["explain", "1", "face:999"], 1, "there is no face 999"),
    ],
)
def test_a_mistake_gets_a_message_and_a_status(album, facekin, arguments, status, message):
    done = facekin(album, *arguments)
    assert (done.status, message in done.err, done.out) == (status, True, "")


def test_names_and_paths_stay_text(album, facekin):
    facekin(album, "name", 1, "[red]:smile:[/]")
    put_location(album.library, "/x/\x1b[2J\n\udcff.jpg", Location(None, 1, 1, "failed", "not a photo"))
    assert "[red]:smile:[/]" in facekin(album, "people").out
    assert r"/x/\x1b[2J\n\udcff.jpg: not a photo" in facekin(album, "status").out
    assert (
        json.loads(facekin(album, "status", "--json").out)["skipped"][0]["path"] == "/x/\x1b[2J\n\udcff.jpg"
    )


def test_columns_line_up_under_wide_characters(capsys):
    print_table(["name", "faces"], [("李明", 7), (None, 120)])
    assert capsys.readouterr().out == "name  faces\n李明      7\n        120\n"


def test_explain_weighs_people_and_faces(album, facekin):
    def explain(a, b):
        return json.loads(facekin(album, "explain", a, b, "--json").out)

    own, strangers = explain(album.photos / "a" / "a0.jpg", 1), explain(1, 2)
    assert (own["same_person"], strangers["same_person"]) == (True, False)
    assert strangers["confidence"] < strangers["merge_at"] < own["confidence"]
    facekin(album, "name", 1, "Ann")
    facekin(album, "name", 2, "Bo")
    assert "Ann (10 faces) and Bo (8 faces): kept apart" in facekin(album, "explain", "Ann", "Bo").out
    facekin(album, "merge", 3, 4)
    assert "by your decision" in facekin(album, "explain", *(f"face:{f}" for f in album.ids("c0", "d0"))).out


def test_an_empty_folder_then_no_face_then_one_face_without_exif(tmp_path, facekin, make_photo, models):
    (photos := tmp_path / "photos").mkdir()

    def run():
        done = facekin(tmp_path / "library", "run", photos, "--models", models, "--workers", 1)
        assert done.status == 0
        return done.out

    assert "no photos yet" in run()
    make_photo(photos / "scenery.jpg", faces=0)
    assert "0 faces in 1 photo: 0 people" in run()
    make_photo(photos / "portrait.png")
    assert "1 face in 2 photos: 1 person" in run()


def test_redo_brings_back_what_was_undone_unless_something_replaced_it(album, facekin):
    for command in (("name", 1, "Ann"), ("merge", 1, 2), ("name", 3, "Cy"), ("undo",), ("undo",), ("undo",)):
        facekin(album, *command)
    assert [row["id"] for row in json.loads(facekin(album, "redo", "--list", "--json").out)] == [3, 2, 1]
    assert "No decisions yet" in facekin(album, "undo", "--list").out
    assert "Redid decision 1: Named person 1 “Ann”" in facekin(album, "redo").out
    facekin(album, "name", 3, "Cecil")
    facekin(album, "redo")
    assert "decision 4 (Named person 3 “Cecil”) has replaced that one" in facekin(album, "redo").err
    assert (album.name("b0"), album.name("c0")) == ("Ann", "Cecil")
    assert "not undone" in facekin(album, "redo", 1).err


def test_a_birth_date_takes_out_earlier_faces_and_keeps_them_out(album, facekin):
    facekin(album, "name", 1, "Ann")
    assert "took out 2 earlier faces" in facekin(album, "born", "ann", "2021").out
    facekin(album, "group", "--config", "eager")
    ann = json.loads(facekin(album, "people", "--json").out)[0]
    assert (ann["name"], ann["born"], ann["faces"], ann["first_seen"] > "2021") == (
        "Ann",
        "2021-01-01",
        8,
        True,
    )
    facekin(album, "born", "Ann", "")
    facekin(album, "group")
    assert {album.name(f"a{number}") for number in range(10)} == {"Ann"}


def test_a_person_is_named_through_one_of_their_faces(album, facekin):
    photo = album.photos / "a" / "a0.jpg"
    facekin(album, "name", f"{photo}:1", "Ann")
    assert "belongs to Ann" in facekin(album, "name", photo, "Twin").err
    facekin(album, "name", photo, "Twin", "--only")
    assert (album.name("a0"), album.name("a1")) == ("Twin", "Ann")
    facekin(album, "name", photo, "ann", "--only")
    assert album.name("a0") == "Ann"
    assert "has 1 face" in facekin(album, "name", f"{photo}:2", "Bo").err


def test_a_prior_is_remembered_and_a_new_file_under_its_name_regroups(album, facekin, tmp_path):
    Prior.shipped().save(prior := tmp_path / "own.npz")
    facekin(album, "group", "--prior", prior)
    assert (last_settings(album.library).prior, is_current(album.library)) == (prior, True)
    os.utime(prior, (1, 1))
    assert not is_current(album.library)
    prior.unlink()
    assert "own.npz" in facekin(album, "group").err
    assert facekin(album, "group", "--config", "default").status == 0
