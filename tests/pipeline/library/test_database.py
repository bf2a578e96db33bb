import os
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from facekin.pipeline.errors import UserError
from facekin.pipeline.grouping.regroup import regroup
from facekin.pipeline.library import BusyError, Library, database, migrations
from facekin.pipeline.library.decisions import actions


@pytest.mark.skipif(os.name != "posix", reason="modes are a POSIX matter")
def test_only_the_user_can_read_a_library(tmp_path):
    (folder := tmp_path / "made-by-hand").mkdir(mode=0o755)
    with Library(folder, create=True) as library:
        library.set("key", 1)
        assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}


def test_a_folder_with_other_files_is_not_taken_over(tmp_path):
    (tmp_path / "holiday.jpg").touch()
    with pytest.raises(UserError, match="holds other files"):
        Library(tmp_path, create=True)
    assert [path.name for path in tmp_path.iterdir()] == ["holiday.jpg"]


def test_reading_commands_make_no_library(tmp_path, facekin):
    done = facekin(tmp_path / "typo", "people")
    assert (done.status, "no library" in done.err, (tmp_path / "typo").exists()) == (1, True, False)


@pytest.mark.parametrize("command", [["status"], ["name", "1", "X"], ["prune"], ["run", "."]])
def test_a_newer_library_is_refused_untouched(album, facekin, command):
    album.library.db.execute(f"PRAGMA user_version = {migrations.FORMAT + 1}")
    album.library.close()
    before = {path: path.read_bytes() for path in album.library.folder.iterdir()}
    done = facekin(album, *command)
    assert (done.status, "newer facekin" in done.err) == (1, True)
    assert {path: path.read_bytes() for path in album.library.folder.iterdir()} == before


def test_another_programs_file_is_refused(tmp_path):
    (tmp_path / "library.sqlite").write_text("not a database, and long enough to have a header" * 9)
    with pytest.raises(UserError, match="not a facekin library"):
        Library(tmp_path, create=True)


def test_a_full_disk_loses_nothing(album):
    actions.name_person(album.library, 1, "Ann")
    before = album.state()
    album.library.db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(UserError, match="disk is full"):
        album.add(*(f"f{number}" for number in range(40)))
    assert (album.state(), album.library.value("PRAGMA integrity_check")) == (before, "ok")
    album.library.db.execute("PRAGMA max_page_count = 100000")
    regroup(album.add("a90").library)
    assert album.name("a90") == "Ann"


def test_commands_that_start_together_share_one_new_library(tmp_path):
    def start(number):
        with Library(tmp_path / "new", create=True) as library:
            library.set(f"key{number}", number)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(start, range(6)))
    with Library(tmp_path / "new") as library:
        assert library.value("SELECT count(*) FROM meta") == 6


def test_a_second_grouping_is_told_to_wait_and_decisions_go_on(album, facekin):
    with Library(album.library.folder) as other, other.lock("group"):
        assert album.library.is_running("group")
        assert facekin(album, "name", 1, "Ann").status == 0
        with pytest.raises(BusyError, match="Wait for it"):
            regroup(album.library)
        assert "Wait for it" in facekin(album, "forget", "Ann", "--yes").err
    assert regroup(album.library) == "whole"


def test_a_writer_that_never_lets_go_is_reported(album, facekin, monkeypatch):
    monkeypatch.setattr(database, "WRITER_WAIT", 0.05)
    with album.library.writing():
        assert facekin(album, "people").status == 0
        assert "another facekin command is writing" in facekin(album, "name", 1, "Ann").err


def test_a_process_killed_in_a_transaction_leaves_no_lock_and_no_change(album):
    script = f"""
import os, pathlib
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import actions
library = Library(pathlib.Path({str(album.library.folder)!r}))
actions.name_person(library, 1, "Kept")
with library.lock("group"), library.writing():
    actions.name_person(library, 2, "Lost")
    os._exit(9)"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    assert regroup(album.library) == "whole"
    assert (album.name("a0"), album.name("b0")) == ("Kept", None)


def test_a_mistake_in_a_query_is_not_blamed_on_the_disk(album):
    with pytest.raises(sqlite3.OperationalError), album.library.writing() as db:
        db.execute("SELECT nothing_of_the_kind")
