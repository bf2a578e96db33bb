"""Chooses the best version of each picture, and keeps the picture's decisions on that version's faces."""

import json
import os
from collections import defaultdict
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


def link_versions(library: Library) -> None:
    """Sets `photos.best` and `faces.same_as` from the pairs that scans have found.

    Call it when files have come or gone, and before deleting a photo: the next best inherits its names.
    """
    with library.writing() as db:
        was_best = dict(db.execute(f"SELECT id, best FROM photos WHERE id IN {_PAIRED} OR best NOT NULL"))
        faces = db.execute(
            f"""SELECT id, faces.photo, same_as,
                (score >= {CLEAR_SCORE} AND w >= {CLEAR_WIDTH}) OR decision NOT NULL, decision, person
            FROM faces JOIN members ON face = id
            WHERE faces.photo IN {_PAIRED} OR same_as NOT NULL ORDER BY id"""
        ).fetchall()
        faces_in: defaultdict[int, dict[int, bool]] = defaultdict(dict)
        for face, photo, _, needed, *_ in faces:
            faces_in[photo][face] = needed
        best, same_as = _choose(library, faces_in)
        decision = {row[0]: row[4] or 0 for row in faces}
        person = {row[0]: row[5] for row in faces}
        gaining = []
        for face, _, was, *_ in faces:
            now = same_as.get(face)
            # From wherever the face's decisions were kept until now, and from itself if it has later ones.
            for source in dict.fromkeys((was or face, face)):
                target = now or face
                moved = was != now and source == (was or face) and (decision[source] or not person[target])
                if source != target and (moved or decision[source] > decision[target]):
                    copy_decisions(library, {source: target})
                    gaining.append(person[source])
                    decision[target] = max(decision[source], decision[target])
                    person[target] = person[target] or person[source]
            if was != now:
                db.execute("UPDATE faces SET same_as = ? WHERE id = ?", (now, face))
        changed = [photo for photo, was in was_best.items() if best.get(photo) != was]
        db.executemany(
            "UPDATE photos SET best = ? WHERE id = ?", ((best.get(each), each) for each in changed)
        )
        if changed or gaining:
            affected = changed + [was for each in changed if (was := was_best[each])]
            settle_contexts(library, affected)
            reinstate(library, affected)
            recount(library, gaining + set_aside_replaced_photos(library))


def pass_on_tags(library: Library) -> None:
    """Offers the names that wait on the faces of lesser versions to the best version's faces instead."""
    query = """SELECT face, same_as, name, rank FROM tags JOIN faces ON id = face
        WHERE state = 'waiting' AND same_as NOT NULL"""
    if rows := library.db.execute(query).fetchall():
        with library.writing() as db:
            for face, best, name, rank in rows:
                xmp_names.offer_tags(library, {best: name}, rank)
                db.execute("UPDATE tags SET state = 'read', rank = NULL WHERE face = ?", (face,))


def _choose(library: Library, faces_in: dict[int, dict[int, bool]]) -> tuple[dict[int, int], dict[int, int]]:
    """The best version of each lesser photo, and the same face there for each of its faces.

    `faces_in` has each photo's faces, with whether a better version must show the face too.
    """
    shared: defaultdict[int, dict[int, dict[int, int]]] = defaultdict(dict)
    for a, b, text in library.db.execute("SELECT a, b, faces FROM version_pairs"):
        pairs = [
            (one, other) for one, other in json.loads(text) if one in faces_in[a] and other in faces_in[b]
        ]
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
            if all(face in twins for face, needed in faces_in[photo].items() if needed):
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
