"""Whatever the user does, in whatever order."""

from collections import Counter
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from facekin.pipeline.backup.file import read_backup, write_backup
from facekin.pipeline.backup.restore import restore
from facekin.pipeline.errors import UserError
from facekin.pipeline.grouping.regroup import regroup
from facekin.pipeline.library.decisions import actions, answers
from facekin.pipeline.library.decisions.history import recent, redo, undo
from facekin.pipeline.library.decisions.imported import import_names
from facekin.pipeline.library.decisions.saving import collect_backup
from facekin.pipeline.library.people import faces_of

KEY = st.sampled_from([f"{who}{number}" for who in "abcde" for number in range(4)])
KINDS = [
    "name",
    "merge",
    "move",
    "out",
    "split",
    "reject",
    "ignore",
    "unignore",
    "no",
    "import",
    "born",
    "cover",
    "grid",
]
ACTION = st.tuples(
    st.sampled_from(KINDS), KEY, KEY, st.lists(KEY, min_size=1, max_size=4), st.sampled_from("XYZ")
)
ACTIONS = st.lists(ACTION, min_size=1, max_size=10)


def quick(examples):
    return settings(
        max_examples=examples,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )


def act(album, kind, first, second, keys, name):
    library, faces = album.library, album.ids(*keys)
    one, other = album.person(first) or 0, album.person(second) or 0
    choices = {
        "name": lambda: actions.name_person(library, one, name),
        "merge": lambda: actions.merge_people(library, [one, other]),
        "move": lambda: actions.move_faces(library, faces, one),
        "out": lambda: actions.move_faces(library, faces, None),
        "split": lambda: actions.split_off(library, faces),
        "reject": lambda: actions.reject_faces(library, faces),
        "ignore": lambda: actions.ignore_people(library, [one]),
        "unignore": lambda: actions.ignore_people(library, [one], False),
        "no": lambda: album.answer(one, other, False),
        "grid": lambda: answers.answer_all(
            library, [answers.Answer(faces_of(library, one), [faces[:1]], [faces[1:]])], keep=[one]
        ),
        "import": lambda: import_names(library, dict.fromkeys(faces, name), "a file"),
        "born": lambda: actions.set_born(library, one, date(2020, 1 + 3 * "XYZ".index(name), 1)),
        "cover": lambda: actions.set_cover(library, one, album.faces[first]),
    }
    with suppress(UserError):
        return choices[kind]()


def check_consistent(album):
    people, faces = album.state()
    assert {row[0]: row[3] for row in people} == Counter(row[1] for row in faces if row[1])
    names = [row[1] for row in people if row[1]]
    assert len(names) == len(set(names))


def decided(album):
    """Each decided face's verdict, name and companions, free of ids."""
    key = {face: key for key, face in album.faces.items()}
    rows = album.library.db.execute(
        """SELECT face, verdict, decided_person, name, ignored, born, cover = face FROM members
        LEFT JOIN people ON id = decided_person WHERE verdict NOT NULL"""
    ).fetchall()
    return {
        key[face]: (
            verdict,
            name,
            (*rest, bool(cover)),
            {key[row[0]] for row in rows if person and row[2] == person},
        )
        for face, verdict, person, name, *rest, cover in rows
    }


@quick(80)
@given(ACTIONS)
def test_each_undo_and_redo_gives_exactly_the_state_of_that_time(copy_album, steps):
    with (album := copy_album()).library:
        states = []
        for action in steps:
            before = album.state()
            if act(album, *action):
                states.append(before)
            check_consistent(album)
        states.append(album.state())
        for state in states[-2::-1]:
            undo(album.library)
            assert album.state() == state
        for state in states[1:]:
            redo(album.library)
            assert album.state() == state


@quick(80)
@given(ACTIONS, st.randoms(use_true_random=False))
def test_undoing_everything_in_any_order_restores_the_start(copy_album, steps, random):
    with (album := copy_album()).library:
        start = album.state()
        for action in steps:
            act(album, *action)
        for _ in range(200):
            if remaining := recent(album.library):
                with suppress(UserError):
                    undo(album.library, random.choice(remaining).id)
                check_consistent(album)
        while recent(album.library):
            undo(album.library)
        assert album.state() == start


@quick(60)
@given(ACTIONS, st.randoms(use_true_random=False))
def test_undoing_some_and_redoing_them_in_any_order_changes_nothing(copy_album, steps, random):
    with (album := copy_album()).library as library:
        for action in steps:
            act(album, *action)
        before, undone = album.state(), []
        for decision in random.sample(made := recent(library), random.randint(0, len(made))):
            with suppress(UserError):
                undone.append(undo(library, decision.id).id)
        # A redo is refused while it would give two people one name, so some have to wait their turn.
        for decision in random.sample(undone, len(undone)) + undone[::-1] + sorted(undone):
            with suppress(UserError):
                redo(library, decision)
            check_consistent(album)
        assert album.state() == before


