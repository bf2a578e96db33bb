import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from facekin.pipeline.scan.exclusions import Exclusions
from facekin.pipeline.scan.walk import is_placeholder, walk

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs links or pipes")


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"x")


def kinds(root, *patterns, roots=None):
    found = list(walk(roots or [root], Exclusions(patterns)))
    listed = {Path(each.path).relative_to(root).as_posix(): each.kind for each in found}
    assert len(listed) == len(found)
    return listed


def test_files_are_told_apart_in_any_letter_case(tmp_path):
    touch(
        tmp_path,
        "a.JPG",
        "b/c.HeIc",
        "d.CR3",
        "e.MOV",
        "f",
        "a.JPG.xmp",
        "e.THM",
        "a.JPG_original",
        ".DS_Store",
    )
    assert kinds(tmp_path) == {
        "a.JPG": "photo",
        "b/c.HeIc": "photo",
        "d.CR3": "photo",
        "e.MOV": "video",
        "f": "unknown",
    }


def test_clutter_is_skipped(tmp_path):
    folders = [
        "@eaDir/a.jpg",
        "#recycle",
        "x/.thumbnails",
        "$Recycle.Bin",
        ".Trash-1000",
        "L Previews.lrdata",
    ]
    touch(tmp_path, "a.jpg", "._a.jpg", *(f"{folder}/t.jpg" for folder in folders))
    touch(tmp_path, "P.photoslibrary/resources/t.jpg", "P.photoslibrary/originals/b.jpg", ".hidden/c.jpg")
    assert set(kinds(tmp_path)) == {"a.jpg", "P.photoslibrary/originals/b.jpg", ".hidden/c.jpg"}


@pytest.mark.parametrize(
    ("pattern", "gone"),
    [
        ("Memes", ["Memes/a.jpg", "2020/memes/b.png"]),
        ("memes/", ["Memes/a.jpg", "2020/memes/b.png"]),
        ("2020/memes", ["2020/memes/b.png"]),
        ("*.PNG", ["2020/memes/b.png"]),
        ("2020/*", ["2020/memes/b.png", "2020/Zoe\u0308 [old]/c.jpg"]),
        ("Zoë [old]", ["2020/Zoe\u0308 [old]/c.jpg"]),
        ("{root}/Memes", ["Memes/a.jpg"]),
        ("**/memes/**", ["Memes/a.jpg", "2020/memes/b.png"]),
        ("2020/**/?.jpg", ["2020/Zoe\u0308 [old]/c.jpg"]),
        ("[a-b].*", ["Memes/a.jpg", "2020/memes/b.png"]),
        ("[z-a]", []),
        ("emes", []),
        ("", []),
    ],
)
def test_exclude(tmp_path, pattern, gone):
    names = {"Memes/a.jpg", "2020/memes/b.png", "2020/Zoe\u0308 [old]/c.jpg", "d.jpg"}
    touch(tmp_path, *names)
    assert names - set(kinds(tmp_path, pattern.format(root=tmp_path))) == set(gone)


def test_a_pattern_does_not_match_the_folders_above_the_scanned_one(tmp_path):
    touch(tmp_path, "temp/photos/a.jpg", "temp/photos/temp1/b.jpg")
    assert set(kinds(tmp_path / "temp/photos", "temp*")) == {"a.jpg"}
    assert set(kinds(tmp_path / "temp/photos", "*temp*")) == {"a.jpg"}


@posix
def test_links_are_followed_once_and_loops_survived(tmp_path):
    root = tmp_path / "root"
    touch(tmp_path, "root/real/a.jpg", "elsewhere/b.jpg", "above.jpg")
    for link, target in {
        "alias": "real",
        "outside": "../elsewhere",
        "again": "../elsewhere",
        "real/up": "..",
        "top": "..",
        "self": "self",
        "self.jpg": "self.jpg",
        "dangling.jpg": "nothing",
        "file.jpg": "real/a.jpg",
        "../elsewhere/back": "../root",
    }.items():
        (root / link).symlink_to(target)
    assert kinds(root) == {
        "real/a.jpg": "photo",
        "again/b.jpg": "photo",
        "file.jpg": "photo",
        "dangling.jpg": "unreadable",
        "self.jpg": "unreadable",
    }


