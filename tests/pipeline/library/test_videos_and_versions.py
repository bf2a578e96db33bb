"""Decisions about faces in videos and in several versions of one picture, with the real scan."""

import csv
import io
import shutil
from pathlib import Path

import av
import pytest
from PIL import Image

from facekin.pipeline.library import Library
from facekin.pipeline.library.people import find_person


@pytest.fixture(scope="module")
def scanned(tmp_path_factory, make_photo, models):
    """A photo, a smaller copy of it, and a clip in which a face shows twice at one place."""
    from facekin.pipeline.cli import main

    folder = tmp_path_factory.mktemp("scanned")
    photo = Image.open(make_photo(folder / "photos" / "large.jpg", size=(1280, 960)))
    (folder / "photos" / "sent").mkdir()
    photo.resize((800, 600)).save(folder / "photos" / "sent" / "small.jpg", quality=70)
    seen = photo.resize((640, 480)).transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    with av.open(str(folder / "photos" / "clip.mp4"), "w") as container:
        stream = container.add_stream("mpeg4", rate=2, width=640, height=480, bit_rate=2_000_000)
        for frame in [seen] * 4 + [Image.new("RGB", seen.size)] * 10 + [seen] * 4:
            container.mux(stream.encode(av.VideoFrame.from_image(frame)))
        container.mux(stream.encode())
    arguments = [
        "run",
        folder / "photos",
        "--library",
        folder / "library",
        "--models",
        models,
        "--workers",
        1,
    ]
    with pytest.raises(SystemExit, match="0"):
        main(list(map(str, arguments)))
    return folder


@pytest.fixture
def named(scanned, tmp_path, facekin):
    library = shutil.copytree(scanned / "library", tmp_path / "library")
    for face, name in (("sent/small.jpg", "Still"), ("clip.mp4:1", "Early"), ("clip.mp4:2", "Late")):
        assert facekin(library, "name", scanned / "photos" / face, name, "--only").status == 0
    return library


def names(facekin, library):
    rows = csv.DictReader(io.StringIO(facekin(library, "export", "faces").out))
    return sorted((Path(row["photo"]).name, float(row["second"] or 0) > 5, row["name"]) for row in rows)


def test_a_backup_tells_appearances_apart_and_keeps_a_forgotten_one_out(scanned, named, facekin, tmp_path):
    facekin(named, "forget", "Early", "--yes")
    facekin(named, "backup", tmp_path / "saved.json")
    new = shutil.copytree(scanned / "library", tmp_path / "new")
    assert "Erased 1 face" in facekin(new, "restore", tmp_path / "saved.json").out
    expected = [("clip.mp4", True, "Late"), ("large.jpg", False, "Still"), ("small.jpg", False, "Still")]
    assert names(facekin, new) == names(facekin, named) == expected


def test_a_backup_names_a_lesser_version_that_was_moved_and_tagged(scanned, named, facekin, tmp_path, models):
    facekin(named, "backup", tmp_path / "saved.json")
    (tmp_path / "moved.jpg").write_bytes((scanned / "photos/sent/small.jpg").read_bytes() + b"tagged")
    facekin(new := tmp_path / "new", "scan", tmp_path / "moved.jpg", "--models", models, "--workers", 1)
    assert "Not found: 2 faces" in facekin(new, "restore", tmp_path / "saved.json").out
    assert names(facekin, new) == [("moved.jpg", False, "Still")]


def test_forgetting_a_person_erases_them_from_every_version(named, facekin):
    facekin(named, "forget", "Still", "--yes")
    with Library(named) as library:
        assert library.column("SELECT second NOT NULL FROM faces JOIN vectors ON face = id") == [1, 1]


def test_a_lesser_version_inherits_the_name_when_the_best_goes(scanned, named, facekin):
    done = facekin(named, "forget", scanned / "photos" / "large.jpg", "--yes")
    assert "Kept: 1 photo with a copy" in done.out
    assert names(facekin, named)[-1] == ("small.jpg", False, "Still")
    facekin(named, "undo", 1)
    assert names(facekin, named)[-1] == ("small.jpg", False, "")


def test_an_edited_photos_old_face_is_not_counted_after_a_redo(album, facekin):
    facekin(album, "name", 5, "Eve")
    album.library.db.execute("DELETE FROM locations WHERE photo = (SELECT max(id) FROM photos)")
    for command in ("group", "undo", "redo"):
        facekin(album, command)
    assert find_person(album.library, "Eve").faces == 3
