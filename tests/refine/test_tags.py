"""Who is who from names without boxes and from portraits, on albums small enough to check by eye."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from refine.faces import Faces
from refine.namesakes import find_namesakes
from refine.portraits import match_portraits
from refine.tags import infer_names

LOOKS = np.random.default_rng(0).normal(size=(26, 128))


def embed(people):
    noise = np.random.default_rng(1).normal(0, 0.6, (len(people), 128))
    return LOOKS[[ord(who.lower()) - ord("a") for who in people]] + noise


def infer(*photos):
    """Each photo is "faces:tags". A letter is a cluster; its capital is another of the same person."""
    faces = [(number, who) for number, photo in enumerate(photos) for who in photo.partition(":")[0]]
    tags = [(number, ord(name)) for number, photo in enumerate(photos) for name in photo.partition(":")[2]]
    photo, people = zip(*faces, strict=True)
    score = np.where(np.isin(people, ["Z"]), 0.7, 0.92)
    album = Faces(embedding=embed(people), photo=np.array(photo), score=score)
    result = infer_names(np.array([*map(ord, people)]), album, np.array(tags))
    named = {people[row]: chr(name) for row, name in enumerate(result.name) if name >= 0}
    return named, {chr(name): {people[row] for row in rows} for name, rows in result.unclear.items()}


def test_shared_photos_tell_who_is_who():
    assert infer("ab:ab", "ac:ac", "bc:bc", "ab:ab", "ac:ac", "bc:bc", "dc:c")[0] == {
        "a": "a",
        "b": "b",
        "c": "c",
    }


def test_a_pair_that_is_always_tagged_together_is_a_question():
    assert infer(*["ab:ab"] * 30) == ({}, {"a": {"a", "b"}, "b": {"a", "b"}})


def test_one_photo_alone_settles_both_of_a_pair():
    assert infer(*["ab:ab"] * 5, "a:a") == ({"a": "a", "b": "b"}, {})


def test_a_person_who_is_twice_in_a_photo_is_not_their_own_rival():
    assert infer("aa:a", "a:a", "ab:a")[0] == {"a": "a"}


def test_an_untagged_companion_keeps_a_name_open():
    assert infer(*["ab:a"] * 4) == ({}, {"a": {"a", "b"}})


def test_a_tag_joins_a_stray_face_that_resembles_the_name_but_no_stranger():
    crowd = [*"cdefghijklmnop"]
    assert infer("a:a", "a:a", "a:a", "A:a", "z:a", *crowd)[0] == {"a": "a", "A": "a"}


def test_tags_join_turned_heads_to_a_name_but_clear_and_unlike_faces_are_asked_about():
    album = [*["a:a"] * 9, *["Z:a", "y:a"] * 3, *(f"{who}:{who}" for who in "cdefghijklmnop")]
    named, asked = infer(*album)
    assert (named["Z"], "y" in named, asked) == ("a", False, {"a": {"y"}})


def test_two_clusters_in_one_photo_never_get_one_name():
    assert "A" not in infer("a:a", "a:a", "a:a", "A:a", "aA", *"cdefgh")[0]


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(
    st.lists(st.sets(st.sampled_from("abcde"), min_size=1).map(sorted).map("".join), min_size=1, max_size=25)
)
def test_complete_tags_never_give_a_wrong_name(photos):
    named, _ = infer(*(f"{people}:{people}" for people in photos))
    assert all(who == name for who, name in named.items())


def test_no_tags_and_no_faces():
    none = np.empty(0, np.int64)
    assert len(infer_names(none, Faces(embedding=np.empty((0, 8)), photo=none), np.array([[0, 0]])).name) == 0
    assert infer("a", "b") == ({}, {})


def test_a_portrait_needs_one_clear_person_and_a_person_one_clear_name():
    people = "aaaabbbBBBccc"
    portraits = embed("zzabccd")[2:]
    matches = match_portraits(
        portraits, np.arange(5), np.array([*map(ord, people)]), embed(people[::-1])[::-1], 0.45
    )
    found = [
        [{people[row] for row in rows} for rows in (each.faces, each.candidates)] for each in matches.values()
    ]
    assert found == [[{"a"}, set()], [set(), {"b", "B"}], [set(), {"c"}], [set(), {"c"}], [set(), set()]]


def test_namesakes_are_two_coherent_and_unlike_sides_with_a_tag_each():
    def split(people, tagged):
        sides = find_namesakes(embed(people), np.arange(len(people)), np.isin(np.arange(len(people)), tagged))
        return sides and ["".join(people[row] for row in side) for side in sides[:2]] + [sides.is_clear]

    assert split("aaaabbb", [0, 6]) == ["aaaa", "bbb", True]
    assert [split("aaaabbb", [0]), split("aaaaaaa", [0, 6])] == [None, None]
    assert split("aaaabcd", [0, 4, 5, 6]) == ["aaaa", "bcd", False], "these could be poor shots"
