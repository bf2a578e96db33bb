"""`facekin photos`, `facekin search` and the stored index. conftest.py describes the album."""

import json
import os
from pathlib import Path

import pytest

from facekin.pipeline.cli import main
from facekin.pipeline.library.decisions import actions
from facekin.pipeline.library.people import faces_of
from facekin.pipeline.library.scanned.photos import add_face
from facekin.pipeline.scan.examine import storable
from facekin.pipeline.search import stored_index
from facekin.pipeline.search.faces import nearest_faces
from facekin.pipeline.search.matching import match
from facekin.pipeline.search.stored_index import StoredIndex


@pytest.fixture
def facekin(own_library, models, capsysbinary):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([*map(str, arguments), "--library", str(own_library.folder), "--models", str(models)])
        printed = capsysbinary.readouterr()
        return stop.value.code, os.fsdecode(printed.out), printed.err.decode()

    return run


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], range(1, 13)),
        (["--with", "ZOË"], range(1, 9)),
        (["--with", "Zoë", "--with", "5", "--with", "2"], [4, 5]),
        (["--with", "3", "--with", "4"], []),
        (["--from", "2020-03-15", "--to", "15 May 2020"], [3, 4, 5]),
        (["--with", "Zoë", "--from", "2020-07", "--to", "2020"], [7, 8]),
        (["--with", "Zoë", "--without", "4", "--without", "5"], [6, 7, 8]),
        (["--with", "1", "--with", "Zoë", "--only"], [8]),
        (["--with", "1", "--only"], []),
    ],
)
def test_photos_by_people_and_dates(facekin, own_library, album, arguments, expected):
    actions.name_person(own_library, 2, "Zoë")
    assert facekin("photos", *arguments)[:2] == (0, "".join(f"{album.path(n)}\n" for n in expected))


@pytest.mark.parametrize(
    ("arguments", "status", "reason"),
    [
        (["photos", "--with", "Nobody"], 1, "nobody is named Nobody"),
        (["photos", "--from", "3/4/2020"], 2, "could be"),
        (["photos", "--from", "2021", "--to", "2020"], 2, "before it starts"),
        (["photos", "--with", "2", "--without", "#2"], 2, "both --with and --without"),
        (["photos", "--in", "absent"], 1, "there is no folder absent"),
        (["search", "absent.jpg"], 1, "there is no file absent.jpg"),
        (["search", __file__], 1, "not an image"),
    ],
)
def test_mistakes_are_explained(facekin, arguments, status, reason):
    code, printed, message = facekin(*arguments)
    assert (code, printed) == (status, "")
    assert reason in message


def test_a_missing_file_and_a_scanners_date_do_not_match(facekin, own_library, album):
    own_library.db.execute("UPDATE locations SET missing = 1 WHERE photo = 1")
    own_library.db.execute("UPDATE photos SET time_source = 'scanner' WHERE id = 2")
    _, printed, message = facekin("photos", "--to", "2020-03", "--json")
    assert json.loads(printed) == [
        {"path": str(album.path(3)), "photo": 3, "taken_at": "2020-03-15T12:00:00", "duration": None}
    ]
    assert message == "Left out 1 photo without a date.\n"
    assert facekin("photos", "--with", "3", "--to", "2020")[2] == ""


def test_only_overlooks_ignored_strangers_and_false_detections(facekin, own_library, album):
    actions.ignore_people(own_library, [5])
    actions.reject_faces(own_library, faces_of(own_library, 6))
    found = facekin("photos", "--with", "1", "--with", "2", "--only")[1].split()
    assert found == [str(album.path(n)) for n in (4, 5, 6, 8)]


