"""A library remembers its folders and settings, and a plain `facekin run` updates it."""

import pytest

from facekin.pipeline.grouping.regroup import last_settings
from facekin.pipeline.library import Library
from facekin.pipeline.scan.keeping_up import update
from refine.settings import Settings


@pytest.fixture
def drive(album):
    """A second scanned folder."""
    album.add("a.jpg", faces=0)
    album.add("../drive/b.jpg", faces=0)
    album.run("scan", album.photos, album.folder / "drive")
    return album.folder / "drive"


def files(album):
    return {path.rpartition("/")[2]: status for path, status in album.statuses().items()}


def test_a_plain_run_updates_every_folder_and_says_who_appeared(album, drive):
    for number in range(3):
        album.add(f"{number}.jpg")
    assert "In the new photos: 1 new person." in album.run("run").out
    album.run("name", "1", "Ann")
    album.add("new.jpg")
    album.add("../drive/newer.jpg")
    assert "In the new photos: Ann (2)." in album.run("run").out
    assert "In the new photos" not in album.run("run").out


@pytest.mark.parametrize("mount_point_stays", [False, True])
def test_an_unplugged_folder_is_passed_over(album, drive, mount_point_stays):
    drive.rename(album.folder / "away")
    if mount_point_stays:
        drive.mkdir()
    album.add("c.jpg", faces=0)
    assert f"Passed over {drive}" in album.run("run").out
    assert files(album) == {"a.jpg": "ok", "b.jpg": "ok", "c.jpg": "ok"}
    assert f"{drive}  (not there" in album.run("folders").out


def test_a_known_folder_joins_the_list_even_while_unplugged(album, drive):
    album.run("folders", "--remove", drive)
    drive.rename(album.folder / "away")
    album.run("scan", drive)
    assert str(drive) in album.run("folders").out


def test_a_folder_that_has_moved_is_not_missed(album, drive):
    album.run("scan", drive.rename(album.folder / "moved"))
    assert "Passed over" not in album.run("scan").out


def test_a_folder_taken_off_the_list_keeps_its_photos_and_gets_no_more(album, drive):
    album.run("folders", "--remove", drive)
    album.add("../drive/c.jpg", faces=0)
    album.run("run")
    assert (set(files(album)), album.run("folders").out) == ({"a.jpg", "b.jpg"}, f"{album.photos}\n")
    assert "not on the list" in album.run("folders", "--remove", drive, status=1).err
    assert "--exclude" in album.run("folders", "--remove", album.photos / "part", status=1).err


@pytest.mark.parametrize(("cwd", "typed"), [(".", "drive"), ("photos", "../drive"), ("drive", ".")])
def test_an_exclusion_holds_from_any_working_directory(album, drive, monkeypatch, cwd, typed):
    monkeypatch.chdir(album.folder / cwd)
    album.run("scan", "--exclude", typed)
    monkeypatch.chdir(album.library)
    album.add("../drive/c.jpg", faces=0)
    album.run("scan")
    assert "c.jpg" not in files(album)
    album.run("scan", "--include", drive)
    assert "c.jpg" in files(album)


def test_a_listed_folder_within_an_excluded_one_is_left_out(album, drive):
    album.run("scan", album.add("private/2020/c.jpg", faces=0).parent)
    album.add("private/2020/d.jpg", faces=0)
    album.run("scan", "--exclude", "PRIVATE")
    assert "d.jpg" not in files(album)


def test_a_forgotten_folder_leaves_the_list(album, drive):
    album.run("forget", drive, "--yes")
    assert (album.run("scan").err, set(files(album))) == ("", {"a.jpg"})


def test_the_settings_and_the_models_folder_hold_until_others_are_given(album, monkeypatch):
    album.add("a.jpg")
    album.run("run", album.photos, "--config", "cautious")
    monkeypatch.delenv("FACEKIN_MODELS")
    monkeypatch.setattr("facekin.features.models.files._download", lambda *_: pytest.fail("a download"))
    album.add("b.jpg")
    album.run("run")
    with Library(album.library) as library:
        assert last_settings(library) != Settings()
        album.run("group", "--config", "default")
        assert last_settings(library) == Settings()


def test_a_quiet_run_prints_only_warnings_and_gives_way_to_a_running_scan(album, drive):
    album.add("c.jpg")
    with Library(album.library) as library, library.lock("scan"):
        assert album.run("run", "--quiet") == (0, "", "")
    assert "c.jpg" not in files(album)
    assert album.run("run", "--quiet") == (0, "", "")
    (album.photos / "c.jpg.xmp").write_text("<broken")
    result = album.run("run", "--quiet")
    assert (result.out, "c.jpg.xmp" in result.err) == ("", True)


def test_the_page_s_update_keeps_to_the_exclusions_and_prints_nothing(album, drive, capfd):
    album.run("scan", "--exclude", "*.png")
    album.add("c.jpg")
    album.add("d.png")
    with Library(album.library) as library:
        assert update(library).measured == 1
    assert capfd.readouterr() == ("", "")


def test_a_plain_run_needs_a_library_with_a_folder(album):
    assert "no library" in album.run("run", status=1).err
    assert not album.library.exists()
    album.run("scan", album.add("a.jpg", faces=0))
    assert "Name them once" in album.run("run", status=1).err
