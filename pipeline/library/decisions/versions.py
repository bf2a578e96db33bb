"""Chooses the best version of each picture, and keeps the picture's decisions on that version's faces."""

import json
import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePath

from facekin.features.decoding.formats import RAW_EXTENSIONS
from facekin.pipeline.library.changes import set_aside_replaced_photos
from facekin.pipeline.library.database import Library
from facekin.pipeline.library.decisions.edited_photos import copy_decisions, reinstate
from facekin.pipeline.library.people import recount
from facekin.pipeline.library.scanned import xmp_names
from facekin.pipeline.library.scanned.locations import settle_contexts

CLEAR_SCORE, CLEAR_WIDTH = 0.9, 20
"""The score and pixels from which a face that the better version lacks keeps its own photo counted."""

_PAIRED = "(SELECT a FROM version_pairs UNION SELECT b FROM version_pairs)"


@dataclass
class _Face:
    id: int
    photo: int
    same_as: int | None
    is_clear: bool
    decision: int
    """The latest that stands, or 0."""
    word: str
    """What that decision says."""
    person: int | None


def link_versions(library: Library) -> None:
    """Sets `photos.best` and `faces.same_as` from the pairs that scans have found.

    Call it when files have come or gone, and before deleting a photo: the next best inherits its names.
    """
    with library.writing() as db:
        was_best = dict(db.execute(f"SELECT id, best FROM photos WHERE id IN {_PAIRED} OR best NOT NULL"))
        rows = db.execute(
            f"""SELECT id, faces.photo, same_as, score >= {CLEAR_SCORE} AND w >= {CLEAR_WIDTH},
                coalesce(decision, 0), printf('%s %s', verdict, decided_person), person
            FROM faces JOIN members ON face = id
            WHERE faces.photo IN {_PAIRED} OR same_as NOT NULL ORDER BY id"""
        )
        faces = {row[0]: _Face(*row) for row in rows}
        best, same_as = _choose(library, faces)
        gaining = [
            person
            for face in faces.values()
            for person in _relink(library, faces, face, same_as.get(face.id))
        ]
        changed = [photo for photo, was in was_best.items() if best.get(photo) != was]
        db.executemany("UPDATE photos SET best = ? WHERE id = ?", ((best.get(id_), id_) for id_ in changed))
        if changed or gaining:
            affected = changed + [was for each in changed if (was := was_best[each])]
            settle_contexts(library, affected)
            reinstate(library, affected)
            recount(library, gaining + set_aside_replaced_photos(library))


def _relink(library: Library, faces: dict[int, _Face], face: _Face, same_as: int | None) -> list[int | None]:
    """Points the face to `same_as`, and takes its decisions there. Returns the people who gain a face."""
    holder, target = faces.get(face.same_as or face.id, face), faces[same_as or face.id]
    moves = holder is not target and (holder.decision or not target.person)
    sources = [holder] if moves else []
    sources += [face] if face is not holder and face.decision > max(holder.decision, target.decision) else []
    for source in sources:
        copy_decisions(library, {source.id: target.id})
        target.decision, target.person = max(source.decision, target.decision), target.person or source.person
    if face.same_as != same_as:
        library.db.execute("UPDATE faces SET same_as = ? WHERE id = ?", (same_as, face.id))
    return [source.person for source in sources]


def _disagree(library: Library, one: _Face, other: _Face) -> bool:
    """Whether the user has said two things of the faces, without the later replacing the earlier."""
    if not (one.decision and other.decision) or one.word == other.word:
        return False
    if (one.same_as or one.id) == (other.same_as or other.id):
        return False
    earlier, later = sorted((one, other), key=lambda face: face.decision)
    query = (
        "SELECT 1 FROM decided_faces WHERE face = ? AND decision = ? AND printf('%s %s', verdict, person) = ?"
    )
    return not library.value(query, later.id, earlier.decision, earlier.word)


def pass_on_tags(library: Library) -> None:
    """Offers the names that wait on the faces of lesser versions to the best version's faces instead."""
    query = """SELECT face, same_as, name, rank FROM tags JOIN faces ON id = face
        WHERE state = 'waiting' AND same_as NOT NULL"""
    if rows := library.db.execute(query).fetchall():
        with library.writing() as db:
            for face, best, name, rank in rows:
                xmp_names.offer_tags(library, {best: name}, rank)
                db.execute("UPDATE tags SET state = 'read', rank = NULL WHERE face = ?", (face,))


def _choose(library: Library, faces: dict[int, _Face]) -> tuple[dict[int, int], dict[int, int]]:
    """The best version of each lesser photo, and the same face there for each of its faces.

    A photo stays apart if a better one lacks a clear or decided face of it, or was decided otherwise.
    """
    needed: defaultdict[int, list[int]] = defaultdict(list)
    for face in faces.values():
        needed[face.photo] += [face.id] if face.is_clear or face.decision else []
    shared: defaultdict[int, dict[int, dict[int, int]]] = defaultdict(dict)
    for a, b, text in library.db.execute("SELECT a, b, faces FROM version_pairs"):
        pairs = [(one, other) for one, other in json.loads(text) if one in faces and other in faces]
        shared[a][b], shared[b][a] = dict(pairs), {other: one for one, other in pairs}
    rank = {photo: position for position, photo in enumerate(_best_first(library))}
    best: dict[int, int] = {}
    same_as: dict[int, int] = {}
    for photo, position in rank.items():
        better = [other for other in shared[photo] if rank.get(other, position) < position]
        for other in sorted(better, key=rank.__getitem__):
            twins = shared[photo][other]
            if other in best:
                twins = {face: same_as[twin] for face, twin in twins.items() if twin in same_as}
            if all(
                face in twins and not _disagree(library, faces[face], faces[twins[face]])
                for face in needed[photo]
            ):
                best[photo] = best.get(other, other)
                same_as |= twins
                break
    return best, same_as


def _best_first(library: Library) -> list[int]:
    """The paired photos that are in a file: those at hand, whole and largest first."""
    rows = library.db.execute(
        f"""SELECT id, min(path), face_model != ?, min(missing), flaw NOT NULL, width * height,
            coalesce(model, make) IS NULL, -max(size), digest
        FROM photos JOIN locations ON photo = id WHERE id IN {_PAIRED} GROUP BY id""",
        (library.get("face_model"),),
    )
    merits = {}
    for photo, path, other_model, missing, flawed, pixels, stripped, *ties in rows:
        # Everyone can open a JPEG, so it beats its RAW file unless it is much smaller.
        # Likewise the camera's own file beats one without its tags.
        raw = PurePath(os.fsdecode(path)).suffix.lower() in RAW_EXTENSIONS
        merits[photo] = (other_model, missing, flawed, -pixels / (1 + raw) / (1 + stripped), *ties)
    return sorted(merits, key=merits.__getitem__)


def count_lesser(library: Library) -> int:
    return int(library.value("SELECT count(*) FROM photos WHERE best NOT NULL"))
