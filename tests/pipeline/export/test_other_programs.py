"""An export keeps other programs' work, and their later corrections win."""

import os
import stat
import subprocess
import sys
import time

import pytest

from facekin.pipeline.interchange.keywords import Keywords
from facekin.pipeline.interchange.xmp import Packet
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import actions
from tests.pipeline.export.test_xmp import exiftool, names_in, needs_exiftool, xmp  # noqa: F401
from tests.pipeline.interchange.test_importing import microsoft
from tests.pipeline.scan.album import LEFT, RIGHT, sidecar, tree

# ruff: noqa: F811


def tag(photo, *options):
    subprocess.run(["exiftool", "-q", "-overwrite_original", *options, photo], check=True)


def edit(path, old, new, seconds_ago=0):
    """Changes a sidecar as another program would."""
    path.write_text(path.read_text().replace(old, new).replace('xmptk="facekin"', 'xmptk="other"'))
    os.utime(path, (time.time() - seconds_ago,) * 2)


def keywords(*entries):
    items = "".join(f"<rdf:li>{entry}</rdf:li>" for entry in entries)
    flat = "".join(f"<rdf:li>{entry.split('/')[-1]}</rdf:li>" for entry in entries)
    return f"""<d:TagsList xmlns:d="http://www.digikam.org/ns/1.0/"><rdf:Seq>{items}</rdf:Seq></d:TagsList>
        <dc:subject><rdf:Bag>{flat}</rdf:Bag></dc:subject>"""


OWN = {
    "xmp": ["-XMP:Rating=4", "-XMP:Subject=Grüße", "-XMP:Description=Café", "-XMP:Creator=Zoë"],
    "iptc": ["-EXIF:Rating=4", "-IPTC:Keywords=Grüße", "-IPTC:Caption-Abstract=Café", "-IPTC:By-line=Zoë"],
    "exif": ["-EXIF:Rating=4", "-XPKeywords=Grüße", "-EXIF:ImageDescription=Café", "-EXIF:Artist=Zoë"],
}


@needs_exiftool
def test_a_new_sidecar_starts_from_what_the_photo_holds(album):
    cases = ["xmp.jpg", "iptc.jpg", "exif.jpg", "xmp.png", "xmp.heic", "xmp.webp", "xmp.tif", "iptc.tif"]
    photos = [album.add(name) for name in cases]
    for photo in photos:
        tag(photo, *OWN[photo.stem])
    album.scan()
    album.give_name("Ann", *(album.faces(name)[0] for name in cases))
    album.run("export", "xmp")
    for name, tags in zip(cases, exiftool(*(f"{photo}.xmp" for photo in photos)), strict=True):
        found = [
            tags.get(key) for key in ("Rating", "Subject", "TagsList", "Description", "Creator", "Warning")
        ]
        assert found == [4, ["Grüße", "Ann"], ["Grüße", "People/Ann"], "Café", ["Zoë"], None], name


@needs_exiftool
def test_our_sidecar_follows_a_photo_that_is_rated_later(album, xmp):
    album.run("export", "xmp")
    os.utime(xmp, (0, 0))
    tag(album.photos / "a.jpg", "-XMP:Rating=2", "-XMP:Subject=Sea")
    album.scan()
    album.run("export", "xmp")
    (tags,) = exiftool(xmp)
    assert (tags["Rating"], tags["Subject"], names_in(xmp)) == (2, ["Sea", "Ann"], ["Ann"])
    assert "Wrote 0 sidecars" in album.run("export", "xmp").out


def test_a_later_correction_wins_each_time_and_can_be_undone(album, xmp):
    album.run("export", "xmp")
    for old, new in (("Ann", "Bea"), ("Bea", "Ann"), ("Ann", "Cy")):
        edit(xmp, f"Name>{old}<", f"Name>{new}<")
        assert f"Kept the name {new}" in album.run("export", "xmp").err
        assert f"{old} to {new}" in album.scan().out
        album.run("export", "xmp")
        assert (album.names()["a.jpg"], names_in(xmp)) == ([new, ""], [new])
        assert old not in xmp.read_text()
    album.run("undo")
    album.run("export", "xmp")
    assert (album.names()["a.jpg"], names_in(xmp)) == (["Ann", ""], ["Ann"])


