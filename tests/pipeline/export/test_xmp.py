"""Sidecars, as ExifTool and facekin itself read them back."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image, ImageOps

from facekin.pipeline.interchange.xmp import Packet
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import actions
from tests.pipeline.scan.album import AWKWARD, LEFT, RIGHT, sidecar, tree

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="needs ExifTool")


def exiftool(*paths):
    command = ["exiftool", "-json", "-struct", "-XMP:all", "-Warning", *paths]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def names_in(path):
    return [region.name for region in Packet(path.read_bytes()).regions]


@pytest.fixture
def xmp(album):
    """The sidecar's path for a photo of Ann and somebody unnamed."""
    album.add("a.jpg", faces=2)
    album.scan()
    album.give_name("Ann", album.faces("a.jpg")[0])
    return album.photos / "a.jpg.xmp"


@needs_exiftool
def test_exiftool_finds_the_face_in_all_eight_orientations(album):
    photos = [album.add(f"{code}.jpg", orientation=code) for code in range(1, 9)]
    album.scan()
    album.give_name("Ann", *(album.faces(photo.name)[0] for photo in photos))
    assert "Wrote 8 sidecars" in album.run("export", "xmp").out
    for photo, tags in zip(photos, exiftool(*(f"{photo}.xmp" for photo in photos)), strict=True):
        (region,), stated = tags["RegionInfo"]["RegionList"], tags["RegionInfo"]["AppliedToDimensions"]
        assert (region["Name"], region["Type"], region["Area"]["Unit"]) == ("Ann", "Face", "normalized")
        with Image.open(photo) as stored:
            assert (stated["W"], stated["H"], "Warning" in tags) == (*stored.size, False)
            # Pillow, not facekin, turns the painted region upright.
            x, y, w, h = (region["Area"][key] for key in "XYWH")
            corners = np.array([x - w / 2, y - h / 2, x + w / 2, y + h / 2]) * (stored.size * 2)
            stored.paste(0, (0, 0, *stored.size))
            stored.paste("white", corners.round().astype(int).tolist())
            left, top, right, bottom = np.array(ImageOps.exif_transpose(stored).getbbox()) / ((320, 240) * 2)
        seen = ((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)
        assert seen == pytest.approx(LEFT, abs=0.03), photo.name
    album.library = album.folder / "another"
    album.scan()
    assert list(album.names().values()) == [["Ann"]] * 8


@needs_exiftool
def test_awkward_names_stay_text(album):
    photos = [album.add(f"{number}.jpg") for number in range(len(AWKWARD))]
    album.scan()
    for photo, name in zip(photos, AWKWARD, strict=True):
        album.give_name(name, *album.faces(photo.name))
    album.run("export", "xmp")
    read = exiftool(*(f"{photo}.xmp" for photo in photos))
    assert [tags["RegionInfo"]["RegionList"][0]["Name"] for tags in read] == AWKWARD


@needs_exiftool
@pytest.mark.parametrize("source", ["made here", "ExifTool's own"])
def test_everything_else_in_a_sidecar_is_kept(album, xmp, source, request):
    if source == "made here":
        keywords = "<!-- mine --><dc:subject><rdf:Bag><rdf:li>Grüße</rdf:li></rdf:Bag></dc:subject>"
        xmp.write_bytes(sidecar(("", *RIGHT), ("Unseen", 0.5, 0.9, 0.1, 0.1), extra=keywords))
    else:
        shutil.copyfile(request.getfixturevalue("shared_data") / "sidecars/exiftool_XMP5.xmp", xmp)
    (before,) = exiftool(xmp)
    album.run("export", "xmp")
    (after,) = exiftool(xmp)
    assert after["RegionInfo"]["RegionList"].pop(0)["Name"] == "Ann", "ahead of unnamed regions, for digiKam"
    assert after["RegionInfo"].pop("AppliedToDimensions") == {"W": 320, "H": 240, "Unit": "pixel"}
    keywords = before.pop("Subject", [])
    assert (after.pop("Subject"), after.pop("PersonInImage")) == ([*keywords, "Ann"], ["Ann"])
    assert after.pop("TagsList") == [*keywords, "People/Ann"], "digiKam reads no further than this list"
    assert after.pop("HierarchicalSubject") == [*keywords, "People|Ann"]
    assert after == before
    assert (b"<!-- mine -->" in xmp.read_bytes()) == (source == "made here")


@pytest.mark.parametrize("content", [b"<x:xmpmeta", b"<html/>", b"\xff\x00"])
def test_a_sidecar_that_cannot_be_parsed_is_left_alone(album, xmp, content):
    xmp.write_bytes(content)
    before = tree(album.photos)
    assert f"Left {xmp} alone" in album.run("export", "xmp").err
    assert tree(album.photos) == before


def test_a_dry_run_lists_and_changes_nothing(album, xmp):
    before = tree(album.folder)
    assert f"would write {xmp}" in album.run("export", "xmp", "--dry-run").out
    assert tree(album.folder) == before


def test_a_full_disk_leaves_the_old_sidecar_whole(album, xmp, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    xmp.write_bytes(sidecar(("Bo", *RIGHT)))
    before = tree(album.photos)
    monkeypatch.setattr("os.fsync", full)
    assert "No space left" in album.run("export", "xmp", status=1).err
    assert tree(album.photos) == before


def test_out_mirrors_the_folders_and_starts_from_the_sidecar_beside_the_photo(album, xmp):
    (album.photos / "trip").mkdir()
    shutil.copy(album.photos / "a.jpg", album.photos / "trip")
    album.scan()
    xmp.write_bytes(sidecar(("Bo", *RIGHT)))
    before, out = tree(album.photos), album.folder / "out"
    album.run("export", "xmp", "--out", out)
    assert {name: names_in(out / name) for name in tree(out)} == {
        "a.jpg.xmp": ["Ann", "Bo"],
        "trip/a.jpg.xmp": ["Ann"],
    }
    assert tree(album.photos) == before


def test_worker_processes_write_the_same_sidecars(album, monkeypatch):
    names = [album.add(f"{number}.jpg").name for number in range(4)]
    album.scan()
    album.give_name("Ann", *(album.faces(name)[0] for name in names))
    monkeypatch.setattr("facekin.pipeline.export.batches.BATCH", 1)
    written = []
    for workers in (1, 2):
        album.run("export", "xmp", "--out", out := album.folder / str(workers), "--workers", workers)
        written.append({name: content for name, (content, _) in tree(out).items()})
    assert (written[0], len(written[0])) == (written[1], 4)


def test_short_names(album, xmp):
    album.run("export", "xmp", "--short-names")
    album.run("export", "xmp")
    assert set(tree(album.photos)) == {"a.jpg", "a.xmp"}


def test_reading_our_own_export_changes_nothing(album, xmp):
    album.run("export", "xmp")
    before = tree(album.photos), album.sql("SELECT * FROM members"), album.sql("SELECT * FROM decisions")
    assert "XMP" not in album.scan().out
    assert "Wrote 0 sidecars; 1 up to date" in album.run("export", "xmp").out
    assert (
        tree(album.photos),
        album.sql("SELECT * FROM members"),
        album.sql("SELECT * FROM decisions"),
    ) == before


@pytest.mark.parametrize("then", ["nothing", "move", "edit", "rebuild"])
def test_an_undone_name_is_not_revived_and_leaves_the_sidecar(album, xmp, then):
    album.run("export", "xmp")
    album.run("undo")
    if then == "move":
        album.photos = album.photos.rename(album.folder / "moved")
    elif then == "edit":
        album.add("a.jpg", faces=2)
    elif then == "rebuild":
        album.run("backup", backup := album.folder / "backup.json")
        album.library = album.folder / "rebuilt"
        album.scan()
        album.run("restore", backup)
    album.scan()
    assert album.names() == {"a.jpg": ["", ""]}
    album.run("export", "xmp")
    assert "Ann" not in (album.photos / xmp.name).read_text()


def test_a_new_name_replaces_the_exported_one(album, xmp):
    album.run("export", "xmp")
    album.run("name", "Ann", "Anna")
    album.scan()
    album.run("export", "xmp")
    assert (album.names()["a.jpg"], names_in(xmp)) == (["Anna", ""], ["Anna"])


def test_another_programs_name_is_kept_until_the_user_decides_again(album, xmp):
    xmp.write_bytes(sidecar(("Theirs", *LEFT)))
    assert "Kept the name Theirs" in album.run("export", "xmp").err
    assert names_in(xmp) == ["Theirs"]
    album.scan()
    assert "newer than your choice of Ann" in album.run("export", "xmp").err
    assert (album.names()["a.jpg"], names_in(xmp)) == (["Ann", ""], ["Theirs"])
    album.run("name", "Ann", "Anna")
    album.run("export", "xmp")
    assert names_in(xmp) == ["Anna"]


def test_after_a_crop_the_region_follows_the_face_once_it_is_scanned(album, xmp):
    album.run("export", "xmp")
    with Image.open(album.photos / "a.jpg") as image:
        cropped = image.crop((20, 20, 150, 200))
    cropped.save(album.photos / "a.jpg", quality=90)
    assert "changed since it was scanned" in album.run("export", "xmp").err
    album.scan()
    album.run("export", "xmp")
    assert album.names() == {"a.jpg": ["Ann"]}
    (region,) = Packet(xmp.read_bytes()).regions
    assert (region.name, region.area.x) == ("Ann", pytest.approx((LEFT[0] * 320 - 20) / 130, abs=0.03))


def test_ignored_people_are_not_written(album, xmp):
    with Library(album.library) as library:
        actions.ignore_people(library, library.column("SELECT id FROM people WHERE name = 'Ann'"))
    assert "Wrote 0 sidecars" in album.run("export", "xmp").out
    assert not xmp.exists()
