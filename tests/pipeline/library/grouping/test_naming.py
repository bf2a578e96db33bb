"""Names without boxes, portraits and namesakes, applied to a grouped library."""

import pytest

from facekin.pipeline.grouping.naming import apply_names
from facekin.pipeline.grouping.regroup import regroup
from facekin.pipeline.library.decisions import actions, name_questions
from facekin.pipeline.library.decisions.history import recent, undo
from facekin.pipeline.library.decisions.imported import import_names, photos_of
from facekin.pipeline.library.scanned import photo_tags


def tag(album, name, *keys):
    for photo in photos_of(album.library, album.ids(*keys)):
        photo_tags.set_photo_tags(album.library, photo, [name], embedded=False)


def apply(album):
    regroup(album.library)
    return " ".join(apply_names(album.library, lambda: regroup(album.library)))


def portrait(album, name, key):
    embedding = album.library.value("SELECT embedding FROM vectors WHERE face = ?", album.faces[key])
    row = photo_tags.Portrait(name, name, album.library.get("face_model"), embedding, 0.45)
    photo_tags.put_portraits(album.library, [row])


def test_one_decision_that_stays_undone(album):
    tag(album, "Ann", "a0", "a1")
    tag(album, "Bo", "b0")
    assert "Ann (2), Bo (1)" in apply(album)
    assert ([album.name(key) for key in ("a9", "b7", "c0")], len(recent(album.library))) == (
        ["Ann", "Bo", None],
        1,
    )
    undo(album.library)
    tag(album, "Ann", "a2")
    apply(album)
    assert (album.name("a2"), album.name("b0")) == (None, None)


def test_the_users_own_names_and_ignoring_stand(album):
    actions.name_person(album.library, album.person("a0"), "Mum")
    actions.ignore_people(album.library, [album.person("b0")])
    tag(album, "Ann", "a0", "a1")
    tag(album, "Bo", "b0", "b1")
    assert "not clear yet: Ann, Bo" in apply(album)
    assert (album.name("a0"), album.name("b0")) == ("Mum", None)
    assert apply(album) == ""


def test_a_tag_follows_a_renamed_person(album):
    tag(album, "Ann", "a0", "a1")
    apply(album)
    actions.name_person(album.library, album.person("a0"), "Anna")
    tag(album, "Ann", "c0")
    apply(album)
    assert (album.name("a0"), album.name("c0")) == ("Anna", None)


@pytest.mark.parametrize("boxes", [True, False])
@pytest.mark.parametrize("same", [True, False])
def test_two_unlike_people_with_one_name_become_a_question(album, boxes, same):
    if boxes:
        import_names(album.library, dict.fromkeys(album.ids("a0", "b0"), "Sam"), "a file")
    else:
        tag(album, "Sam", "a0", "a1", "a2", "b0", "b1")
    assert ("Two unlike people are tagged Sam" in apply(album)) == boxes
    assert (album.name("a5"), album.name("b0"), album.name("b5")) == ("Sam", None, None)
    ((name, (face,)),) = name_questions.open_questions(album.library)
    name_questions.answer(album.library, name, face if same else None)
    apply(album)
    assert (album.name("b5"), name_questions.open_questions(album.library)) == ("Sam" if same else None, [])


def test_a_portrait_waits_for_its_person_and_yields_to_the_user(album, rebuild):
    actions.name_person(album.library, album.person("a0"), "Mum")
    portrait(album, "Ann", "a0")
    assert "shows Mum, who keeps that name" in apply(album)
    later = rebuild(["a0", "a1", "a2", "a3"])
    embedding = album.library.value("SELECT embedding FROM vectors WHERE face = ?", album.faces["b7"])
    row = photo_tags.Portrait("b.jpg", "Bo", later.library.get("face_model"), embedding, 0.45)
    photo_tags.put_portraits(later.library, [row])
    assert "No clear match yet" in apply(later)
    assert "Named from portraits: Bo" in apply(later.add("b0", "b1", "b2"))
    assert (later.name("b1"), later.name("a0"), photo_tags.waiting_portraits(later.library)) == (
        "Bo",
        None,
        [],
    )


def test_a_forgotten_name_leaves_every_table(album, facekin):
    tag(album, "Zelda Secret", "a0", "a1", "a2", "c0")
    apply(album)
    assert not facekin(album, "forget", "Zelda Secret", "--yes").status
    assert b"Secret" not in (album.library.folder / "library.sqlite").read_bytes()
    assert photo_tags.is_forgotten_name(album.library, "ZELDA secret")
