"""Finds the faces that joined a person only because a merge or a move had put similar faces there."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from facekin.pipeline.library.changes import GROUPABLE
from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.decisions.replay import LaterHolds

if TYPE_CHECKING:
    from refine.arrays import Floats

SAMPLE = 500
"""At most this many faces stand for each side, which keeps an undo quick."""
NEAREST = 3
"""A face's likeness to a side is the mean over this many nearest faces, so one stray face does not decide."""


def release_followers(library: Library, decision: int, holds: LaterHolds) -> list[int]:
    """Before an undo, sends each follower to where the faces that it resembles are going; returns them.

    They leave the later decisions about the person and are tied to nobody, so the next grouping settles them.
    """
    db, released = library.db, []
    came_from: defaultdict[int, dict[int, int | None]] = defaultdict(dict)
    for face, person, was in db.execute(
        """SELECT face, person, was FROM decided_faces WHERE decision = ?1 AND was IS NOT person
        AND person IN (SELECT held_as FROM decided_people WHERE decision = ?1)""",
        (decision,),
    ):
        came_from[person][face] = was
    for person, moved in came_from.items():
        route = holds.route(person)
        joined, others = _joined_since(library, route)
        if not joined:
            continue
        sides: defaultdict[int | None, list[int]] = defaultdict(list)
        for face in others:
            sides[moved.get(face, person)].append(face)
        for side, faces in _by_nearest_side(library, joined, sides).items():
            if side != person:
                chosen = listed(faces)
                db.execute(f"DELETE FROM decided_faces WHERE NOT picked AND face {IN_LIST}", (chosen,))
                db.execute(
                    f"UPDATE members SET cluster = ? WHERE face {IN_LIST}",
                    (side and holds.route(side)[-1][0], chosen),
                )
                released += faces
    return released


def _joined_since(library: Library, route: Sequence[tuple[int, int]]) -> tuple[list[int], list[int]]:
    """The faces at the route's end that a grouping added somewhere along it, and the other faces there."""
    since = dict(reversed(route))
    joined: list[int] = []
    others: list[int] = []
    for face, first, was, picked in library.db.execute(
        f"""SELECT members.face, min(logged.decision), was, sum(picked)
        FROM members CROSS JOIN photos ON photos.id = photo LEFT JOIN decided_faces AS logged
            ON logged.face = members.face AND logged.verdict = 'person' AND logged.decision NOT IN undone
        WHERE members.person = ? AND {GROUPABLE} GROUP BY members.face""",
        (route[-1][0],),
    ):
        by_grouping = first is None or (not picked and first > since.get(was, first))
        (joined if by_grouping else others).append(face)
    return joined, others


def _by_nearest_side(
    library: Library, faces: Sequence[int], sides: Mapping[int | None, Sequence[int]]
) -> dict[int | None, list[int]]:
    if len(sides) < 2:
        return {side: list(faces) for side in sides}
    import numpy as np

    ids = np.sort(faces)
    asking, likeness = _directions(library, faces), []
    for side in sides.values():
        similarity = asking @ _directions(library, side[:: 1 + len(side) // SAMPLE]).T
        likeness.append(np.sort(similarity)[:, -NEAREST:].mean(axis=1))
    nearest = np.argmax(likeness, axis=0)
    return {side: ids[nearest == number].tolist() for number, side in enumerate(sides)}


def _directions(library: Library, faces: Sequence[int]) -> "Floats":
    """Embeddings of length 1, shape (faces, d), in order of face id."""
    import numpy as np

    rows = library.column(f"SELECT embedding FROM vectors WHERE face {IN_LIST} ORDER BY face", listed(faces))
    vectors = np.frombuffer(b"".join(rows), np.float32).reshape(len(rows), -1)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))
