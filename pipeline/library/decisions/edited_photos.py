"""Copies decisions from a photo's faces to those of another version of it."""

import json
from collections.abc import Iterable, Mapping

from facekin.pipeline.library.database import Library

_PAIRS = "(SELECT CAST(key AS INTEGER) AS old, value AS new FROM json_each(?))"


def copy_decisions(library: Library, faces: Mapping[int, int]) -> None:
    """Gives each new face its old face's person and decisions. The old faces keep theirs."""
    pairs = (json.dumps({int(old): int(new) for old, new in faces.items()}),)
    with library.writing() as db:
        db.execute(
            f"""INSERT OR IGNORE INTO decided_faces
            SELECT new, decision, verdict, person, confidence, was, picked
            FROM {_PAIRS} JOIN decided_faces ON face = old""",
            pairs,
        )
        db.execute(
            f"""INSERT OR IGNORE INTO decided_apart
            SELECT decision, new, b FROM {_PAIRS} JOIN decided_apart ON a = old""",
            pairs,
        )
        db.execute(
            f"""INSERT OR IGNORE INTO decided_apart
            SELECT decision, a, new FROM {_PAIRS} JOIN decided_apart ON b = old""",
            pairs,
        )
        for table in ("decided_people", "people"):
            db.execute(f"UPDATE {table} SET cover = new FROM {_PAIRS} WHERE cover = old", pairs)
        columns = "person, confidence, decision, verdict, decided_person, cluster, cluster_confidence"
        db.executemany(
            f"""UPDATE members SET ({columns}) = (SELECT {columns} FROM members WHERE face = ?1)
            WHERE face = ?2
                AND coalesce(decision, 0) <= (SELECT coalesce(decision, 0) FROM members WHERE face = ?1)""",
            [(int(old), int(new)) for old, new in faces.items()],
        )
        db.executemany("UPDATE members SET passed_on = face = ?1 WHERE face IN (?1, ?2)", faces.items())


def reinstate(library: Library, photos: Iterable[int]) -> None:
    """Gives back the names that a grouping set aside while these photos were in no file."""
    photos = list(photos)
    library.db.executemany(
        """UPDATE members SET passed_on = 0 WHERE face IN (SELECT id FROM faces WHERE photo = ?1)
        AND passed_on AND (SELECT counted FROM photos WHERE id = ?1)""",
        zip(photos),
    )
    # The + keeps SQLite from walking every ungrouped face, through the index on person, for each photo.
    library.db.executemany(
        """UPDATE members SET person = decided_person WHERE +person IS NULL AND decided_person NOT NULL
        AND face IN (SELECT id FROM faces WHERE photo = ?1)
        AND (SELECT counted FROM photos WHERE id = ?1)""",
        zip(photos),
    )