def test_a_picture_is_listed_once_in_the_best_version_that_the_folder_has(
    facekin, own_library, album, tmp_path, monkeypatch
):
    for photo, folder in [(2, "chat/sent"), (3, "chatter")]:
        (tmp_path / folder).mkdir(parents=True)
        path = os.fsencode(tmp_path / folder / "copy.jpg")
        own_library.db.execute("UPDATE locations SET path = ? WHERE photo = ?", (path, photo))
    own_library.db.execute("UPDATE photos SET best = 1 WHERE id = 2")
    copy = str(tmp_path / "chat" / "sent" / "copy.jpg")
    assert facekin("photos", "--to", "2020-02")[1].split() == [str(album.path(1))]
    monkeypatch.chdir(tmp_path)
    assert facekin("photos", "--with", "4", "--in", "chat/")[1].split() == [copy]
    own_library.db.execute("UPDATE locations SET missing = 1 WHERE photo = 1")
    assert facekin("photos", "--to", "2020-02")[1].split() == [copy]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such names")
def test_odd_paths_keep_their_bytes_and_one_line_each(facekin, own_library):
    for photo, path in [(4, b"/caf\xe9.jpg"), (5, b"/two\nlines.jpg")]:
        own_library.db.execute("UPDATE locations SET path = ? WHERE photo = ?", (path, photo))
    assert os.fsencode(facekin("photos", "--with", "5")[1]) == b"/caf\xe9.jpg\n/two\\nlines.jpg\n"
    assert os.fsencode(facekin("photos", "--with", "5", "-0")[1]) == b"/caf\xe9.jpg\0/two\nlines.jpg\0"


def test_search_lists_the_person_and_their_photos(facekin, own_library, make_photo, tmp_path):
    actions.name_person(own_library, 1, "Ana")
    actions.reject_faces(own_library, faces_of(own_library, 1)[:1])
    query = make_photo(tmp_path / "query.png", seed=99, orientation=6)
    best = json.loads(facekin("search", query, "--limit", 50, "--json")[1])[0]
    assert [(who["person"], who["name"]) for who in best["people"]] == [(1, "Ana")]
    assert sorted(int(Path(photo["path"]).stem) for photo in best["photos"]) == list(range(2, 13))
    assert best["people"][0]["similarity"] > 0.8
    table = facekin("search", query, "--limit", 2)[1]
    assert "Ana" in table
    assert table.count(".jpg") == 2


def test_search_refuses_a_model_other_than_the_librarys(facekin, album, tmp_path):
    (tmp_path / "other.toml").write_text('[face_model]\nname = "facenet"')
    assert "another face model" in facekin("search", album.path(1), "--config", tmp_path / "other.toml")[2]


def test_the_stored_index_follows_the_library(own_library, measurer, album, monkeypatch):
    monkeypatch.setattr(stored_index, "STORED_FROM", 1)
    library, builds = own_library, []
    face = storable(max(measurer.measure(album.path(1).read_bytes()).faces, key=lambda face: face.score))

    def indexed(keeper):
        return sorted(keeper.current(library).ids.tolist()) == library.column(
            "SELECT id FROM faces ORDER BY id"
        )

    resident = StoredIndex(builds.append)
    assert indexed(resident)
    add_face(library, 12, face)
    assert indexed(StoredIndex(builds.append))
    assert indexed(resident)
    assert len(builds) == 1

    library.db.execute("DELETE FROM photos WHERE id = 12")
    assert indexed(resident)
    ((_, nearest),) = nearest_faces(resident.current(library), [face], 100, 0.45)
    assert sorted(hit.photo for hit, _ in match(library, nearest, 100).photos) == list(range(1, 12))

    (library.search_folder / stored_index.FILE).write_bytes(b"damaged")
    assert indexed(StoredIndex())
    library.db.execute("DELETE FROM photos")
    assert resident.current(library) is None


def test_faces_erased_during_a_build_are_not_stored(own_library, monkeypatch):
    monkeypatch.setattr(stored_index, "STORED_FROM", 1)
    StoredIndex(lambda _: own_library.db.execute("DELETE FROM photos WHERE id = 1")).current(own_library)
    assert list(own_library.search_folder.iterdir()) == []
