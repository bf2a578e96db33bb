import subprocess
import sys

import numpy as np
import pytest

from facekin.pipeline.grouping import refining
from facekin.pipeline.grouping.regroup import is_current, last_settings, regroup
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import actions
from facekin.pipeline.library.decisions.edited_photos import copy_decisions
from facekin.pipeline.library.decisions.history import undo
from facekin.pipeline.library.grouping.identities import identify
from facekin.pipeline.library.grouping.snapshot import take_snapshot
from facekin.pipeline.library.people import list_people
from facekin.pipeline.library.scanned.measurements import read_measurements
from facekin.pipeline.library.scanned.packed import unpack
from refine.settings import Settings


def people(album):
    return {key: album.person(key) for key in album.faces}


@pytest.mark.parametrize(
    ("clusters", "previous", "tied", "expected"),
    [
        ([0, 1, 1, -1], [-1, -1, -1, -1], [-1] * 4, [11, 10, 10, -1]),
        ([0, 0, 0, 1], [7, 7, 3, 7], [-1] * 4, [7, 7, 7, 10]),
        ([0, 0, 0, 1], [7, 7, 7, 7], [-1, -1, -1, 7], [10, 10, 10, 7]),
        ([0, 0, 0, 1], [7, 7, 3, 3], [7, 7, 3, -1], [7, 7, 7, 10]),
    ],
)
def test_a_cluster_takes_the_id_it_is_tied_to_else_the_one_it_shares_most_with(
    clusters, previous, tied, expected
):
    found = identify(
        np.array(clusters), np.array(previous), np.full(4, -1), np.array(tied), np.array([], int), 10
    )
    assert found.tolist() == expected


def test_the_order_of_scanning_does_not_matter(album, rebuild):
    regroup((other := rebuild()).library)
    assert people(other) == people(album)


def test_ids_stay_when_a_newcomer_is_the_largest(album):
    before = people(album)
    regroup(album.add(*(f"f{number}" for number in range(14))).library)
    assert people(album) == before | {f"f{number}": 6 for number in range(14)}


def test_only_a_change_makes_work(album):
    library, cautious = album.library, Settings(wrong_merge_cost=9, without=("age",))
    assert regroup(library) == "none"
    assert regroup(library, full=True) == "whole"
    assert regroup(library, cautious) == "whole"
    assert (last_settings(library), regroup(library)) == (cautious, "none")
    actions.name_person(library, 1, "Ann")
    assert not is_current(library)


