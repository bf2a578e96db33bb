"""Stale measurements are made again and never mixed with new ones; figures are described once."""

from datetime import date

import numpy as np
import pytest

from facekin.features.models.files import DINOV2, SFACE, YUNET
from facekin.features.records import VERSIONS
from facekin.pipeline.library import Library
from facekin.pipeline.library.changes import changes
from facekin.pipeline.library.decisions import actions
from facekin.pipeline.library.grouping.snapshot import take_snapshot
from facekin.pipeline.library.scanned.measurements import read_measurements
from facekin.pipeline.library.scanned.packed import pack, unpack
from facekin.pipeline.scan import describing


def snapshot(album):
    with Library(album.library) as library:
        return take_snapshot(library)


def known_rows(column):
    return 0 if column is None else int(np.isfinite(column).all(axis=1).sum())


@pytest.fixture
def dinov2(models):
    if not (models / DINOV2.name).exists():
        pytest.skip("needs DINOv2 in the models folder")


def test_a_new_version_is_measured_again_and_kept_apart_from_the_old(album, monkeypatch):
    for name in ("a.jpg", "../drive/b.jpg", "../drive/c.jpg"):
        album.add(name)
    album.run("scan", album.photos, drive := album.folder / "drive")
    album.give_name("Ann", *album.faces("a.jpg"))
    ids, length = album.sql("SELECT id FROM faces"), snapshot(album).faces.clothing.shape[1]
    monkeypatch.setitem(VERSIONS, "clothing", 99)
    monkeypatch.setattr("facekin.features.measure.clothing", lambda *_: np.ones(7) / 7)
    drive.rename(album.folder / "away")
    assert "Measuring 1 photo again" in album.run("run").err
    clothing = snapshot(album).faces.clothing
    assert (clothing.shape, known_rows(clothing)) == ((3, length), 2)
    assert "3 faces in 3 photos" in album.run("group").out

    (album.folder / "away").rename(drive)
    album.scan()
    clothing = snapshot(album).faces.clothing
    assert (sorted(album.measured), clothing.shape, known_rows(clothing)) == (["b.jpg", "c.jpg"], (3, 7), 3)
    assert (album.sql("SELECT id FROM faces"), album.names()["a.jpg"]) == (ids, ["Ann"])
    album.scan()
    assert album.measured == []


def test_the_packed_copy_holds_every_column_and_yields_to_a_new_version(album, monkeypatch):
    album.add("a.jpg", taken_at="2020:05:06 07:08:09")
    album.scan()
    with Library(album.library) as library:
        pack(library, rows := read_measurements(library.db), changes(library))
        np.testing.assert_equal(unpack(library), rows)
        library.db.execute("UPDATE photos SET measured_by = json_set(measured_by, '$.clothing', 99)")
        assert unpack(library) is None


def test_each_figure_is_described_once_and_a_stopped_run_resumes(album, models, dinov2, monkeypatch):
    album.add("a.jpg", faces=2)
    album.add("b.jpg")
    album.scan()
    monkeypatch.setattr(describing, "BATCH", 2)
    calls = []

    def stop_at_second(self, faces, ask, real=describing._Describe.__call__):
        calls.append(len(faces))
        if len(calls) == 2:
            raise KeyboardInterrupt
        return real(self, faces, ask)

    monkeypatch.setattr(describing._Describe, "__call__", stop_at_second)
    album.run("group", status=130)
    assert known_rows(snapshot(album).faces.appearance) == 2
    assert "faces/s" in album.run("group").err
    album.run("run")
    assert (calls, known_rows(snapshot(album).faces.appearance)) == ([2, 1, 1], 3)

    monkeypatch.setattr(describing, "APPEARANCE_VERSION", 99)
    with Library(album.library) as library:
        assert describing.describe(library, models) == 3
    assert album.sql("SELECT version FROM appearances") == [(99,)] * 3


def test_forgetting_erases_the_figure_and_its_vector(album, dinov2):
    album.add("a.jpg")
    album.run("run", album.photos)
    ((figure, vector),) = album.sql("SELECT jpeg, vector FROM figures JOIN appearances USING (face)")

    def stored():
        return b"".join(path.read_bytes() for path in album.library.rglob("*") if path.is_file())

    assert figure[700:740] in stored()
    album.run("forget", "1", "--yes")
    assert figure[700:740] not in stored()
    assert vector[:40] not in stored()


def test_a_models_folder_without_dinov2_groups_on_colours_and_says_so(album, models):
    (two := album.folder / "two").mkdir()
    for model in (YUNET, SFACE):
        (two / model.name).write_bytes((models / model.name).read_bytes())
    album.add("a.jpg")
    result = album.run("run", album.photos, "--models", two)
    assert (result.err.count(DINOV2.name), "1 face in 1 photo" in result.out) == (1, True)
    assert snapshot(album).faces.appearance is None


def test_a_birth_date_reaches_the_grouping_with_that_person_s_faces(album):
    album.add("a.jpg", faces=2)
    album.scan()
    ann, other = album.faces("a.jpg")
    with Library(album.library) as library:
        actions.set_born(library, album.give_name("Ann", ann), date(1969, 12, 31))
    found = snapshot(album)
    np.testing.assert_equal(found.known.born[found.rows_of([ann, other])], [-86400, np.nan])
