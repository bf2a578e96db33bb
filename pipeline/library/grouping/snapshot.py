"""The library as arrays, for a grouping."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from facekin.pipeline.library.changes import Changes, changes
from facekin.pipeline.library.database import Library
from facekin.pipeline.library.scanned.measurements import Columns, numbers, positions, read_measurements
from facekin.pipeline.library.scanned.packed import unpack
from refine.arrays import Floats, Ints, Mask
from refine.faces import Faces, Known


@dataclass(frozen=True)
class Snapshot:
    """One row per face. People are ids, and -1 is nobody."""

    changes: Changes
    ids: Ints
    faces: Faces
    known: Known
    person: Ints
    confidence: Floats
    placed: Mask
    tied: Ints
    """The person that a decision ties each face to."""

    def rows_of(self, ids: Any) -> Ints:
        """Each face's row, or -1."""
        return positions(self.ids, np.asarray(ids, np.int64))


def take_snapshot(library: Library, columns: Columns | None = None) -> Snapshot:
    """The faces that a grouping sees. `columns` are their measurements, if this transaction has read them."""
    with library.reading() as db:
        columns = dict(columns or unpack(library) or read_measurements(db))
        ids = columns.pop("id")
        columns.setdefault("embedding", np.empty((0, 0), np.float32))
        for name in ("folder", "camera"):
            columns[name] = _codes(columns[name])
        together = _place_video_faces(columns)
        faces = Faces(**columns)
        state = _members(library)
        _, person, thousandths, placed, decided = state[:, positions(state[0], ids)]
        tied, known = _known(library, ids, person, np.maximum(decided, -1), decided == -2, together)
        confidence = np.where(thousandths < 0, np.nan, thousandths / 1000)
        return Snapshot(changes(library), ids, faces, known, person, confidence, placed > 0, tied)


def _members(library: Library) -> Ints:
    """Shape (5, faces): id, person, confidence in thousandths, placed, and tied person (-2: not a face).

    Each column comes as one text, which is three times as fast as a tuple for each face.
    """
    query = """SELECT group_concat(face), group_concat(coalesce(person, -1)),
        group_concat(coalesce(CAST(1000 * confidence + 0.5 AS INTEGER), -1)), group_concat(placed),
        group_concat(iif(verdict IS 'not_a_face', -2, coalesce(decided_person, -1))) FROM members"""
    return np.array(
        [np.fromstring(text or "", np.int64, sep=",") for text in library.db.execute(query).fetchone()]
    )


def _place_video_faces(columns: Columns) -> Ints:
    """Gives each face in a video its own time, and one `photo` code with those that are in view with it.

    Returns the (m, 2) rows of the faces whose times in view overlap, who are two people.
    """
    pairs: list[tuple[int, int]] = []
    if (seconds := columns.pop("seconds", None)) is not None:
        video, (second, first, last) = columns["photo"], seconds.T
        photo = columns["photo"] = video.copy()
        columns["taken_at"] = columns["taken_at"] + np.where(columns["day_only"], 0, np.nan_to_num(second))
        rows = np.flatnonzero(np.isfinite(second))
        code, code_ends = video.max(), -np.inf
        in_view: list[int] = []
        for row in rows[np.lexsort((first[rows], video[rows]))].tolist():
            in_view = [other for other in in_view if video[other] == video[row] and last[other] >= first[row]]
            pairs += [(other, row) for other in in_view]
            if not in_view or first[row] > code_ends:
                code, code_ends = code + 1, np.inf
            photo[row], code_ends = code, min(code_ends, last[row])
            in_view.append(row)
    return np.array(pairs, np.int64).reshape(-1, 2)


def _known(
    library: Library, ids: Ints, person: Ints, tied: Ints, rejected: Mask, together: Ints
) -> tuple[Ints, Known]:
    """The person that each face is tied to, and all that binds a grouping."""
    # An ignored stranger binds like a name: new faces join them, and they never join anyone.
    settled = library.column("SELECT id FROM people WHERE name NOT NULL OR ignored")
    # If the photos that a name was given on are gone, the faces that joined later carry it.
    tied = np.where((tied < 0) & np.isin(person, np.setdiff1d(settled, tied)), person, tied)
    named = np.isin(tied, settled)
    pairs = positions(ids, numbers(library.db, "SELECT DISTINCT a, b FROM apart").astype(np.int64))
    pairs = np.vstack([pairs[(pairs >= 0).all(axis=1)], together])
    a, b = pairs.T
    standing = ((tied[a] != tied[b]) | (tied[a] < 0)) & (a != b) & ~rejected[a] & ~rejected[b]
    return tied, Known(
        name=np.where(named, tied, -1),
        same=np.where(named, -1, tied),
        different=np.unique(pairs[standing], axis=0),
        excluded=rejected,
        born=_born(library, tied),
    )


def _born(library: Library, tied: Ints) -> Floats | None:
    """The birth of the person that each face is tied to, in seconds since 1970; None if nobody has one."""
    people, born = numbers(
        library.db, "SELECT id, 0 + strftime('%s', born) FROM people WHERE born NOT NULL"
    ).T
    if not len(people):
        return None
    return np.append(born, np.nan)[positions(people.astype(np.int64), tied)]


def _codes(hashes: Ints) -> Ints:
    """A code for each hash, in order of first use, so that moving the whole collection changes nothing."""
    _, first, value = np.unique(hashes, return_index=True, return_inverse=True)
    return np.where(hashes == 0, -1, np.argsort(np.argsort(first))[value])