def test_with_nothing_to_do_no_numerical_library_is_loaded(album):
    script = f"""
import sys
from facekin.pipeline.cli import main
try:
    main(["run", {str(album.photos)!r}, "--library", {str(album.library.folder)!r}])
finally:
    print(sorted({{"numpy", "pandas", "onnxruntime", "PIL"}} & set(sys.modules)))"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "33 unchanged" in done.stdout
    assert done.stdout.endswith("[]\n")


def test_a_large_library_is_extended_until_enough_has_changed(album, monkeypatch):
    monkeypatch.setattr("facekin.pipeline.grouping.regroup.ALWAYS_WHOLE_BELOW", 0)
    library, before = album.library, people(album)
    actions.name_person(library, 2, "Bo")
    assert regroup(album.add("b90", "z0").library) == "incremental"
    assert people(album) == before | {"b90": 2, "z0": 6}
    assert regroup(album.add("a90").library) == "incremental"
    assert (album.person("z0"), album.person("a90")) == (6, 1)
    assert regroup(album.add("a91").library) == "whole"
    undo(library)
    assert regroup(library) == "whole"


def test_decisions_made_while_it_runs_win(album, monkeypatch):
    merge = actions.merge_people(album.library, [4, 5])
    album.add("c90", "a90")
    refine = refining.refine_snapshot

    def refine_while_the_user_decides(*arguments):
        with Library(album.library.folder) as page:
            actions.split_off(page, album.ids("a0", "a1"), "Twin")
            actions.reject_faces(page, album.ids("b0"))
            undo(page, merge.id)
        return refine(*arguments)

    monkeypatch.setattr(refining, "refine_snapshot", refine_while_the_user_decides)
    regroup(album.library)
    monkeypatch.undo()
    expected = {"a2": 1, "b0": None, "b1": 2, "c90": 3, "d0": 4, "e0": 5}
    assert not is_current(album.library)
    for _ in range(2):
        assert people(album).items() >= expected.items()
        assert album.name("a0") == "Twin"
        regroup(album.library)
    assert album.library.value("SELECT count(*) FROM members WHERE NOT placed") == 0


def test_an_edited_photo_keeps_its_decisions_and_counts_once(album):
    library = album.library
    actions.move_faces(library, album.ids("a0"), 2)
    old, new = album.add("a90").ids("a0", "a90")
    library.db.execute("DELETE FROM locations WHERE photo = (SELECT photo FROM faces WHERE id = ?)", (old,))
    copy_decisions(library, {old: new})
    regroup(library)
    assert (album.person("a0"), album.person("a90")) == (None, 2)
    assert [person.faces for person in list_people(library)] == [9, 9, 6, 5, 4]


def test_a_name_lives_on_in_later_photos_when_the_first_ones_are_gone(album):
    actions.name_person(album.library, 5, "Eve")
    regroup(album.add("e90", "e91").library)
    album.library.db.execute("DELETE FROM faces WHERE id IN (?, ?, ?, ?)", album.ids("e0", "e1", "e2", "e3"))
    regroup(album.add("e92").library)
    assert album.name("e92") == "Eve"


def test_photos_of_another_model_are_left_out_and_keep_their_people(album):
    library = album.library
    library.db.execute("UPDATE photos SET face_model = 'old' WHERE id = 1")
    library.db.execute("UPDATE vectors SET embedding = zeroblob(2048) WHERE face = 1")
    regroup(library)
    assert len(take_snapshot(library).ids) == 32
    assert album.person("a0") == 1


def test_the_day_a_print_was_scanned_is_no_evidence(album):
    album.library.db.execute("UPDATE photos SET time_source = 'scanner' WHERE id <= 10")
    assert np.isnan(take_snapshot(album.library).faces.taken_at).sum() == 10
    regroup(album.library)
    assert list_people(album.library)[0].first_seen is None


@pytest.mark.parametrize(
    ("change", "trusted"),
    [
        ("UPDATE locations SET missing = 1", True),
        ("UPDATE photos SET taken_at = NULL WHERE id = 3", False),
        (
            "UPDATE vectors SET embedding = (SELECT embedding FROM vectors WHERE face = 20) WHERE face = 3",
            False,
        ),
        ("UPDATE locations SET path = CAST('/elsewhere/a.jpg' AS BLOB) WHERE photo = 3", False),
        ("DELETE FROM locations WHERE photo = 3", False),
        ("DELETE FROM faces WHERE id = 3", False),
        ("UPDATE meta SET value = '[]' WHERE key = 'packed'", False),
    ],
)
def test_the_packed_copy_is_used_only_while_it_equals_the_rows(album, monkeypatch, change, trusted):
    monkeypatch.setattr("facekin.pipeline.grouping.regroup.ALWAYS_WHOLE_BELOW", 0)
    regroup(album.library, full=True)
    album.add("a90", "z0").library.db.execute(change)
    packed, rows = unpack(album.library), read_measurements(album.library.db)
    assert (packed is not None) == trusted
    if packed:
        assert len(set(packed.pop("photo"))) == len(set(rows.pop("photo")))
        for name, column in rows.items():
            np.testing.assert_array_equal(packed[name][packed["id"].argsort()], column[rows["id"].argsort()])
        album.library.packed_file.write_bytes(album.library.packed_file.read_bytes()[:-9])
        assert unpack(album.library) is None
