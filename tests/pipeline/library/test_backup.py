import json
import os
from datetime import datetime
from types import SimpleNamespace

import pytest

from facekin.pipeline.backup import automatic
from facekin.pipeline.backup.automatic import automatic_backups
from facekin.pipeline.backup.file import read_backup
from facekin.pipeline.grouping.regroup import regroup
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import actions, name_questions
from facekin.pipeline.library.decisions.history import undo
from facekin.pipeline.library.decisions.imported import import_names
from facekin.pipeline.library.people import find_person, list_people
from facekin.pipeline.library.queries.summary import counts
from facekin.pipeline.library.scanned.photo_tags import waiting_portraits
from facekin.pipeline.library.scanned.photos import MeasuredFace
from facekin.pipeline.library.scanned.remembered import recall, remember


@pytest.fixture
def saved(album, facekin, tmp_path):
    actions.name_person(album.library, 1, "李明")
    actions.merge_people(album.library, [1, 5])
    actions.ignore_people(album.library, [2])
    actions.reject_faces(album.library, album.ids("c0"))
    facekin(album, "forget", 4, "--yes")
    assert facekin(album, "backup", tmp_path / "saved.json").status == 0
    return tmp_path / "saved.json"


def test_a_rebuilt_library_gets_every_decision(saved, rebuild, facekin):
    new = rebuild().add("a90")
    assert "Restored 23 faces" in facekin(new, "restore", saved).out
    assert [(who.name, who.faces) for who in list_people(new.library)] == [("李明", 15), (None, 5)]
    assert [who.faces for who in list_people(new.library, ignored=True)] == [8]
    assert counts(new.library).faces == 29
    assert "Nothing to restore" in facekin(new, "restore", saved).out
    undo(new.library)
    assert counts(new.library).named == 0


def test_a_backup_is_private_plain_text(saved):
    assert "李明" in saved.read_text("utf-8")
    assert os.name != "posix" or saved.stat().st_mode & 0o077 == 0


def test_photos_scanned_later_are_restored_later(saved, rebuild, facekin):
    new = rebuild(["a0", "a1"])
    assert "Not found: 20 faces" in facekin(new, "restore", saved).out
    facekin(new.add("e0"), "restore", saved)
    assert new.name("e0") == "李明"


def test_faces_forgotten_since_are_not_reported_as_still_to_scan(saved, album, facekin):
    facekin(album, "forget", 2, "--yes")
    facekin(album, "forget", album.photos / "e", "--yes")
    out = facekin(album, "restore", saved).out
    assert ("Left out: 12 faces forgotten" in out, "Not found" in out) == (True, False)


def test_restoring_asks_before_erasing_someone_named_since(saved, rebuild, facekin):
    regroup((new := rebuild()).library)
    actions.name_person(new.library, 4, "Dee")
    assert "add --yes" in facekin(new, "restore", saved).err
    assert new.name("d0") == "Dee"
    assert "Erased 5 faces" in facekin(new, "restore", saved, "--yes").out


def test_a_name_from_a_file_that_was_undone_stays_undone(album, rebuild, facekin, tmp_path):
    for each in (album, new := rebuild()):
        each.library.db.execute("INSERT INTO tags VALUES (?, 'Wrong', 'read', NULL)", each.ids("a0"))
        import_names(each.library, {each.faces["a0"]: "Wrong"}, "a file")
        regroup(each.library)
    undo(album.library)
    facekin(album, "backup", tmp_path / "saved.json")
    facekin(new, "restore", tmp_path / "saved.json")
    assert counts(new.library).named == 0


def test_backup_overwrites_nothing_by_accident(saved, album, facekin, tmp_path):
    (other := tmp_path / "letter.txt").write_text("Dear")
    assert "earlier backup" in facekin(album, "backup", saved).err
    assert "not a facekin backup" in facekin(album, "backup", other, "--force").err
    assert (facekin(album, "backup", saved, "--force").status, other.read_text()) == (0, "Dear")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged at line"),
        (lambda text: "[]", "did not write it"),
        (lambda text: text.replace('"apart"', '"other"'), "'apart' is missing"),
        (lambda text: text.replace('"facekin_backup": 2', '"facekin_backup": 3'), "newer facekin"),
        (lambda text: text.replace('"person": 1', '"person": 77'), "person 77, who is not listed"),
        (lambda text: text.replace('"exclude": [', '"exclude": [3'), "should be of type str"),
        (lambda text: text.replace('"area": [', '"area": [NaN, '), "not a usable facekin backup"),
    ],
)
def test_a_damaged_backup_changes_nothing(saved, copy_album, facekin, damage, message):
    saved.write_text(damage(saved.read_text("utf-8")), "utf-8")
    with (new := copy_album()).library:
        before, done = new.state(), facekin(new, "restore", saved)
        assert (done.status, message in done.err, new.state()) == (1, True, before)