def test_a_correction_older_than_the_users_decision_loses(album, xmp):
    album.run("export", "xmp")
    edit(xmp, "Name>Ann<", "Name>Bea<", seconds_ago=60)
    assert "Not taken" in album.scan().out
    album.run("export", "xmp")
    assert (album.names()["a.jpg"], names_in(xmp)) == (["Ann", ""], ["Ann"])


def test_a_copied_folder_is_no_correction(album, xmp):
    album.run("export", "xmp")
    album.run("name", "Ann", "Anna")
    album.photos = album.photos.rename(album.folder / "moved")
    (moved := album.photos / xmp.name).touch()
    album.scan()
    album.run("export", "xmp")
    assert (names_in(moved), Keywords(Packet(moved.read_bytes()).rdf).tips()) == (["Anna"], {"Anna"})


def test_a_name_that_another_program_removed_is_not_written_again(album, xmp):
    album.run("export", "xmp")
    xmp.write_bytes(sidecar())
    for _ in range(2):
        assert "another program has removed the name" in album.run("export", "xmp").err
        album.scan()
    assert names_in(xmp) == []


def test_a_rename_reaches_microsofts_region_and_the_keywords(album):
    album.add("a.jpg", faces=2)
    extra = microsoft("Paris", *LEFT) + keywords("People/Family/Paris", "Holiday")
    (path := album.photos / "a.jpg.xmp").write_bytes(sidecar(("Paris", *LEFT), extra=extra))
    album.scan()
    album.run("name", "Paris", "Ann")
    album.run("export", "xmp")
    assert "Paris" not in path.read_text()
    assert all(text in path.read_text() for text in ('DisplayName="Ann"', "People/Family/Ann", "Holiday"))


def test_only_sure_names_are_written_unless_asked(album, xmp):
    guess = "UPDATE members SET person = (SELECT max(person) FROM members), confidence = 0.63 WHERE face = ?"
    album.sql(guess, album.faces("a.jpg")[1])
    result = album.run("export", "xmp")
    assert names_in(xmp) == ["Ann"]
    assert all(text in result.out for text in ("Left out 1 name", "digiKam", "Immich", "PhotoPrism"))
    album.run("export", "xmp", "--min-confidence", "0.6")
    assert names_in(xmp) == ["Ann", "Ann"]
    album.run("export", "xmp")
    assert names_in(xmp) == ["Ann"]


def test_nothing_is_written_in_another_programs_library(album):
    inside = album.photos / "Photos Library.photoslibrary"
    album.add(name := f"{inside.name}/originals/0/a.jpg")
    album.add(f"{inside.name}/resources/derivatives/a.jpg")
    album.add("iPhoto Library/Thumbnails/a.jpg")
    album.scan()
    assert list(album.names()) == [name]
    album.give_name("Ann", *album.faces(name))
    before = tree(album.photos)
    assert "another program's library" in album.run("export", "xmp").err
    for kind in ("xmp", "folders"):
        album.run("export", kind, "--out", inside / "here", status=2)
    assert tree(album.photos) == before
    assert "Wrote 1 sidecar" in album.run("export", "xmp", "--out", album.folder / "out").out


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permissions")
def test_what_is_made_from_a_private_photo_is_private(album, xmp):
    (album.photos / "a.jpg").chmod(0o400)
    out = album.folder / "out"
    album.run("export", "xmp")
    for how in ("--copy", "--zip"):
        album.run("export", "folders", how, "--out", out)
    made = (xmp, out / "Ann/a.jpg", out / "Ann.zip", out / "Ann")
    assert [stat.S_IMODE(path.stat().st_mode) for path in made] == [0o600, 0o600, 0o600, 0o700]


def test_forget_removes_a_sidecar_that_held_only_that_name(album, xmp):
    album.run("export", "xmp")
    album.run("export", "xmp", "--out", album.folder / "out")
    album.run("forget", "Ann", "--yes")
    assert (set(tree(album.photos)), tree(album.folder / "out")) == ({"a.jpg"}, {})


