"""A scan reads other programs' face regions as names."""

import shutil

import pytest
from PIL import Image

from facekin.features.detection.finder import Finder
from tests.pipeline.scan.album import LEFT, RIGHT, sidecar


def microsoft(name, x, y, w, h):
    return f"""<MP:RegionInfo xmlns:MP="http://ns.microsoft.com/photo/1.2/" rdf:parseType="Resource">
    <MPRI:Regions xmlns:MPRI="http://ns.microsoft.com/photo/1.2/t/RegionInfo#"><rdf:Bag>
    <rdf:li xmlns:MPReg="http://ns.microsoft.com/photo/1.2/t/Region#" MPReg:PersonDisplayName="{name}"
      MPReg:Rectangle="{x - w / 2}, {y - h / 2}, {w}, {h}"/>
    </rdf:Bag></MPRI:Regions></MP:RegionInfo>"""


def embed(path, packet):
    with Image.open(path) as image:
        copy = image.copy()
    copy.save(path, xmp=packet)


@pytest.mark.parametrize("name", ["immich_portrait.jpg", "immich_portrait-orientation-6.jpg"])
def test_real_files_give_two_names_each(album, shared_data, name):
    shutil.copyfile(shared_data / "sidecars" / name, album.photos / name)
    assert "Read 2 names" in album.scan().out
    assert album.names() == {name: ["Marie Curie", "Pierre Curie"]}


@pytest.mark.parametrize(
    ("packet", "names"),
    [
        (sidecar(("Bo", *RIGHT), ("Ann", *LEFT)), ["Ann", "Bo"]),
        (sidecar(("", *LEFT), ("Bo", *RIGHT)), ["", "Bo"]),
        (sidecar(("Zoe\u0308  &amp; 李明", *LEFT)).decode().encode("utf-16"), ["Zoë & 李明", ""]),
        (sidecar(("Ann", *(str(value).replace(".", ",") for value in LEFT))), ["Ann", ""]),
        (sidecar(extra=microsoft("Bo", *RIGHT)), ["", "Bo"]),
        (sidecar(("Ann", *LEFT), extra=microsoft("Bo", *RIGHT)), ["Ann", ""]),
        (sidecar(("Left by a crop", 0.5, 0.9, 0.1, 0.1), ("Bo", *RIGHT)), ["", "Bo"]),
        (sidecar(("Rex", *LEFT)).replace(b'"Face"', b'"Pet"'), ["", ""]),
        (sidecar(("Ann", "nan", 0.3, "", 0.2), ("x" * 300, *RIGHT)), ["", ""]),
    ],
    ids=["mwg", "unnamed", "utf-16", "commas", "microsoft", "both", "stale", "pet", "nonsense"],
)
def test_regions_in_a_sidecar(album, packet, names):
    album.add("a.jpg", faces=2)
    (album.photos / "a.xmp").write_bytes(packet)
    album.scan()
    assert album.names() == {"a.jpg": names}


@pytest.mark.parametrize("name", ["a.jpg", "a.webp", "a.heic"])
def test_embedded_regions_count_but_a_sidecar_wins(album, name):
    embed(album.add(name, faces=2), sidecar(("Old", *LEFT), ("Bo", *RIGHT)))
    (album.photos / f"{name}.xmp").write_bytes(sidecar(("Ann", *LEFT)))
    album.scan()
    assert album.names() == {name: ["Ann", "Bo"]}


@pytest.fixture
def overlooked(album, monkeypatch):
    """A sidecar for a photo in which the search of the whole photo finds no face."""
    monkeypatch.setattr(Finder, "find", lambda *_: [])
    album.add("a.jpg", faces=2)
    album.scan()
    (path := album.photos / "a.jpg.xmp").write_bytes(sidecar(("Ann", *LEFT), ("Stale", 0.5, 0.05, 0.1, 0.1)))
    return path


def test_a_named_face_that_the_detector_missed_is_added_once(album, overlooked):
    (album.photos / "a.xmp").write_bytes(sidecar(("Old", *LEFT)))
    assert "Looking closer at 1 photo" in album.scan().err
    assert album.names() == {"a.jpg": ["Ann"]}
    assert "Looking closer" not in album.scan().err
    album.run("forget", "Ann", "--yes")
    overlooked.write_bytes(overlooked.read_bytes() + b"\n")
    album.scan()
    assert (album.names(), album.sql("SELECT * FROM sought")) == ({}, [])


def test_an_interrupted_closer_look_is_taken_up_again(album, overlooked, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Finder, "find_in", interrupt)
        album.scan(status=130)
    album.scan()
    assert album.names() == {"a.jpg": ["Ann"]}


def test_one_name_in_two_photos_is_one_person(album):
    for stem, name in {"a": "Ann", "b": "ANN"}.items():
        album.add(f"{stem}.jpg")
        (album.photos / f"{stem}.xmp").write_bytes(sidecar((name, *LEFT)))
    album.scan()
    assert len({row["person"] for row in album.table("faces")} - {""}) == 1


def test_a_later_sidecar_is_read_without_measuring_but_never_overrules_the_user(album):
    album.add("a.jpg", faces=2)
    album.scan()
    album.give_name("Mine", album.faces("a.jpg")[0])
    for name in ("Bo", "Corrected"):
        (album.photos / "a.jpg.xmp").write_bytes(sidecar(("Theirs", *LEFT), (name, *RIGHT)))
        album.scan()
        assert (album.measured, album.names()) == ([], {"a.jpg": ["Mine", name]})


def test_an_undone_import_stays_undone(album):
    photo = album.add("a.jpg")
    (album.photos / "a.jpg.xmp").write_bytes(sidecar(("Ann", *LEFT)))
    album.scan()
    album.run("undo")
    (album.photos / "a.jpg.xmp").write_bytes(sidecar(("Ann", *LEFT)) + b"\n")
    embed(photo, sidecar(("Ann", *LEFT)))
    album.scan()
    assert (album.measured, album.names()) == (["a.jpg"], {"a.jpg": [""]})


@pytest.mark.parametrize(
    "packet", [b"<x:xmpmeta", b"<html/>", b'<!DOCTYPE x [<!ENTITY a "Ann">]>' + sidecar(("&a;", *LEFT))]
)
def test_a_sidecar_that_is_not_xmp_is_reported_and_the_photo_scanned(album, packet):
    album.add("a.jpg")
    (album.photos / "a.jpg.xmp").write_bytes(packet)
    assert "a.jpg.xmp: it is not valid XMP" in album.scan().err
    assert album.names() == {"a.jpg": [""]}