def test_a_backup_saved_again_by_an_editor_still_restores(saved, copy_album, facekin):
    saved.write_text(json.dumps(json.loads(saved.read_bytes()), indent=4), "utf-16", newline="\r\n")
    with (new := copy_album()).library:
        facekin(new, "restore", saved)
        assert new.name("e0") == "李明"


def test_marked_faces_and_photos_tagged_since_are_restored(tmp_path, facekin, make_photo, models):
    photo = make_photo(tmp_path / "photos" / "one.jpg")
    options = ("--models", models, "--workers", 1)
    facekin(tmp_path / "old", "run", photo.parent, *options)
    with Library(tmp_path / "old") as library:
        actions.name_person(library, 1, "Seen")
        missed = MeasuredFace((500, 40, 80, 100), 0.2, 1.0, b"\0\0\x80\x3f" * 128, None, None, b"")
        actions.mark_face(library, 1, missed, name="Missed")
    facekin(tmp_path / "old", "backup", tmp_path / "saved.json")
    photo.write_bytes(photo.read_bytes() + b"tagged")
    facekin(tmp_path / "new", "scan", photo.parent, *options)
    assert "Restored 2 faces" in facekin(tmp_path / "new", "restore", tmp_path / "saved.json", *options).out
    with Library(tmp_path / "new") as library:
        face = find_person(library, "Missed").best_face
        row = library.db.execute("SELECT x, y, w, h, marked FROM faces WHERE id = ?", (face,)).fetchone()
        assert row == pytest.approx((500, 40, 80, 100, 1), abs=0.01)
        assert find_person(library, "Seen").faces == 1


def test_exclusions_are_restored_and_what_they_cover_is_dropped_unless_decided(
    album, rebuild, facekin, tmp_path
):
    actions.reject_faces(album.library, album.ids("b0"))
    remember(album.library, exclude=["B", "c?.jpg", "photos"], videos=False)
    facekin(album, "backup", saved := tmp_path / "saved.json")
    new = rebuild()
    remember(new.library, folders=[str((new.folder / "photos").resolve())], exclude=["e"])
    regroup(new.library)
    actions.reject_faces(new.library, new.ids("c0"))
    import_names(new.library, {new.faces["c1"]: "Private"}, "a file")
    out = facekin(new, "restore", saved).out
    assert ("Excluded again: B, c?.jpg, photos." in out, "excluded: 12 files" in out) == (True, True)
    assert (recall(new.library).exclude, recall(new.library).videos) == (
        ["e", "B", "c?.jpg", "photos"],
        False,
    )
    left = set(new.library.column("SELECT id FROM faces"))
    assert {key for key, face in new.faces.items() if face in left and key[0] in "bc"} == {"b0", "c0"}
    assert (len(left), b"Private" in (new.library.folder / "library.sqlite").read_bytes()) == (21, False)
    assert "xcluded" not in facekin(new, "restore", saved).out


def test_an_automatic_backup_has_the_exclusions_and_waiting_portraits(tmp_path, facekin, make_photo, models):
    photos = make_photo(tmp_path / "photos" / "scenery.jpg", faces=0).parent
    portrait = make_photo(tmp_path / "portraits" / "Eileen.jpg")
    gone = make_photo(tmp_path / "portraits" / "Gone.jpg")
    options = ("--models", models, "--workers", 1)
    facekin(tmp_path / "old", "run", photos, "--exclude", "private", *options)
    facekin(tmp_path / "old", "name", "--portraits", portrait.parent, *options)
    (saved,) = (tmp_path / "old" / "backups").iterdir()
    gone.unlink()
    make_photo(photos / "private" / "one.jpg")
    facekin(tmp_path / "new", "scan", photos, *options)
    assert f"Left out the portrait {gone}" in facekin(tmp_path / "new", "restore", saved, *options).err
    with Library(tmp_path / "new") as library:
        assert (counts(library).faces, [each.name for each in waiting_portraits(library)]) == (0, ["Eileen"])
    make_photo(photos / "later.png")
    assert "Named from portraits: Eileen (1)" in facekin(tmp_path / "new", "run", *options).out
    facekin(tmp_path / "new", "forget", "Eileen", "--yes")
    facekin(tmp_path / "new", "restore", saved, *options)
    with Library(tmp_path / "new") as library:
        assert waiting_portraits(library) == []