def test_forget_clears_many_sidecars_in_worker_processes_and_reports_a_damaged_one(album, monkeypatch):
    monkeypatch.setattr("facekin.pipeline.export.batches.BATCH", 1)
    photos = [f"{letter}.jpg" for letter in "abcde"]
    for photo in photos:
        album.add(photo, faces=2)
    album.scan()
    for position, name in enumerate(("Ann", "Bo")):
        album.give_name(name, *(album.faces(photo)[position] for photo in photos))
    album.run("export", "xmp")
    (album.photos / "e.jpg.xmp").write_text("<Ann")
    before = tree(album.photos)
    monkeypatch.setattr("typer.confirm", lambda *_, **__: False)
    assert "in 5 sidecars" in album.run("forget", "Ann", status=1).err
    assert tree(album.photos) == before
    assert "e.jpg.xmp alone" in album.run("forget", "Ann", "--yes", "--workers", 2).err
    assert [names_in(album.photos / f"{photo}.xmp") for photo in photos[:4]] == [["Bo"]] * 4


def test_forget_clears_only_what_facekin_wrote_even_after_a_move(album, xmp):
    xmp.write_bytes(sidecar(("Bo", *RIGHT), extra=keywords("Holiday", "People/Bo")))
    album.scan()
    album.run("export", "xmp")
    album.photos = album.photos.rename(album.folder / "moved")
    album.scan()
    album.run("forget", "Ann", "--yes")
    moved = album.photos / xmp.name
    assert ("Ann" in moved.read_text(), names_in(moved)) == (False, ["Bo"])
    album.run("forget", "Bo", "--yes")
    assert names_in(moved) == ["Bo"]
    assert ("People/Bo" in moved.read_text(), "PersonInImage" in moved.read_text()) == (True, False)


def test_forget_clears_a_name_that_a_slip_put_on_somebody_else(album, xmp):
    album.run("export", "xmp")
    album.run("export", "folders", "--out", out := album.folder / "out")
    album.run("name", "Ann", "Bo")
    album.give_name("Ann", album.faces("a.jpg")[1])
    album.run("forget", "Ann", "--yes")
    assert (xmp.exists(), tree(out)) == (False, {})
    album.run("export", "xmp")
    assert names_in(xmp) == ["Bo"]


def test_forget_lists_and_then_clears_the_exported_folders(album, xmp, monkeypatch):
    album.give_name("Bo", album.faces("a.jpg")[1])
    out = album.folder / "out"
    for how in ("--copy", "--zip"):
        album.run("export", "folders", how, "--out", out)
    album.run("name", "Ann", "Anna")
    before = tree(out)
    monkeypatch.setattr("typer.confirm", lambda text, **_: print(text, file=sys.stderr))
    refused = album.run("forget", "Anna", status=1)
    assert (str(out / "Ann.zip") in refused.out + refused.err, tree(out)) == (True, before)
    album.run("forget", "Anna", "--yes")
    assert sorted(path.name for path in out.glob("[!.]*")) == ["Bo", "Bo.zip"]
    assert b"Ann" not in (out / ".facekin-export.json").read_bytes()


def test_forget_finds_the_folder_of_somebody_merged_in_and_keeps_the_users_files(album, xmp):
    other = album.give_name("Annie", album.faces("a.jpg")[1])
    album.run("export", "folders", "--out", out := album.folder / "out")
    (out / "Ann/notes.txt").write_text("mine")
    with Library(album.library) as library:
        actions.merge_people(library, [library.value("SELECT id FROM people WHERE name = 'Ann'"), other])
    assert "something that you added" in album.run("forget", "Ann", "--yes").err
    assert set(tree(out)) == {"Ann/notes.txt"}


def test_a_later_export_drops_a_forgotten_persons_copies(album):
    album.add("a.jpg")
    album.scan()
    album.give_name("Ann", *album.faces("a.jpg"))
    album.run("export", "folders", "--copy", "--out", out := album.folder / "out")
    moved = out.rename(album.folder / "elsewhere")
    album.run("forget", "Ann", "--yes")
    album.run("export", "folders", "--copy", "--out", moved)
    assert tree(moved) == {}
