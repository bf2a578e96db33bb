"""Stores a grouping."""

import json

import numpy as np

from facekin.pipeline.library.changes import changes
from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.grouping.identities import identify
from facekin.pipeline.library.grouping.snapshot import Snapshot
from facekin.pipeline.library.people import recount
from refine.arrays import Ints, Mask, with_singletons
from refine.results import Grouping

CONFIDENCE_DECIMALS = 3
"""Finer differences mean nothing, and would have every grouping rewrite every row."""


def store_grouping(library: Library, before: Snapshot, grouping: Grouping, *, whole: bool) -> None:
    """Stores each face's person and confidence, and the suggestions.

    A cluster that a decision has touched since the snapshot `before` is left as it is.
    """
    known, tied = before.known, before.tied
    assert known.name is not None
    assert known.excluded is not None
    not_regrouped = np.zeros(len(tied), bool) if whole else before.placed
    somebody = (grouping.labels >= 0) | grouping.usable | (tied >= 0) | (not_regrouped & (before.person >= 0))
    clusters = np.where(somebody & ~known.excluded, with_singletons(grouping.labels), -1)
    confidence = np.round(grouping.confidence.astype(float), CONFIDENCE_DECIMALS)
    confidence = np.where((not_regrouped & np.isnan(confidence)) | (tied >= 0), before.confidence, confidence)

    with library.writing() as db:
        frozen, reserved = _decided_meanwhile(library, before, clusters)
        first_new = library.value(
            "SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'people'"
        )
        person = identify(
            np.where(frozen, -1, clusters), before.person, known.name, tied, reserved, first_new
        )
        db.executemany("INSERT INTO people (id) VALUES (?)", zip(range(first_new, person.max(initial=0) + 1)))
        confidence = np.where(person < 0, np.nan, confidence)
        reweighed = (confidence != before.confidence) & ~(np.isnan(confidence) & np.isnan(before.confidence))
        rows = np.flatnonzero(((person != before.person) | reweighed | ~before.placed) & ~frozen)
        rows = rows[np.argsort(before.ids[rows])]
        # SQLite stores NaN as NULL.
        db.executemany(
            """UPDATE members SET person = nullif(?2, -1), confidence = ?3, placed = 1,
                cluster = iif(verdict IS NULL, nullif(?2, -1), cluster),
                cluster_confidence = iif(verdict IS NULL, ?3, cluster_confidence)
            WHERE face = ?1""",
            zip(before.ids[rows].tolist(), person[rows].tolist(), confidence[rows].tolist(), strict=True),
        )
        recount(library, np.union1d(person[rows], before.person[rows]).tolist())
        _store_suggestions(library, before, grouping, None if whole else before.ids[rows])


def _decided_meanwhile(library: Library, before: Snapshot, clusters: Ints) -> tuple[Mask, Ints]:
    """The faces to leave as they are, and the people whose ids no other cluster may take."""
    touched, people = np.zeros(len(clusters), bool), np.empty(0, np.int64)
    if changes(library).decisions == before.changes.decisions:
        return touched, people
    query = "SELECT face, coalesce(person, -1) FROM members WHERE decided_at > ?"
    found = library.db.execute(query, (before.changes.decisions,)).fetchall()
    faces, people = np.array(found, np.int64).reshape(-1, 2).T
    rows = before.rows_of(faces)
    touched[rows[rows >= 0]] = True
    frozen = touched | (np.isin(clusters, clusters[touched]) & (clusters >= 0))
    return frozen, np.union1d(people, before.person[touched])


def _store_suggestions(library: Library, before: Snapshot, grouping: Grouping, changed: Ints | None) -> None:
    db = library.db
    pairs = [(int(before.ids[each.a]), int(before.ids[each.b])) for each in grouping.suggestions]
    if changed is None:
        db.execute("DELETE FROM suggestions")
    else:
        db.execute(f"DELETE FROM suggestions WHERE a {IN_LIST} OR b {IN_LIST}", (listed(changed),) * 2)
        db.executemany("DELETE FROM suggestions WHERE (a = ?1 AND b = ?2) OR (a = ?2 AND b = ?1)", pairs)
    # A scan or an undo may have removed a face since the snapshot.
    db.executemany(
        """INSERT INTO suggestions (a, b, confidence, gain, reasons) SELECT ?1, ?2, ?3, ?4, ?5
        WHERE (SELECT count(*) FROM faces WHERE id IN (?1, ?2)) = 2""",
        (
            (*pair, float(each.confidence), float(each.gain), json.dumps(each.reasons))
            for pair, each in zip(pairs, grouping.suggestions, strict=True)
        ),
    )