def test_a_declined_name_is_not_asked_about_again(album, rebuild, facekin, tmp_path):
    regroup((new := rebuild()).library)
    for each in (album, new):
        name_questions.put_questions(each.library, {"Sam": each.ids("a0"), "Kim": each.ids("b0")})
    name_questions.answer(album.library, "Sam", None)
    facekin(album, "backup", tmp_path / "saved.json")
    facekin(new, "restore", tmp_path / "saved.json")
    assert [question.name for question in name_questions.open_questions(new.library)] == ["Kim"]


def test_a_rebuilt_library_forgets_what_the_old_one_exported(album, rebuild, facekin, tmp_path):
    for person, name in ((1, "Ann"), (2, "Bo")):
        facekin(album, "name", person, name)
    facekin(album, "export", "folders", "--named", "--out", tmp_path / "people")
    facekin(album, "backup", tmp_path / "saved.json")
    facekin(new := rebuild(), "restore", tmp_path / "saved.json")
    facekin(new, "name", "Ann", "Anna")
    facekin(new, "forget", "Anna", "--yes")
    assert [path.name for path in (tmp_path / "people").iterdir()] == ["Bo"]


def test_a_birth_date_and_a_cover_face_are_restored(album, rebuild, facekin, tmp_path):
    facekin(album, "name", 1, "Ann")
    facekin(album, "born", "Ann", "7 April 2015")
    actions.set_cover(album.library, 1, album.faces["a7"])
    facekin(album, "backup", tmp_path / "saved.json")
    facekin(new := rebuild(), "restore", tmp_path / "saved.json")
    ann = find_person(new.library, "Ann")
    assert (ann.born, ann.best_face) == ("2015-04-07", new.faces["a7"])


def test_another_picture_under_the_same_path_and_size_gets_no_name(album, copy_album, facekin, tmp_path):
    facekin(album, "name", 5, "Eve")
    facekin(album, "backup", tmp_path / "saved.json")
    with (new := copy_album()).library as library:
        library.db.execute("UPDATE photos SET digest = randomblob(32)")
        library.db.execute("UPDATE faces SET x = x + 45 WHERE id = ?", new.ids("e0"))
        assert "Restored 3 faces" in facekin(new, "restore", tmp_path / "saved.json").out


def test_an_emptied_library_is_refused_and_an_automatic_backup_brings_the_names_back(
    rebuild, facekin, tmp_path
):
    regroup((album := rebuild()).library)
    facekin(album, "name", 1, "Ann")
    facekin(album, "backup", saved := tmp_path / "saved.json")
    album.library.close()
    (database := album.library.folder / "library.sqlite").write_bytes(b"")
    for command in (["people"], ["backup", saved, "--force"], ["run", tmp_path]):
        done = facekin(album, *command)
        assert (done.status, "damaged" in done.err, database.stat().st_size) == (1, True, 0)
    database.unlink()
    with Library(database.parent, create=True) as album.library:
        assert "was kept" in facekin(album, "backup", saved, "--force").err
        regroup(album.add(*album.faces).library)
        facekin(album, "name", 2, "Bo")
        facekin(album, "restore", automatic_backups(album.library)[0])
        assert (album.name("a0"), album.name("b0"), b"Ann" in saved.read_bytes()) == ("Ann", "Bo", True)


def test_one_automatic_backup_is_kept_for_each_of_the_last_seven_days(album, facekin, monkeypatch):
    for day in range(1, 10):
        today = datetime(2030, 1, day)
        monkeypatch.setattr(automatic, "datetime", SimpleNamespace(now=lambda today=today: today))
        for hour in ("morning", "evening"):
            facekin(album, "name", 1, f"{hour} {day}")
    names = [read_backup(path).people[1].name for path in automatic_backups(album.library)]
    assert names == [f"evening {day}" for day in range(3, 10)]
