"""Reading Picasa's files, Takeout's people and keywords."""

import json

import pytest

from facekin.pipeline.interchange.other_libraries import is_preview_folder
from facekin.pipeline.interchange.picasa import find_picasa
from facekin.pipeline.interchange.tags import embedded_tags, takeout_tags
from tests.pipeline.scan.album import LEFT, RIGHT, sidecar


def rect64(x, y, w, h):
    sides = (x - w / 2, y - h / 2, x + w / 2, y + h / 2)
    return "rect64({})".format("".join(f"{round(side * 0xFFFF):04x}" for side in sides).lstrip("0"))


def bag(name, uri, *entries):
    items = "".join(f"<rdf:li>{entry}</rdf:li>" for entry in entries)
    return f'<n:{name} xmlns:n="{uri}"><rdf:Bag>{items}</rdf:Bag></n:{name}>'


def in_image(*names):
    return bag("PersonInImage", "http://iptc.org/std/Iptc4xmpExt/2008-02-29/", *names)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_a_picasa_file_as_it_really_comes(tmp_path, encoding):
    near_edge = (0.05, 0.5, 0.1, 0.2)
    lines = [
        *("stray line", "[Zoë.JPG]", "star=yes", "[Contacts2]", "0a1=Zoë;zoe@example.org;", "[zoë.jpg]"),
        f"faces={rect64(*near_edge)},A1;{rect64(*LEFT)},ffffffffffffffff;{rect64(*RIGHT)},b2;rect64(0),a1;",
    ]
    (tmp_path / "Picasa.ini").write_bytes("\r\n".join(lines).encode(encoding))
    tags, unknown = find_picasa(str(tmp_path), ["Picasa.ini"]).tags("Zoe\u0308.jpg")
    assert (tags.regions, unknown) == ([("Zoë", pytest.approx(near_edge, abs=1e-4))], 1)


def test_a_scan_reads_picasa_and_takes_up_contacts_that_come_later(album):
    album.add("2009/a.jpg", faces=2, orientation=6)
    ini = f"[Contacts2]\na1=Ann;;\n[a.jpg]\nfaces={rect64(*LEFT)},a1;{rect64(*RIGHT)},b2\n"
    (album.photos / "2009/.picasa.ini").write_text(ini)
    assert "contacts.xml" in album.scan().err
    assert album.names() == {"2009/a.jpg": ["Ann", ""]}
    (album.photos / "contacts.xml").write_text(
        '<contacts><contact id="b2" name="Bo" display="B"/></contacts>'
    )
    album.scan()
    assert (album.measured, album.names()) == ([], {"2009/a.jpg": ["Ann", "Bo"]})


def test_names_without_boxes_are_those_of_people_with_no_region():
    tree = ("People|Family", "People|Family|Cy", "Places|Paris", "Personen|Di", "People", "People|Ann")
    extra = in_image("Ann", "Bo") + bag("hierarchicalSubject", "http://ns.adobe.com/lightroom/1.0/", *tree)
    assert embedded_tags(sidecar(("Ann", *LEFT), extra=extra)).names == ["Bo", "Cy", "Di"]


@pytest.mark.parametrize("people", [None, "Ann", [None], [{"name": 3}], {"name": "Ann"}])
def test_malformed_takeout_people_are_none(people):
    assert not takeout_tags(json.dumps({"people": people}).encode()).names


@pytest.mark.parametrize("source", ["takeout", "sidecar"])
def test_a_run_names_the_one_face_of_a_tagged_photo(album, source):
    album.add("a.jpg")
    if source == "takeout":
        (album.photos / "a.jpg.json").write_text('{"people": [{"name": "Ann"}, {"name": "Unknown"}]}')
    else:
        (album.photos / "a.jpg.xmp").write_bytes(sidecar(extra=in_image("Ann", "Unknown")))
    assert "Named from names without boxes: Ann" in album.run("run", album.photos).out
    assert album.names() == {"a.jpg": ["Ann"]}


def test_placeholders_name_nobody_and_a_region_without_a_face_is_reported(album):
    album.add("a.jpg", faces=2)
    regions = ("Unknown", *LEFT), ("N/A", *RIGHT), ("Lost", 0.5, 0.05, 0.1, 0.1)
    (album.photos / "a.jpg.xmp").write_bytes(sidecar(*regions))
    assert "no face in the region named Lost" in album.scan().out
    assert album.names() == {"a.jpg": ["", ""]}


def test_portraits_before_a_scan(album, make_photo):
    folder = album.folder / "portraits"
    make_photo(folder / "Ann/1.jpg")
    make_photo(folder / "Twins.jpg", faces=2)
    make_photo(folder / "Empty.jpg", faces=0)
    said = album.run("name", "--portraits", folder).err
    assert ("Twins.jpg: it shows 2 faces" in said, "Empty.jpg: no face" in said) == (True, True)
    album.add("a.jpg")
    assert "Named from portraits: Ann" in album.run("run", album.photos).out
    assert album.names() == {"a.jpg": ["Ann"]}


@pytest.mark.parametrize(
    ("folder", "skipped"),
    [
        ("x.photoslibrary/originals", False),
        ("x.photoslibrary/resources", True),
        ("iPhoto Library/Masters", False),
        ("iPhoto Library/Data", True),
        ("x.aplibrary/Previews", True),
        ("Catalog Previews.lrdata", True),
        ("Holiday/Previews", False),
    ],
)
def test_preview_folders(folder, skipped):
    assert is_preview_folder(f"/pictures/{folder}") == skipped
