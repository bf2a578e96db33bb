from datetime import date

import numpy as np
import pytest

from facekin.pipeline.errors import UserError
from facekin.pipeline.grouping.regroup import regroup
from facekin.pipeline.library.decisions import actions
from facekin.pipeline.library.decisions.history import recent, redo, undo
from facekin.pipeline.library.decisions.imported import import_names
from facekin.pipeline.library.grouping.suggestions import open_suggestions
from facekin.pipeline.library.people import find_person, get_person, list_people
from facekin.pipeline.library.queries.summary import counts
from facekin.pipeline.library.scanned.photos import MeasuredFace
from refine.settings import Settings

EAGER = Settings(wrong_merge_cost=0.01)


def sizes(album):
    return {person.id: person.faces for person in list_people(album.library)}


def suggest(album, *pairs):
    album.library.db.execute("DELETE FROM suggestions")
    for gain, pair in enumerate(reversed(pairs)):
        row = (*album.ids(*pair), gain)
        album.library.db.execute("INSERT INTO suggestions VALUES (NULL, ?, ?, 0.5, ?, '[\"why\"]')", row)


def asked(album):
    return [
        tuple(sorted((each.subject.person, each.candidate.person)))
        for each in open_suggestions(album.library)
    ]


def test_the_largest_person_is_number_one(album):
    assert sizes(album) == {1: 10, 2: 8, 3: 6, 4: 5, 5: 4}


def test_new_photos_of_a_named_person_get_the_name(album):
    actions.name_person(album.library, 3, "  Zoe\u0308   Li ")
    regroup(album.add("c90", "c91", "f0", "f1", "f2").library)
    assert [album.name(key) for key in ("c0", "c90", "c91", "f0")] == ["Zoë Li"] * 3 + [None]
    assert find_person(album.library, "ZOË li").id == 3


def test_an_ignored_stranger_does_not_come_back(album):
    actions.ignore_people(album.library, [2])
    regroup(album.add("b90", "b91").library, EAGER)
    assert 2 not in sizes(album)
    assert [(who.id, who.faces) for who in list_people(album.library, ignored=True)] == [(2, 10)]
    actions.ignore_people(album.library, [2], ignored=False)
    assert sizes(album)[2] == 10


def test_two_named_people_are_never_merged_even_if_they_look_the_same(album):
    twin = actions.split_off(album.library, album.ids("a0", "a1", "a2", "a3"), "Twin").person
    actions.name_person(album.library, 1, "First")
    album.library.db.execute("DELETE FROM decided_apart")
    regroup(album.library, EAGER)
    assert (sizes(album)[twin], sizes(album)[1]) == (4, 6)


def test_a_split_without_names_outlives_a_grouping(album):
    half = actions.split_off(album.library, album.ids("a0", "a1", "a2", "a3")).person
    regroup(album.library, EAGER)
    assert (sizes(album)[half], sizes(album)[1]) == (4, 6)


def test_a_merge_outlives_a_grouping_and_keeps_the_first_name(album):
    actions.name_person(album.library, 4, "Dee")
    assert actions.merge_people(album.library, [2, 4, 5]).person == 4
    regroup(album.library, Settings(wrong_merge_cost=99))
    assert sizes(album) == {1: 10, 3: 6, 4: 17}
    assert album.name("b0") == "Dee"


def test_a_face_taken_out_stays_out_but_may_be_put_back(album):
    actions.move_faces(album.library, album.ids("a0"), None)
    assert album.person("a0") is None
    regroup(album.library, EAGER)
    assert album.person("a0") != 1
    actions.move_faces(album.library, album.ids("a0"), 1)
    regroup(album.library)
    assert album.person("a0") == 1


def test_moved_and_rejected_faces_stay_as_decided(album):
    actions.move_faces(album.library, album.ids("a0"), 2)
    actions.reject_faces(album.library, album.ids("a1"))
    regroup(album.library, EAGER)
    assert [album.person(key) for key in ("a0", "a1", "a2")] == [2, None, 1]


def test_a_name_in_use_points_to_its_holder(album):
    actions.name_person(album.library, 1, "Ann")
    with pytest.raises(actions.NameTakenError) as taken:
        actions.name_person(album.library, 2, "ann")
    assert taken.value.person.id == 1
    actions.name_person(album.library, 1, "")
    actions.name_person(album.library, 2, "ann")
    assert (album.name("a0"), album.name("b0")) == (None, "ann")


@pytest.mark.parametrize(
    ("action", "arguments", "message"),
    [
        (actions.name_person, (99, "X"), "no person 99"),
        (actions.name_person, (10**30, "X"), "no person"),
        (actions.name_person, (1, "x" * 201), "at most 200"),
        (actions.name_person, (1, "a\x1b[2J"), "control characters"),
        (actions.name_person, (1, "\udcff"), "not text"),
        (actions.merge_people, ([1, 1],), "two different people"),
        (actions.move_faces, ([1, 999], 2), "no face 999"),
        (actions.split_off, ([],), "no face was chosen"),
        (actions.reject_faces, ([999],), "no face 999"),
        (actions.ignore_people, ([1], False), "not ignored"),
        (undo, (), "nothing to undo"),
        (undo, (7,), "no decision 7"),
    ],
)
def test_a_refused_action_changes_nothing(album, action, arguments, message):
    before = album.state()
    with pytest.raises(UserError, match=message):
        action(album.library, *arguments)
    assert (album.state(), recent(album.library)) == (before, [])


