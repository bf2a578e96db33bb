"""What facekin 0.1.0 stored opens whole. `format-1/make.py` tells how the files were made."""

import gzip
import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from facekin.pipeline.grouping import regroup as regrouping
from facekin.pipeline.library import Library, migrations
from facekin.pipeline.library.decisions.history import recent, redo, undo
from facekin.pipeline.library.people import list_people

STORED = Path(__file__).with_name("format-1")
CAST = {"a": 10, "b": 8, "c": 6, "d": 5, "e": 4, "f": 4, "g": 3, "h": 3, "i": 3}


@pytest.fixture
def old(tmp_path):
    (folder := tmp_path / "old").mkdir()
    (folder / "library.sqlite").write_bytes(gzip.decompress((STORED / "library.sqlite.gz").read_bytes()))
    return folder


def query(path, sql):
    with closing(sqlite3.connect(path)) as db, db:
        return db.execute(sql).fetchall()


def check_whole(folder, facekin):
    for command, shown in json.loads((STORED / "shown.json").read_bytes()).items():
        now = json.loads(facekin(folder, *command.split(), "--json").out)
        assert [{key: row[key] for key in shown[0]} for row in now] == shown
    assert query(folder / "library.sqlite", "PRAGMA integrity_check") == [("ok",)]
    assert query(folder / "library.sqlite", "PRAGMA foreign_key_check") == []


def test_an_old_library_shows_what_it_did_and_keeps_every_row(old, facekin):
    check_whole(old, facekin)
    copy = old / "backups" / "format-1.sqlite"
    assert query(copy, "PRAGMA user_version") == [(1,)]
    for table in (
        "decisions",
        "decided_faces",
        "decided_people",
        "apart",
        "tags",
        "forgotten_faces",
        "faces",
    ):
        columns = ", ".join(row[1] for row in query(copy, f"PRAGMA table_info({table})"))
        before, after = (
            query(path, f"SELECT {columns} FROM {table}") for path in (copy, old / "library.sqlite")
        )
        assert sorted(after) == sorted(before) != []


def test_an_upgraded_library_has_the_schema_of_a_new_one(old, tmp_path):
    with Library(old) as upgraded, Library(tmp_path / "new", create=True) as new:
        schema = "SELECT sql FROM sqlite_master ORDER BY name"
        assert upgraded.column(schema) == new.column(schema)


def test_old_decisions_can_be_undone_and_redone(old):
    with Library(old) as library:
        before = list_people(library, min_faces=4)
        for decision in (3, 8):
            undo(library, decision)
        assert {who.id: who.faces for who in list_people(library) if who.id in (2, 4, 5)} == {
            2: 7,
            4: 5,
            5: 4,
        }
        for _ in recent(library):
            undo(library)
        assert not any(who.name for who in list_people(library))
        for _ in range(15):
            redo(library)
        assert list_people(library, min_faces=4) == before


def test_an_old_grouping_is_made_again_with_the_same_ids_and_the_settings_chosen(old, facekin):
    change = "json_set(value, '$.basis.settings.wrong_merge_cost', 3.0)"
    query(old / "library.sqlite", f"UPDATE meta SET value = {change} WHERE key = 'grouping'")
    with Library(old) as library:
        before = [(who.id, who.name) for who in list_people(library)]
        assert library.get("grouping")["basis"]["settings"] == {"wrong_merge_cost": 3}
        assert regrouping.regroup(library) == "whole"
        assert {(who.id, who.name) for who in list_people(library, min_faces=2)} == set(before)


def test_explain_never_uses_what_another_method_learnt(album, facekin, monkeypatch):
    monkeypatch.setattr(regrouping, "METHOD_VERSION", regrouping.METHOD_VERSION + 1)
    album.library.set("calibration", "of the old method")
    assert not regrouping.is_current(album.library)
    assert "person 1 (10 faces) and person 2 (8 faces): not merged" in facekin(album, "explain", 1, 2).out
    assert regrouping.is_current(album.library)


@pytest.mark.parametrize("statement", ["journal_mode = WAL", "CREATE VIEW apart", "PRAGMA user_version ="])
def test_a_kill_during_the_upgrade_loses_nothing(old, facekin, statement):
    script = f"""
import os, pathlib, sqlite3
from facekin.pipeline.library import Library
connect = sqlite3.connect
def dying(*arguments, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(lambda sql: {statement!r} in sql and os._exit(9))
    return db
sqlite3.connect = dying
Library(pathlib.Path({str(old)!r}))"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    assert query(old / "library.sqlite", "PRAGMA user_version") == [(1,)]
    check_whole(old, facekin)
    assert [path.name for path in (old / "backups").glob(migrations.SAFETY_COPIES)] == ["format-1.sqlite"]


def test_forget_erases_the_safety_copy(old, facekin):
    assert facekin(old, "forget", "Aunt Zoë", "--yes").status == 0
    assert not any(b"Aunt Zo" in path.read_bytes() for path in old.rglob("*") if path.is_file())


def test_an_old_backup_restores_whole(rebuild, facekin, models):
    new = rebuild([f"{who}{number}" for who, count in CAST.items() for number in range(count)])
    done = facekin(new, "restore", STORED / "backup.json", "--models", models, "--workers", 1)
    # The marked face cannot be measured again, since the simulated photos have no pixels.
    assert ("Erased 6 faces" in done.out, "Not found: 1 face" in done.out) == (True, True)
    names = [new.name(key) for key in ("a0", "a8", "b0", "e0", "d0", "d1", "g2")]
    assert names == ["Aunt Zoë", "Twin", "李明", "李明", "李明", None, "Gil"]
    assert new.person("b7") is None
    assert new.person("a9") != new.person("a0")
    assert [who.faces for who in list_people(new.library, ignored=True)] == [6]
