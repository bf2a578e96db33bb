import io
import os
import shutil
from pathlib import Path

from facekin.pipeline.grouping.regroup import regroup
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import actions
from facekin.pipeline.library.decisions.history import recent, undo
from facekin.pipeline.library.queries.summary import counts


def on_disk(album):
    return b"".join(path.read_bytes() for path in album.library.folder.rglob("*.sqlite*"))


def traces(album, *keys):
    for face in album.ids(*keys):
        jpeg = album.library.value("SELECT jpeg FROM thumbnails WHERE face = ?", face) + os.urandom(64)
        album.library.db.execute("UPDATE thumbnails SET jpeg = ? WHERE face = ?", (jpeg, face))
        yield album.library.value("SELECT embedding FROM vectors WHERE face = ?", face)[:64]
        yield jpeg[-64:]


def test_a_forgotten_person_leaves_no_trace_on_disk(album, facekin):
    library = album.library
    actions.name_person(library, 1, "Keptname")
    actions.name_person(library, 2, "Firstname")
    actions.name_person(library, 2, "Secondname")
    actions.name_person(library, 3, "Aliasname")
    actions.merge_people(library, [2, 3])
    album.answer(1, 2, same=False)
    library.search_folder.mkdir()
    secrets = [*traces(album, "b0", "b7", "c3"), b"irstname", b"econdname", b"liasname"]
    library.close()
    assert all(secret in on_disk(album) for secret in secrets)
    with Library(library.folder) as album.library:
        assert "Erased 14 faces" in facekin(album, "forget", "secondname", "--yes").out
        assert (counts(album.library).faces, album.name("a0")) == (19, "Keptname")
        while recent(album.library):
            undo(album.library)
        assert counts(album.library).people == 3
        remaining = on_disk(album)
    assert not any(secret in remaining for secret in secrets)
    assert not library.search_folder.exists()


def test_forgetting_takes_faces_that_are_not_grouped_yet_or_were_edited_away(album, facekin):
    album.library.db.execute("DELETE FROM locations WHERE photo = 1")
    album.add("a90")
    assert facekin(album, "forget", 1, "--yes").status == 0
    assert album.library.value("SELECT count(*) FROM vectors") == 23


def test_nothing_is_erased_without_consent(album, facekin, monkeypatch):
    for answer in ("", "n\n"):
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        done = facekin(album, "forget", 1)
        assert (done.status, "nothing was erased" in done.err) == (1, True)
    assert counts(album.library).faces == 33


def test_a_folder_is_not_confused_with_a_longer_name_or_a_person(rebuild, facekin, monkeypatch):
    regroup((album := rebuild(["a0", "a1", "ab0", "ab1"])).library)
    actions.name_person(album.library, album.person("ab0"), "a")
    monkeypatch.chdir(album.folder / "photos")
    assert "both a person and a folder" in facekin(album, "forget", "a", "--yes").err
    assert "Erased 2 faces in 2 photos" in facekin(album, "forget", "--folder", "a", "--yes").out
    assert (counts(album.library).faces, album.name("ab0")) == (2, "a")


def test_prune_drops_only_what_is_gone_and_asks_before_losing_decisions(rebuild, facekin, monkeypatch):
    regroup((album := rebuild()).library)
    actions.name_person(album.library, 2, "Bo")
    for who in "ab":
        shutil.rmtree(album.folder / "photos" / who)
    assert "Would drop 18 missing files" in facekin(album, "prune", "--dry-run").out
    assert "Dropped 10 missing files" in facekin(album, "prune", album.folder / "photos" / "a").out
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    assert "your decisions about 8" in facekin(album, "prune").err
    assert album.name("b0") == "Bo"
    assert facekin(album, "prune", "--yes").status == 0
    assert (counts(album.library).faces, counts(album.library).people) == (15, 3)


def test_no_scan_brings_back_what_was_forgotten(tmp_path, facekin, make_photo, models):
    library, photos = tmp_path / "library", tmp_path / "photos"
    make_photo(photos / "kept" / "one.jpg")
    make_photo(photos / "private" / "two.jpg", seed=1)

    def run():
        return facekin(library, "run", photos, "--models", models, "--workers", 1).out

    assert "2 faces in 2 photos" in run()
    assert facekin(library, "forget", photos / "private", "--yes").status == 0
    assert facekin(library, "forget", 1, "--yes").status == 0
    (photos / "private").rename(photos / "moved")
    with (photos / "kept" / "one.jpg").open("ab") as edited:
        edited.write(b"tagged")
    assert "0 faces in 1 photo" in run()
    assert facekin(library, "forget", "--allow", photos / "private").status == 0
    assert "in 2 photos" in run()


