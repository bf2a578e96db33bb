import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from PIL import Image

from facekin.pipeline.library import Library
from facekin.pipeline.library.scanned import locations
from facekin.pipeline.library.scanned.locations import Location
from tests.pipeline.scan.album import sidecar

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs pipes and names that are not UTF-8")


@pytest.fixture
def opened():
    """The paths that this process opens during the test."""
    paths, listening = [], [True]
    sys.addaudithook(lambda event, args: listening and event == "open" and paths.append(str(args[0])))
    yield paths
    listening.clear()


def test_a_scan_stores_faces_and_metadata_and_shows_its_rate(album):
    album.add("a.jpg", faces=2, taken_at="2020:05:06 07:08:09", camera="Brownie")
    album.add("trip/b.PNG", faces=0)
    result = album.scan()
    assert result.out == "Scanned 2 photos and found 2 faces.\n"
    assert "2/2" in result.err
    assert "photos/s  0:00:00 left" in result.err
    first = album.table("photos")[0]
    assert (first["width"], first["taken_at"], first["model"]) == ("320", "2020-05-06T07:08:09", "Brownie")
    assert album.names() == {"a.jpg": ["", ""]}


def test_bad_files_are_recorded_with_a_reason_and_not_read_again(album, opened):
    album.add("good.jpg")
    (album.photos / "empty.jpg").touch()
    (album.photos / "text.jpg").write_text("not a picture")
    (album.photos / "clip.mp4").write_bytes(b"x")
    (album.photos / "clip.jpg").write_bytes(b"\0\0\0\x18ftypmp42" + bytes(64))
    (album.photos / ".cloud.jpg.icloud").touch()
    summary = "Not scanned: 2 unreadable files, 2 videos, 1 cloud placeholder."
    assert summary in album.scan("--no-videos").out
    assert album.statuses() == {
        "good.jpg": "ok",
        "empty.jpg": "failed",
        "text.jpg": "failed",
        "clip.mp4": "video",
        "clip.jpg": "video",
        "cloud.jpg": "placeholder",
    }
    assert album.sql("SELECT count(*) FROM locations WHERE reason > ''") == [(5,)]
    opened.clear()
    assert summary in album.scan().out
    assert not [path for path in opened if path.startswith(str(album.photos))]
    album.scan("--retry")
    assert album.measured == ["empty.jpg", "text.jpg"]


def test_a_photo_is_told_by_its_content_whatever_its_name(album, opened):
    album.add("a.jpg").rename(album.photos / "IMG_0001")
    album.add("b.png").rename(album.photos / "holiday.2019")
    (album.photos / "notes.txt").write_text("hello")
    album.scan()
    assert album.statuses() == {"IMG_0001": "ok", "holiday.2019": "ok"}
    opened.clear()
    album.scan()
    assert not [path for path in opened if path.startswith(str(album.photos))]


@linux
def test_odd_names_and_pipes_leave_the_scan_running(album):
    album.add("a.jpg").rename(album.photos / os.fsdecode(b"caf\xe9\n.jpg"))
    for name in ("pipe.jpg", "pipe", "b.jpg.xmp", "b.jpg.json"):
        os.mkfifo(album.photos / name)
    album.add("b.jpg")
    album.scan()
    assert album.statuses() == {"b.jpg": "ok", "caf\\udce9\n.jpg": "ok", "pipe.jpg": "unreadable"}
    assert "2 unchanged" in album.scan().out


def test_a_file_that_could_not_be_read_is_tried_again(album, monkeypatch):
    album.add("a.jpg")

    def refuse(path):
        raise OSError(5, "Input/output error")

    with monkeypatch.context() as patch:
        patch.setattr("facekin.pipeline.scan.examine._read", refuse)
        album.scan()
    assert album.sql("SELECT status, reason FROM locations") == [("unreadable", "Input/output error")]
    album.scan()
    assert album.statuses() == {"a.jpg": "ok"}


def test_a_placeholder_is_never_opened_and_a_photo_that_becomes_one_stays(album, opened, monkeypatch):
    album.add("old.jpg")
    album.scan()
    album.add("new.jpg")
    opened.clear()
    with monkeypatch.context() as patch:
        patch.setattr("facekin.pipeline.scan.walk.is_placeholder", lambda _: True)
        album.scan()
    assert not [path for path in opened if path.endswith(".jpg")]
    assert album.statuses() == {"old.jpg": "ok", "new.jpg": "placeholder"}
    album.scan()
    assert album.measured == ["new.jpg"]


def test_a_second_scan_measures_only_what_is_new(album):
    first = album.add("a.jpg")
    album.scan()
    album.add("b.jpg")
    shutil.copy(first, album.photos / "copy.jpg")
    os.utime(first, (1, 1))
    assert "2 moved or copied" in album.scan().out
    assert album.measured == ["b.jpg"]
    assert album.faces("copy.jpg") == album.faces("a.jpg")
    assert set(album.names()) == {"a.jpg", "b.jpg", "copy.jpg"}


def test_every_copy_of_a_photo_is_exported_with_the_same_person(album):
    shutil.copy(first := album.add("a.jpg", size=(640, 480)), album.photos / "exact.jpg")
    with Image.open(first) as image:
        image.save(album.photos / "a.tiff")
        image.resize((480, 360)).save(album.photos / "shared.jpg", quality=50)
    album.run("run", album.photos)
    people = {row["photo"]: row["person"] for row in album.table("faces")}
    assert people == dict.fromkeys(["a.jpg", "a.tiff", "exact.jpg", "shared.jpg"], "1")


