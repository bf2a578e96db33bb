"""Corrects the later decisions after one is undone or redone.

A decision about a whole person covers whichever faces they had at that moment, and that depends on the
decisions before it. Undone decisions are corrected too, so that they stay fit to be redone.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from facekin.pipeline.library.database import Library
from facekin.pipeline.library.decisions.log import Decision


class _Row(NamedTuple):
    """A face's row in a later decision."""

    decision: int
    was: int | None
    person: int | None
    picked: bool


class LaterHolds:
    """What each decision after a given one did with whole people."""

    def __init__(self, library: Library, after: int) -> None:
        self.after = after
        self.undone: set[int] = set(library.column("SELECT id FROM undone"))
        self.held_as: dict[int, dict[int, int]] = {
            later: {} for later in library.column("SELECT id FROM decisions WHERE id > ? ORDER BY id", after)
        }
        for later, person, held_as in library.db.execute(
            "SELECT decision, person, held_as FROM decided_people WHERE decision > ? AND held_as", (after,)
        ):
            self.held_as[later][person] = held_as

    def route(self, person: int) -> list[tuple[int, int]]:
        """The person, then each one that they were merged into since, with the decision that did it."""
        steps = [(person, self.after)]
        for later, held_as in self.held_as.items():
            if later not in self.undone and held_as.get(person, person) != person:
                person = held_as[person]
                steps.append((person, later))
        return steps


def correct_later_decisions(library: Library, decision: Decision, holds: LaterHolds) -> None:
    """Moves the decision's faces from the later decisions about one person to those about the other."""
    if not holds.held_as:
        return
    db = library.db
    later_rows = defaultdict(list)
    for face, *row in db.execute(
        """SELECT face, later.decision, later.was, later.person, later.picked
        FROM decided_faces AS this JOIN decided_faces AS later USING (face)
        WHERE this.decision = ?1 AND later.decision > ?1""",
        (decision.id,),
    ):
        later_rows[face].append(_Row(*row))

    @cache
    def corrections(old: int | None, new: int | None, rows: tuple[_Row, ...]) -> list[_Row]:
        return list(_walk(holds, old, new, rows, tied=not decision.undone))

    dropped, held, repicked = [], [], []
    own_rows = "SELECT face, was, person, coalesce(confidence, 1) FROM decided_faces WHERE decision = ?"
    for face, was, person, confidence in db.execute(own_rows, (decision.id,)).fetchall():
        old, new = (person, was) if decision.undone else (was, person)
        for row in corrections(old, new, tuple(later_rows[face])):
            if row.picked:
                repicked.append((row.was, face, row.decision))
            elif row.person is None:
                dropped.append((face, row.decision))
            else:
                held.append((face, row.decision, row.person, confidence, row.was))
    db.executemany("DELETE FROM decided_faces WHERE face = ? AND decision = ?", dropped)
    db.executemany("UPDATE decided_faces SET was = ? WHERE face = ? AND decision = ?", repicked)
    db.executemany(
        """INSERT INTO decided_faces VALUES (?, ?, 'person', ?, ?, ?, 0)
        ON CONFLICT DO UPDATE SET person = excluded.person, was = excluded.was""",
        held,
    )


def _walk(
    holds: LaterHolds, old: int | None, new: int | None, rows: tuple[_Row, ...], tied: bool
) -> Iterator[_Row]:
    """Yields the corrected rows of a face that set out from the person `new` instead of `old`.

    A row with no person, unless picked, is one to drop. The walk ends at the first standing decision that
    has the face for another reason: the user picked it, or a grouping had moved it.
    """
    by_decision = {row.decision: row for row in rows}
    for later, held_as in holds.held_as.items():
        row = by_decision.get(later)
        if not (row or old in held_as or new in held_as):
            continue
        stands = later not in holds.undone
        if row and (row.picked or row.was != old):
            if row.was == old:
                yield row._replace(was=new)
            if stands:
                return
            continue
        to = None if new is None else held_as.get(new)
        if row or (to and (to != new or not tied)):
            yield _Row(later, new, to, False)
        if stands:
            old = old and held_as.get(old, old)
            new, tied = to or new, tied or bool(to)
