"""A path means the same to every command, whether or not it leads through a link."""

import shutil

import pytest


@pytest.fixture
def linked(album):
    album.add("a.jpg")
    album.add("../nas/private/b.jpg")
    album.add("../nas/open/c.jpg")
    (album.photos / "nas").symlink_to(album.folder / "nas")
    (album.photos / "best.jpg").symlink_to(album.folder / "nas/private/b.jpg")
    album.scan()
    return album


@pytest.mark.parametrize("spelling", ["photos/nas/private", "nas/private"])
def test_a_folder_behind_a_link_is_forgotten_and_stays_out(linked, spelling):
    assert "Erased 1 face in 1 photo" in linked.run("forget", linked.folder / spelling, "--yes").out
    linked.add("../nas/private/later.jpg")
    linked.scan()
    assert set(linked.statuses()) == {"a.jpg", "nas/open/c.jpg"}


def test_a_folder_behind_a_link_is_pruned(linked):
    shutil.rmtree(linked.folder / "nas/open")
    assert "Dropped 1 missing file" in linked.run("prune", linked.photos / "nas/open").out


def test_a_folder_behind_a_link_is_excluded_by_its_path(album):
    album.add("../nas/private/b.jpg")
    album.add("../nas/c.jpg")
    (album.photos / "nas").symlink_to(album.folder / "nas")
    album.scan("--exclude", album.folder / "nas/private")
    assert set(album.statuses()) == {"nas/c.jpg"}


def test_a_photo_behind_a_link_is_explained(linked):
    linked.run("group")
    assert "Chance" in linked.run("explain", linked.photos / "nas/open/c.jpg", linked.photos / "best.jpg").out