def test_a_name_that_a_scan_had_yet_to_look_for_is_forgotten_too(album, facekin):
    facekin(album, "name", 1, "Zoë")
    album.library.db.executemany(
        "INSERT INTO sought VALUES (20, 0.5, 0.5, 0.1, 0.1, ?, x'')", [["ZOË"], ["Bo"]]
    )
    facekin(album, "forget", "Zoë", "--yes")
    assert album.library.column("SELECT name FROM sought") == ["Bo"]


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_forgotten_name_leaves_the_history_of_others_and_the_automatic_backups(album, facekin):
    for command in (("name", 2, "Zoe Secret"), ("name", 2, "Zoe Secret Jr"), ("name", 1, "Zoe Secret")):
        facekin(album, *command)
    facekin(album, "name", "face:1", "", "--only")
    facekin(album, "born", 1, "1987-06-05")
    facekin(album, "undo")
    assert b'"Zoe Secret"' in everything_in(album.library.backups_folder)
    assert "automatic backups" in facekin(album, "forget", "zoe secret", "--yes").err
    assert [each.text for each in recent(album.library)][-2:] == [
        "Named someone since erased “Zoe Secret Jr”",
        "Named person 2 “someone since erased”",
    ]
    remaining = everything_in(album.library.folder).replace(b"ecret Jr", b"").replace(b"ecret jr", b"")
    assert (b"ecret" in remaining, b"1987-06-05" in remaining) == (False, False)
    assert b"Zoe Secret Jr" in everything_in(album.library.backups_folder)


def test_forgetting_someone_spares_the_name_that_they_had_by_mistake(album, facekin):
    for command in (("name", 2, "Zoe"), ("name", 2, "Vic"), ("name", 1, "Zoe"), ("forget", "Vic", "--yes")):
        facekin(album, *command)
    assert (album.name("a0"), recent(album.library)[0].text) == ("Zoe", "Named person 1 “Zoe”")


def replace_photo(album, key, by):
    """As a scan does when it finds another picture in the file."""
    photo = "(SELECT photo FROM faces WHERE id = ?)"
    album.library.db.execute(
        f"UPDATE locations SET photo = {photo} WHERE photo = {photo}", album.ids(by, key)
    )


def test_a_replaced_photo_keeps_its_name_until_the_user_agrees(rebuild, facekin, monkeypatch, tmp_path):
    regroup((album := rebuild(["a0", "a1", "b0", "b1", "c0", "d0"])).library)
    actions.name_person(album.library, album.person("c0"), "Grandpa")
    for key in ("c0", "d0"):
        replace_photo(album, key, by="a0")
    regroup(album.library)
    monkeypatch.setattr("sys.stdin", io.StringIO(""))
    asked = facekin(album, "prune")
    assert (asked.status, "c0.jpg: Grandpa" in asked.err, "d0.jpg" in asked.err) == (1, True, False)
    assert "c0.jpg: Grandpa" in facekin(album, "prune", "--dry-run").out
    assert (
        "Dropped 0 missing files, 1 replaced photo" in facekin(album, "prune", album.folder / "photos/d").out
    )
    facekin(album, "forget", album.folder / "photos/b", "--yes")
    facekin(album, "backup", tmp_path / "saved.json")
    facekin(repaired := rebuild(["c0"]), "restore", tmp_path / "saved.json")
    assert repaired.name("c0") == "Grandpa"
    kept = facekin(album, "prune", "--yes").err.splitlines()[-1].split(" in ")[-1].rstrip(".")
    assert album.library.value("SELECT count(*) FROM faces") == 2
    assert b"Grandpa" in Path(kept).read_bytes()


def test_forget_points_out_groups_that_may_be_the_same_person(album, facekin):
    album.library.db.execute("DELETE FROM suggestions")
    for pair, chance in ((("a0", "b0"), 0.2), (("c0", "a1"), 0.4), (("d0", "e0"), 0.4)):
        query = "INSERT INTO suggestions (a, b, confidence, gain, reasons) VALUES (?, ?, ?, 1, '[]')"
        album.library.db.execute(query, (*album.ids(*pair), chance))
    assert "unless you merge them first: 3, 2." in facekin(album, "forget", 1, "--yes").err