def test_a_rescan_of_many_unchanged_files_opens_none_and_starts_no_worker(album, opened, monkeypatch):
    count = int(os.environ.get("FACEKIN_TEST_FILES", "5000"))
    album.add("a.jpg")
    album.scan()
    with Library(album.library) as library, library.writing():
        for number in range(count):
            path = album.photos / f"{number // 500}" / f"{number}.jpg"
            path.parent.mkdir(exist_ok=True)
            path.touch()
            locations.put_location(library, str(path), Location(1, 0, path.stat().st_mtime_ns, "ok"))
    monkeypatch.delattr("facekin.pipeline.scan.run.LocalPool")
    monkeypatch.delattr("facekin.pipeline.scan.run.prepare")
    opened.clear()
    assert f"{count + 1:,} unchanged" in album.scan().out
    assert not [path for path in opened if path.startswith(str(album.photos))]


def test_the_best_time_among_copies_holds_and_follows_the_takeout_file(album):
    first = album.add("IMG-20201018-WA0007.jpg")
    shutil.copy(first, album.photos / "a.jpg")

    def times():
        album.scan()
        return {(row["taken_at"], row["time_source"], row["utc_offset"]) for row in album.table("photos")}

    assert times() == {("2020-10-18", "name", "")}
    takeout = album.photos / "a.jpg.json"
    takeout.write_text(json.dumps({"photoTakenTime": {"timestamp": "1603022400"}}))
    assert times() == {("2020-10-18T12:00:00", "takeout", "+00:00")}
    takeout.unlink()
    assert times() == {("2020-10-18", "name", "")}
    assert album.measured == []


def test_exclude_from_the_command_line_and_the_config(album):
    for name in ("a.jpg", "b.png", "memes/c.jpg"):
        album.add(name, faces=0)
    (config := album.folder / "config.toml").write_text('[scan]\nexclude = ["memes"]')
    album.scan("--exclude", "*.png", "--config", config)
    assert album.statuses() == {"a.jpg": "ok"}
    album.scan("--exclude", "a.jpg")
    assert album.statuses() == {"a.jpg": "ok"}, "exclusions are remembered, and remove nothing"
    album.scan("--include", "*.png", "--include", "Memes/")
    assert album.statuses() == {"a.jpg": "ok", "b.png": "ok", "memes/c.jpg": "ok"}
    assert "Excluded: a.jpg" in album.scan("--include", "memes", status=2).err


def test_a_library_among_the_photos_is_not_scanned(album, make_photo):
    album.library = album.photos / "library"
    album.scan()
    make_photo(album.library / "stray.jpg")
    album.scan()
    assert album.statuses() == {}


def test_a_mistyped_folder_is_an_error_and_makes_no_library(album):
    assert "there is no folder or file" in album.run("scan", album.folder / "phtos", status=1).err
    assert not album.library.exists()
    assert album.scan().out == "Scanned 0 photos and found 0 faces.\n"
    assert "there is no folder or file" in album.run("scan", album.folder / "phtos", status=1).err


@linux
def test_a_root_that_is_a_loop_of_links_is_an_error(album):
    album.scan()
    (album.folder / "loop").symlink_to("loop")
    assert "there is no folder" in album.run("scan", album.folder / "loop", status=1).err


def test_scanning_needs_only_to_read_the_photos(album):
    album.add("a.jpg").chmod(0o444)
    album.photos.chmod(0o555)

    def state():
        return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in album.photos.rglob("*")}

    before = state()
    album.scan()
    album.photos.chmod(0o755)
    assert (state(), album.statuses()) == (before, {"a.jpg": "ok"})


def test_what_was_forgotten_is_not_brought_back_from_a_copy(album):
    private = album.add("private/a.jpg")
    album.scan()
    album.run("forget", private.parent, "--yes")
    shutil.copy(private, album.photos / "copy.jpg")
    album.scan()
    assert (album.measured, album.statuses()) == ([], {"copy.jpg": "forgotten"})
    assert Path(private).exists()


def test_no_file_that_may_hold_a_photo_goes_unmentioned(album):
    half = album.add("half.jpg", size=(640, 480))
    half.write_bytes(half.read_bytes()[: half.stat().st_size * 3 // 4])
    album.add("hidden/a.jpg").with_name(".nomedia").touch()
    for name in ("takeout-001.zip", "layers.psd", "notes.txt"):
        (album.photos / name).write_text("x")
    summary = "Not scanned: 2 archives or images of other kinds, 1 folder marked .nomedia."
    out = album.scan().out
    assert (summary in out, "Scanned only in part: 1 file." in out) == (True, True)
    assert album.statuses() == {
        "half.jpg": "incomplete",
        "hidden": "hidden",
        "layers.psd": "unsupported",
        "takeout-001.zip": "unsupported",
    }
    assert summary in album.scan().out
    assert all(name in album.run("status", "--all").out for name in album.statuses())


def test_a_date_corrected_beside_one_copy_wins_for_all(album):
    shutil.copy(album.add("a.jpg", taken_at="2004:03:03 10:00:00"), album.photos / "b.jpg")
    album.scan()
    date = (
        '<e:DateTimeOriginal xmlns:e="http://ns.adobe.com/exif/1.0/">2009-05-05T14:08:45</e:DateTimeOriginal>'
    )
    (album.photos / "b.jpg.xmp").write_bytes(sidecar(extra=date))
    album.scan()
    assert (album.measured, {row["taken_at"] for row in album.table("photos")}) == (
        [],
        {"2009-05-05T14:08:45"},
    )
