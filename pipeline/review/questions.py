"""Turns the guide's next screen into a question for the page: its groups, and the faces that show each."""

from bisect import bisect
from collections.abc import Iterator, Sequence

from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions.answers import SHOWN
from facekin.pipeline.library.decisions.name_questions import open_questions
from facekin.pipeline.library.grouping.suggestions import reasons
from facekin.pipeline.library.people import get_person
from facekin.pipeline.library.queries import browse
from facekin.pipeline.library.queries.browse import Row, TimedFace
from facekin.pipeline.review.guide import Key, Screen, Tile, next_screen, to_name
from facekin.pipeline.review.portraits import portraits
from facekin.pipeline.review.request_values import RequestValues

CHOSEN_AMONG = 200
"""A group is shown by faces from its clearer half, and of a large one from only this many."""


def question(library: Library, request: RequestValues) -> Row:
    """The next question, and how many are `left` in its step. Names come first, unless `naming` is off.

    `skipped` lists {kind, faces} with a face for each person, since a regrouping may change their ids.
    """
    skipped: set[Key] = {
        (each.text("kind"), frozenset(browse.person_of(library, face) for face in each.numbers("faces")))
        for each in request.records("skipped")
    }
    if request.flag("naming"):
        tagged = [
            each
            for each in open_questions(library)
            if ("tagged", frozenset(browse.person_of(library, face) for face in each.faces)) not in skipped
        ]
        unnamed = to_name(library, skipped)
        if tagged:
            name, faces = tagged[0]
            groups = [_group(library, _faces_with(library, face)) for face in faces]
            return {
                "question": {"kind": "tagged", "name": name, "groups": groups},
                "left": len(tagged + unnamed),
            }
        if unnamed:
            return {"question": describe(library, unnamed[0]), "left": len(unnamed)}
    screen, left = next_screen(library, skipped)
    return {"question": screen and describe(library, screen), "left": left}


def question_count(library: Library, request: RequestValues) -> int:
    """About how many screens the guide has that are worth their time."""
    return len(open_questions(library)) + len(to_name(library, ())) + next_screen(library)[1]


def owners(library: Library, request: RequestValues) -> list[Row | None]:
    """Who has each of `faces` now: {person}, or None for a face that is gone."""
    found = {row["id"]: row["person"] for row in browse.faces(library, request.numbers("faces"))}
    return [
        {"person": found[face] and get_person(library, found[face])._asdict()} if face in found else None
        for face in request.numbers("faces")
    ]


def describe(library: Library, screen: Screen) -> Row:
    """A screen as {kind, groups}. A group lists its shown faces first.

    The first group is the subject. A grid may have more, each followed by its tiles, which have `member`.
    """
    if screen.kind in ("grid", "name"):
        groups = [group for each in screen.tiles.items() for group in _with_tiles(library, *each)]
        return {"kind": screen.kind, "groups": groups}
    everyone = browse.clearest_first(library, screen.person)
    if screen.halves:
        sides = [[each for each in everyone if each.face in half] for half in map(set, screen.halves)]
        return {"kind": screen.kind, "groups": [_group(library, side) for side in sides]}
    assert screen.suggestion
    other = _faces_with(library, screen.suggestion.candidate.face)
    # The reasons speak of the two photos nearest in time, so those are among the faces shown.
    nearest = _nearest_in_time(everyone, other)
    return {
        "kind": screen.kind,
        "groups": [_group(library, side, nearest) for side in (everyone, other)],
        "confidence": screen.suggestion.confidence,
        "reasons": reasons(library, screen.suggestion.id),
    }


def _with_tiles(library: Library, person: int, tiles: Sequence[Tile]) -> Iterator[Row]:
    doubted = {tile.face for tile in tiles if tile.member}
    yield _group(
        library, [each for each in browse.clearest_first(library, person) if each.face not in doubted]
    )
    for tile in tiles:
        faces = browse.clearest_first(library, tile.person) if tile.person else [TimedFace(tile.face, None)]
        yield _group(library, faces) | {"member": tile.member}


def _faces_with(library: Library, face: int) -> list[TimedFace]:
    person = browse.person_of(library, face)
    return browse.clearest_first(library, person) if person else [TimedFace(face, None)]


def _group(library: Library, faces: Sequence[TimedFace], wanted: Sequence[int] = ()) -> Row:
    """Shows the clearest face, those `wanted`, and clear ones spread over time."""
    ids = [each.face for each in faces]
    clear = sorted(faces[: min(max(SHOWN, len(faces) // 2), CHOSEN_AMONG)], key=lambda each: each.time or 0)
    spread = [clear[step * (len(clear) - 1) // (SHOWN - 1)].face for step in reversed(range(SHOWN))]
    ids = list(dict.fromkeys([ids[0], *(face for face in wanted if face in ids), *spread, *ids]))
    shown = portraits(library, ids[:SHOWN])
    person = shown[0]["person"]
    return {"faces": ids, "shown": shown, "person": person and get_person(library, person)._asdict()}


def _nearest_in_time(one: Sequence[TimedFace], other: Sequence[TimedFace]) -> Sequence[int]:
    """A face of each side, such that no other two are closer in time; none if a side has no dates."""
    dated = sorted((time, face) for face, time in one if time is not None)
    gaps = [
        (abs(near - time), near_face, face)
        for face, time in other
        if time is not None
        for place in [bisect(dated, (time, 0))]
        for near, near_face in dated[max(place - 1, 0) : place + 1]
    ]
    return min(gaps)[1:] if gaps else ()
