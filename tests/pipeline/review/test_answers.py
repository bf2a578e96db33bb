"""What an answer binds, whatever happened while its question was open. conftest.py describes the album."""

import tempfile
from itertools import chain
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import actions, history
from facekin.pipeline.library.decisions.answers import Answer, SeveralNamesError, answer, answer_all
from facekin.pipeline.library.people import faces_of, find_person, recount
from facekin.pipeline.library.queries.browse import person_of
from facekin.pipeline.review.guide import next_screen
from facekin.pipeline.review.messages import for_the_page
from tests.pipeline.review.driving import sizes


def regrouped(library, faces, person):
    """Moves faces as a background grouping would, with no decision."""
    library.db.executemany(
        "UPDATE members SET person = ?1, cluster = ?1 WHERE face = ?2 AND verdict IS NULL",
        [(person, face) for face in faces],
    )
    recount(library, range(1, 7))


def test_yes_takes_only_the_faces_shown_from_a_person_that_swallowed_them(own_library):
    shown = faces_of(own_library, 5)
    regrouped(own_library, shown, 1)
    answer(own_library, faces_of(own_library, 3), [shown], [])
    assert sizes(own_library) == {1: 12, 2: 8, 3: 6, 4: 3, 6: 1}


def test_a_subject_that_was_swallowed_does_not_bring_the_other_along(own_library):
    subject, shown = faces_of(own_library, 4), faces_of(own_library, 5)
    actions.name_person(own_library, 1, "Ana")
    regrouped(own_library, subject, 1)
    made = answer(own_library, subject, [shown], [])
    assert faces_of(own_library, made.person) == sorted(subject + shown)
    assert find_person(own_library, "Ana").faces == 12


def test_after_no_the_name_stays_with_the_faces_that_were_given_it(own_library):
    subject, other = faces_of(own_library, 3), faces_of(own_library, 5)
    actions.name_person(own_library, 5, "Ana")
    regrouped(own_library, subject, 5)
    answer(own_library, subject, [], [other])
    assert faces_of(own_library, find_person(own_library, "Ana").id) == other


def test_no_name_is_dropped_without_a_choice(own_library):
    actions.name_person(own_library, 3, "Ana")
    actions.name_person(own_library, 4, "Ben")
    with pytest.raises(SeveralNamesError):
        answer(own_library, faces_of(own_library, 3), [faces_of(own_library, 4)], [])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    moves=st.lists(st.tuples(st.integers(1, 6), st.integers(1, 6), st.integers(1, 12)), max_size=4),
    named=st.integers(1, 6),
    people=st.permutations(range(1, 7)),
    roles=st.lists(st.sampled_from(["subject", "same", "different"]), min_size=1, max_size=5),
)
def test_any_answer_holds_after_any_regrouping_and_can_be_undone(album, moves, named, people, roles):
    with tempfile.TemporaryDirectory() as folder, Library(Path(folder), create=True) as library:
        album.copy_to(library)
        actions.name_person(library, named, "Ana")
        subject, *groups = (faces_of(library, person) for person in people)
        for source, target, count in moves:
            regrouped(library, faces_of(library, source)[:count], target)
        before = sizes(library)
        said = [Answer(subject, [], [])]
        for group, role in zip(groups, roles, strict=False):
            if role == "subject":
                said.append(Answer(group, [], []))
            else:
                getattr(said[-1], role).append(group)
        answer_all(library, said)
        for subject, same, different in said:
            (person,) = {person_of(library, face) for face in chain(subject, *same)}
            assert person not in {None, *(person_of(library, face) for face in chain(*different))}
        assert find_person(library, "Ana")
        history.undo(library)
        assert sizes(library) == before


def test_a_face_too_small_to_judge_is_not_asked_about(own_library):
    own_library.db.execute("UPDATE suggestions SET confidence = 0.2")
    own_library.db.execute("UPDATE faces SET w = 12 WHERE photo = 6")
    asked = [tile.face for tiles in next_screen(own_library)[0].tiles.values() for tile in tiles]
    photos = own_library.column("SELECT id FROM faces WHERE photo = 6")
    assert len(asked) == 4
    assert not set(asked) & set(photos)


def test_two_unlike_halves_are_asked_about_once(own_library):
    own_library.db.execute("DELETE FROM suggestions")
    halves = [faces_of(own_library, 1), faces_of(own_library, 3) + faces_of(own_library, 4)]
    regrouped(own_library, halves[1], 1)
    screen, _ = next_screen(own_library, {("grid", frozenset({2}))})
    assert [sorted(half) for half in screen.halves] == [sorted(half) for half in halves]
    answer(own_library, screen.halves[0], [screen.halves[1]], [])
    assert next_screen(own_library, {("grid", frozenset({2})), ("grid", frozenset({1}))})[0] is None


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("there is no person 3 (any more); `facekin people` lists them", "There is no person 3 (any more)."),
        ("it is damaged. Use `facekin restore` with your backup", "It is damaged."),
        ("Ana is already the name of person 2", "Ana is already the name of person 2."),
    ],
)
def test_messages_cite_no_command(message, shown):
    assert for_the_page(message) == shown