@posix
def test_a_link_does_not_lead_into_a_folder_that_is_left_out(tmp_path):
    touch(tmp_path, "private/deep/a.jpg")
    (tmp_path / "link").symlink_to("private/deep")
    (tmp_path / "b.jpg").symlink_to("private/deep/a.jpg")
    assert kinds(tmp_path, str(tmp_path / "private")) == {}


def test_overlapping_roots_and_single_files(tmp_path):
    touch(tmp_path, "a/1.jpg", "a/b/2.jpg", "c/3.jpg", "c/4.jpg")
    roots = [tmp_path / name for name in ("a/b", "a", "a/1.jpg", "c/3.jpg")]
    assert set(kinds(tmp_path, roots=roots)) == {"a/1.jpg", "a/b/2.jpg", "c/3.jpg"}


def test_a_folder_that_cannot_be_listed_does_not_stop_the_walk(tmp_path, monkeypatch):
    touch(tmp_path, "locked/a.jpg", "open/b.jpg")

    def scandir(path, real=os.scandir):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return real(path)

    monkeypatch.setattr(os, "scandir", scandir)
    assert kinds(tmp_path) == {"locked": "unreadable", "open/b.jpg": "photo"}


def test_cloud_placeholders(tmp_path):
    touch(tmp_path, ".a.HEIC.icloud", ".notes.txt.icloud")
    assert kinds(tmp_path) == {"a.HEIC": "placeholder"}
    assert is_placeholder(SimpleNamespace(st_file_attributes=0x400020))
    assert is_placeholder(SimpleNamespace(st_flags=0x40000020))
    assert not is_placeholder(SimpleNamespace(st_file_attributes=0x80420)), "a file kept on this device"


def test_snapshots_sync_archives_and_older_libraries_previews_are_skipped(tmp_path):
    left_out = [
        ".snapshots/1",
        ".zfs",
        "~snapshot",
        "@GMT-2024.01.01-00.00.00",
        ".sync/Archive",
        ".dropbox.cache",
    ]
    left_out += ["iPhoto Library/Thumbnails", "Old.aplibrary/Previews"]
    touch(tmp_path, "iPhoto Library/Masters/a.jpg", "snapshots/b.jpg", *(f"{f}/t.jpg" for f in left_out))
    assert set(kinds(tmp_path)) == {"iPhoto Library/Masters/a.jpg", "snapshots/b.jpg"}


def test_a_nomedia_folder_is_reported_and_scanned_only_when_named(tmp_path):
    touch(tmp_path, "sent/.nomedia", "sent/a.jpg", "sent/more/b.jpg")
    assert kinds(tmp_path) == {"sent": "hidden"}
    assert set(kinds(tmp_path, roots=[tmp_path, tmp_path / "sent"])) == {"sent/a.jpg", "sent/more/b.jpg"}


def test_folders_nested_past_the_limit_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("facekin.pipeline.scan.walk.DEEPEST", 3)
    touch(tmp_path, "d/d/d/a.jpg", "d/d/d/d/d/b.jpg")
    assert kinds(tmp_path) == {"d/d/d/a.jpg": "photo", "d/d/d/d": "unreadable"}


def test_a_takeout_file_is_found_in_another_part_of_the_export(tmp_path):
    touch(tmp_path, "Takeout/Photos/Trip/a.jpg", "Takeout 2/Photos/Trip/a.jpg.json")
    (found,) = walk([tmp_path], Exclusions())
    assert found.takeout == str(tmp_path / "Takeout 2/Photos/Trip/a.jpg.json")
