import json
import os
import shutil
import sys
from pathlib import Path, PureWindowsPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facekin.pipeline.export.file_names import safe_name
from facekin.pipeline.interchange.manifest import MANIFEST
from tests.pipeline.scan.album import AWKWARD, tree

both_ways = pytest.mark.parametrize("how", [[], ["--copy"]], ids=["links", "copies"])


@pytest.fixture
def out(album):
    album.add("2019/a.jpg", faces=2)
    album.add("2020/a.jpg")
    album.scan()
    ann, bo = album.faces("2019/a.jpg")
    album.give_name("Ann", ann, *album.faces("2020/a.jpg"))
    album.give_name("Bo", bo)
    return album.folder / "people"


def export(album, out, *options, **expected):
    return album.run("export", "folders", "--out", out, *options, **expected)


def photos_in(out):
    return {name: content for name, (content, _) in tree(out).items() if not name.endswith(MANIFEST)}


@both_ways
def test_a_folder_for_each_person_and_nothing_to_do_the_second_time(album, out, how):
    first, second = ((album.photos / year / "a.jpg").read_bytes() for year in ("2019", "2020"))
    export(album, out, *how)
    assert photos_in(out) == {"Ann/a.jpg": first, "Ann/a (2020).jpg": second, "Bo/a.jpg": first}
    assert sys.platform == "win32" or (out / "Bo/a.jpg").is_symlink() == (not how)
    before = tree(out)
    assert "Wrote 0 files" in export(album, out, *how).out
    assert tree(out) == before


@both_ways
def test_files_that_it_did_not_make_are_never_touched(album, out, how):
    (out / "Ann").mkdir(parents=True)
    (out / "Ann/a.jpg").write_bytes(b"in the way")
    (out / "Bo").write_bytes(b"not a folder")
    export(album, out, *how)
    assert len(photos_in(out)) == 5
    (out / "Ann/a (2020).jpg").unlink()
    (out / "Ann/a (2020).jpg").write_bytes(b"edited")
    album.run("name", "Ann", "Anna")
    export(album, out, *how)
    assert {name: content for name, content in photos_in(out).items() if len(content) < 20} == {
        "Ann/a.jpg": b"in the way",
        "Ann/a (2020).jpg": b"edited",
        "Bo": b"not a folder",
    }
    assert (len(photos_in(out / "Ann")), len(photos_in(out / "Anna"))) == (2, 2)


@both_ways
def test_a_renamed_person_leaves_no_old_folder_and_a_dry_run_only_says_so(album, out, how):
    export(album, out, *how)
    album.run("name", "Bo", "Bob")
    before = tree(out)
    listed = export(album, out, *how, "--dry-run").out
    assert listed.startswith(f"would remove {out / 'Bo/a.jpg'}\nwould write {out / 'Bob/a.jpg'}\n")
    assert tree(out) == before
    export(album, out, *how)
    assert sorted(path.name for path in out.iterdir()) == ["Ann", "Bob"]


def test_what_may_be_the_last_copy_of_a_photo_is_kept(album, out):
    export(album, out, "--copy")
    (album.photos / "2019/a.jpg").unlink()
    album.run("prune", "--yes")
    assert "may be the last copy" in export(album, out, "--copy").err
    assert (out / "Bo/a.jpg").exists()


@both_ways
def test_a_scan_skips_the_export_but_not_what_the_user_adds_to_it(album, out, how):
    export(album, album.photos / "people", *how)
    album.add("people/Ann/own.jpg")
    album.scan()
    assert set(album.statuses()) == {"2019/a.jpg", "2020/a.jpg", "people/Ann/own.jpg"}


def test_where_there_are_no_links_it_copies(album, out, monkeypatch):
    def refuse(*_):
        raise PermissionError(1, "Operation not permitted")

    monkeypatch.setattr(Path, "symlink_to", refuse)
    export(album, out)
    assert [(out / name).is_symlink() for name in photos_in(out)] == [False] * 3


def test_a_full_disk_leaves_no_half_copy_and_the_next_export_resumes(album, out, monkeypatch):
    def full(_, target, __):
        target.write(b"half")
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfileobj", full)
        assert "No space left" in export(album, out, "--copy", status=1).err
    assert photos_in(out) == {}
    assert "Wrote 3 files" in export(album, out, "--copy").out


def test_a_record_cannot_claim_a_file_outside_its_folder(album, out):
    export(album, out, "--copy")
    record = json.loads((out / "Bo" / MANIFEST).read_text())
    shutil.copy2(out / "Bo/a.jpg", out / "mine.jpg")
    (out / "Bo" / MANIFEST).write_text(json.dumps(record | {f"..{os.sep}mine.jpg": record["a.jpg"]}))
    export(album, out, "--copy")
    assert (out / "mine.jpg").exists()


def test_awkward_names_each_get_a_folder_inside_the_export(album):
    names = [*AWKWARD, "a/b", "a:b"]
    for number in range(len(names)):
        album.add(f"{number}.jpg")
    album.scan()
    people = [album.give_name(name, *album.faces(f"{number}.jpg")) for number, name in enumerate(names)]
    export(album, album.folder / "people")
    folders = ["_script_", "_._x", "=1+1", "CON_", "Zoë", "李明", "a & _b_", "a_b", f"a_b ({people[-1]})"]
    assert set(photos_in(album.folder / "people")) == {f"{name}/{n}.jpg" for n, name in enumerate(folders)}


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.text() | st.sampled_from([".", " ", "..", "nul", "COM1", "/", "李" * 70])).map("".join))
def test_any_text_becomes_one_name_that_every_system_takes(text):
    name = safe_name(text)
    assert PureWindowsPath(name).parts == (name,)
    assert name.partition(".")[0].rstrip().upper() not in ("NUL", "COM1")
    assert name == name.strip(". ")
    assert 0 < len(name.encode()) <= 200