def test_an_answered_question_is_not_asked_again_through_other_faces_or_after_a_merge(album):
    suggest(album, ("a0", "b0"), ("b1", "a1"), ("a2", "c0"), ("d0", "e0"))
    assert asked(album) == [(1, 2), (1, 3), (4, 5)]
    no = album.answer(1, 2, same=False)
    assert asked(album) == [(1, 3), (4, 5)]
    actions.merge_people(album.library, [3, 2])
    album.answer(4, 5, same=True)
    assert asked(album) == []
    undo(album.library, no.id)
    assert asked(album) == [(1, 3)]


def test_nobody_is_asked_about_two_names_or_a_stranger(album):
    suggest(album, ("a0", "b0"), ("a0", "c0"), ("a0", "d0"))
    actions.name_person(album.library, 1, "Ann")
    actions.name_person(album.library, 2, "Bo")
    actions.ignore_people(album.library, [3])
    assert asked(album) == [(1, 4)]


def test_a_marked_face_joins_its_person_until_undone(album):
    before = album.state()
    face = MeasuredFace((0, 0, 20, 20), 0.1, 11.0, np.ones(128, "float32").tobytes(), None, None, b"jpeg")
    marking = actions.mark_face(album.library, 1, face, 5)
    assert sizes(album)[5] == 5
    undo(album.library, marking.id)
    assert album.state()[0] == before[0]
    regroup(album.library)
    assert (sizes(album)[5], len(sizes(album)), counts(album.library).faces) == (4, 5, 33)
    redo(album.library)
    assert sizes(album)[5] == 5
    undo(album.library)
    actions.mark_face(album.library, 1, face, name="New")
    regroup(album.library)
    assert find_person(album.library, "New").faces == 1


def test_undoing_an_old_merge_frees_its_faces_from_later_decisions(album):
    merge = actions.merge_people(album.library, [1, 2])
    actions.name_person(album.library, 1, "Ann")
    actions.move_faces(album.library, album.ids("b0"), 4)
    actions.merge_people(album.library, [3, 1])
    regroup(album.library)
    undo(album.library, merge.id)
    assert sizes(album) == {1: 16, 2: 7, 4: 6, 5: 4}
    regroup(album.library)
    assert (album.name("a0"), album.name("b1"), album.person("b1")) == ("Ann", None, 2)


def test_undoing_an_old_move_returns_the_face_to_where_its_person_has_gone(album):
    move = actions.move_faces(album.library, album.ids("a0"), 2)
    actions.merge_people(album.library, [3, 1])
    undo(album.library, move.id)
    assert sizes(album) == {2: 8, 3: 16, 4: 5, 5: 4}


def test_a_name_still_covers_every_face_when_an_earlier_answer_is_undone(album):
    no = album.answer(1, 2, same=False)
    actions.name_person(album.library, 1, "Ann")
    undo(album.library, no.id)
    assert album.library.column("SELECT decided_person FROM members WHERE decision") == [1] * 10


def test_undo_never_makes_two_people_of_one_name(album):
    actions.name_person(album.library, 1, "Ann")
    renaming = actions.name_person(album.library, 1, "Anna")
    actions.name_person(album.library, 2, "Ann")
    with pytest.raises(UserError, match="two people the name Ann"):
        undo(album.library, renaming.id)
    assert album.name("a0") == "Anna"


def test_imported_names_spread_to_their_clusters_but_yield_to_the_user(album):
    actions.name_person(album.library, 1, "Ann")
    names = {"a0": "Wrong", "b0": "Bo", "b1": "bo", "c0": "Cy", "d0": "\x00"}
    first = import_names(album.library, {album.faces[key]: name for key, name in names.items()}, "a file")
    regroup(album.library)
    assert [album.name(key) for key in ("a0", "b7", "c5", "d0")] == ["Ann", "Bo", "Cy", None]
    assert get_person(album.library, 2).name == "Bo"
    assert import_names(album.library, {album.faces["b0"]: "BO"}, "a file") is None
    undo(album.library, first)
    assert album.name("b0") is None


def test_a_name_made_of_digits_is_told_from_an_id(album):
    actions.name_person(album.library, 1, "2")
    actions.name_person(album.library, 3, "1999")
    assert [find_person(album.library, text).id for text in ("#2", "1999", "4")] == [2, 3, 4]
    with pytest.raises(UserError, match="both an id and a name"):
        find_person(album.library, "2")


def test_a_merge_is_shown_and_keeps_what_only_one_of_the_two_had(album):
    actions.ignore_people(album.library, [1])
    actions.set_born(album.library, 2, date(1990, 1, 1))
    actions.set_cover(album.library, 2, album.faces["b5"])
    merge = actions.merge_people(album.library, [1, 2])
    who = get_person(album.library, 1)
    assert (who.ignored, who.born, who.best_face) == (False, "1990-01-01", album.faces["b5"])
    undo(album.library, merge.id)
    who = get_person(album.library, 1)
    assert (who.ignored, who.born, who.cover) == (True, None, None)


def test_faces_that_followed_a_split_go_back_with_it(album):
    actions.merge_people(album.library, [1, 2])
    split = actions.split_off(album.library, album.ids(*(f"b{number}" for number in range(8))), "Bo")
    regroup(album.add("b90", "b91").library)
    actions.name_person(album.library, split.person, "Bob")
    undo(album.library, split.id)
    assert (sizes(album)[1], album.name("b90")) == (20, None)