def add_photos(album, who):
    start = 100 + len(album.faces)
    keys = [f"{each}{start + number}" for number, each in enumerate(who)]
    regroup(album.add(*keys, photos=album.folder / "new").library)


@quick(12)
@given(st.lists(st.one_of(ACTION, st.sampled_from(["ab", "cde", "undo", "redo"])), max_size=10), st.data())
def test_with_scans_and_groupings_between_undoing_everything_leaves_no_effect(copy_album, steps, data):
    with (album := copy_album()).library as library:
        for step in steps:
            if step in ("undo", "redo"):
                with suppress(UserError):
                    {"undo": undo, "redo": redo}[step](library, data.draw(st.integers(1, 4)))
            elif isinstance(step, str):
                add_photos(album, step)
            else:
                act(album, *step)
            check_consistent(album)
        while recent(library):
            undo(library)
        regroup(library)
        people = {(key[0], album.person(key), album.name(key)) for key in album.faces}
        assert (len(people), len({person for _, person, name in people if not name}), decided(album)) == (
            5,
            5,
            {},
        )


@quick(12)
@given(st.lists(st.sampled_from(["abb", "bbc", "rename", "merge", "answer"]), min_size=2, max_size=5))
def test_whatever_came_after_a_merge_each_face_returns_to_its_own_name(copy_album, steps):
    with (album := copy_album()).library as library:
        actions.name_person(library, 1, "Ann")
        actions.name_person(library, 2, "Bo")
        merge = actions.merge_people(library, [1, 2])
        for number, step in enumerate(steps):
            merged = album.person("a0")
            with suppress(UserError):
                if step == "rename":
                    actions.name_person(library, merged, f"Ann {number}")
                elif step == "merge":
                    actions.name_person(library, album.person("c0"), "Ann C")
                    actions.merge_people(library, [album.person("c0"), merged])
                elif step == "answer":
                    album.answer(merged, album.person("d0"), same=False)
                else:
                    add_photos(album, step)
        name = album.name("a0")
        undo(library, merge.id)
        for _ in range(2):
            assert {(key[0], album.name(key)) for key in album.faces if key < "c"} == {
                ("a", name),
                ("b", "Bo"),
            }
            regroup(library)
        redo(library)
        assert {album.name(key) for key in album.faces if key < "c"} == {name}


@pytest.mark.parametrize("extent", ["whole", "incremental"])
@quick(15)
@given(st.lists(st.tuples(ACTIONS, st.sampled_from("abcdez")), min_size=1, max_size=2))
def test_a_grouping_keeps_every_decision(copy_album, monkeypatch, extent, rounds):
    monkeypatch.setattr("facekin.pipeline.grouping.regroup._is_due", lambda *_: extent == "whole")
    with (album := copy_album()).library as library:
        for number, (steps, newcomer) in enumerate(rounds, 90):
            album.add(f"{newcomer}{number}", photos=album.folder / "new")
            for action in steps:
                act(album, *action)
            before = decided(album)
            apart = library.db.execute(
                """SELECT a, b FROM apart JOIN members AS x ON x.face = a JOIN members AS y ON y.face = b
                WHERE x.decided_person IS NOT y.decided_person"""
            ).fetchall()
            assert regroup(library) == extent
            check_consistent(album)
            assert decided(album) == before
            for key, (verdict, name, _, companions) in before.items():
                assert {album.person(other) for other in companions} <= {album.person(key)} - {None}
                assert name is None or album.name(key) == name
                assert verdict != "not_a_face" or album.person(key) is None
            person = dict(library.db.execute("SELECT face, person FROM members"))
            assert all(person[a] is None or person[a] != person[b] for a, b in apart)


def kept_apart(album):
    return album.library.db.execute("SELECT DISTINCT a, b FROM apart ORDER BY a, b").fetchall()


@quick(25)
@given(ACTIONS)
def test_a_backup_gives_another_library_the_same_decisions(copy_album, steps):
    with (old := copy_album()).library, (new := copy_album()).library:
        for action in steps:
            act(old, *action)
        write_backup(collect_backup(old.library), path := old.folder / "backup.json")
        restore(new.library, read_backup(path))
        check_consistent(new)
        assert decided(new) == decided(old)
        assert kept_apart(new) == kept_apart(old)
        assert restore(new.library, read_backup(path)).decision is None
