"""Writes one decision to the log, and derives the present state from the log.

A decision about a person covers the faces that the person has at that moment. It needs no row for
a face that an earlier decision has already tied to them.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.names import name_key
from facekin.pipeline.library.people import MERIT, recount

WITNESSES = 3
"""Faces that stand for a person in "these are two people", so that it outlives the loss of a photo."""

Verdict = Literal["person", "nobody", "not_a_face"]

UNDONE_MARKS = """SELECT face FROM decided_faces WHERE picked AND decision IN (
    SELECT id FROM decisions WHERE undone NOT NULL AND kind = 'mark')"""
"""SQL for the faces that the user marked in a decision that is now undone."""

UNTIED_PEOPLE = """SELECT id FROM people WHERE (name NOT NULL OR ignored)
    AND NOT EXISTS (SELECT 1 FROM members WHERE person = id AND decided_person = id)"""
"""SQL for the named or ignored people whose decided faces are all gone; their other faces stand in."""

ATTRIBUTES = ("name", "ignored", "born", "cover")
"""What a decision can say about a person: columns of both `decided_people` and `people`."""


@dataclass
class Decision:
    id: int
    kind: str
    text: str
    made_at: str
    """UTC, in ISO 8601."""
    person: int | None = None
    """Who resulted, where that is one person."""
    undone: bool = False


class Entry:
    """A decision being written. Until it is finished, reads still see the state before it."""

    def __init__(self, library: Library, decision: Decision) -> None:
        self.library = library
        self.decision = decision

    def hold(self, person: int, into: int | None = None) -> None:
        """Ties all of a person's faces to them, or to the person `into`."""
        into = person if into is None else into
        self._about(person, "held_as", into)
        self.library.db.execute(
            f"""INSERT OR IGNORE INTO decided_faces
            SELECT face, ?, 'person', ?, coalesce(confidence, 1), person, 0 FROM members
            WHERE person = ? AND (decided_person IS NOT ? OR person != ? OR face {IN_LIST})""",
            (self.decision.id, into, person, into, into, listed(self.witnesses(person))),
        )

    def pick(self, faces: Sequence[int], verdict: Verdict, person: int | None = None) -> None:
        """Decides about these very faces, whoever has them now."""
        self.library.db.execute(
            f"""INSERT OR REPLACE INTO decided_faces
            SELECT face, ?, ?, ?, ?, person, 1 FROM members WHERE face {IN_LIST}""",
            (self.decision.id, verdict, person, None if person is None else 1.0, listed(faces)),
        )

    def name(self, person: int, name: str) -> None:
        self._about(person, "name", name)

    def ignore(self, person: int, ignored: bool) -> None:
        self._about(person, "ignored", ignored)

    def set_born(self, person: int, day: str | None) -> None:
        """`day` is YYYY-MM-DD; None removes it."""
        self._about(person, "born", day or "")

    def set_cover(self, person: int, face: int | None) -> None:
        self._about(person, "cover", face or 0)

    def keep_apart(self, pairs: Iterable[tuple[int, int]]) -> None:
        rows = ((self.decision.id, a, b) for a, b in pairs)
        self.library.db.executemany("INSERT OR IGNORE INTO decided_apart VALUES (?, ?, ?)", rows)

    def witnesses(self, person: int, without: Sequence[int] = ()) -> list[int]:
        """A few faces that are surely this person's, other than those in `without`.

        Faces that a grouping had put with `without` come first, so that "these are two people" still
        separates the right faces after a merge is undone.
        """
        return self.library.column(
            f"""SELECT face FROM members JOIN faces ON faces.id = face
            WHERE person = ? AND face NOT {IN_LIST}
            ORDER BY (cluster IN (SELECT cluster FROM members WHERE face {IN_LIST})) IS TRUE DESC,
                cluster IS person DESC, {MERIT} DESC LIMIT {WITNESSES}""",
            person,
            listed(without),
            listed(without),
        )

    def _about(self, person: int, column: str, value: object) -> None:
        self.library.db.execute(
            f"""INSERT INTO decided_people (person, decision, {column}) VALUES (?, ?, ?)
            ON CONFLICT DO UPDATE SET {column} = excluded.{column}""",
            (person, self.decision.id, value),
        )


@contextmanager
def deciding(library: Library, kind: str, text: str, person: int | None = None) -> Iterator[Entry]:
    """Yields a new decision to fill in, and puts it into effect in the same transaction."""
    with library.writing() as db:
        ((number, made_at),) = db.execute(
            "INSERT INTO decisions (kind, text) VALUES (?, ?) RETURNING id, made_at", (kind, text)
        )
        yield Entry(library, Decision(number, kind, text, made_at, person))
        settle(library, *covered_by(library, number))


def covered_by(library: Library, decision: int) -> tuple[list[int], list[int]]:
    """A decision's faces and people."""
    return (
        library.column("SELECT face FROM decided_faces WHERE decision = ?", decision),
        library.column("SELECT person FROM decided_people WHERE decision = ?", decision),
    )


def settle(library: Library, faces: Sequence[int], people: Iterable[int] = ()) -> None:
    """Makes these faces and people what the standing decisions say that they are."""
    db, chosen = library.db, listed(faces)
    whose = f"SELECT face, person FROM members WHERE face {IN_LIST}"
    before = dict(db.execute(whose, (chosen,)))
    db.execute("UPDATE changes SET decisions = decisions + 1")
    db.execute(
        f"""UPDATE members SET (decision, verdict, decided_person, person, confidence, placed, decided_at) = (
            SELECT decision, verdict, person,
                (SELECT iif(verdict IS NULL, cluster, person) FROM photos WHERE id = photo AND counted),
                iif(verdict IS NULL, cluster_confidence, confidence),
                placed AND verdict IS NOT 'nobody', (SELECT decisions FROM changes)
            FROM (SELECT 1) LEFT JOIN decided_faces ON face = members.face AND decision NOT IN undone
            ORDER BY decision DESC LIMIT 1)
        WHERE face {IN_LIST}""",
        (chosen,),
    )
    # A face whose marking is undone is kept for a redo, as a false detection that no decision covers.
    db.execute(
        f"""UPDATE members SET verdict = 'not_a_face', person = NULL, confidence = NULL
        WHERE decision IS NULL AND face IN ({UNDONE_MARKS})"""
    )
    changed = {
        person
        for face, now in db.execute(whose, (chosen,))
        if before[face] != now
        for person in (before[face], now)
    }
    latest = ", ".join(
        f"""(SELECT {column} FROM decided_people WHERE person = ?1 AND {column} NOT NULL
            AND decision NOT IN undone ORDER BY decision DESC LIMIT 1)"""
        for column in ATTRIBUTES
    )
    for person in people:
        name, ignored, born, cover = (
            value or None for value in db.execute(f"SELECT {latest}", (person,)).fetchone()
        )
        if cover != library.value("SELECT cover FROM people WHERE id = ?", person):
            changed.add(person)
        db.execute(
            "UPDATE people SET (name, name_key, ignored, born, cover) = (?, ?, ?, ?, ?) WHERE id = ?",
            (name, name and name_key(name), bool(ignored), born, cover, person),
        )
    recount(library, changed)


def ask_for_whole_grouping(library: Library) -> None:
    """Makes the next grouping a whole one, for a change that reaches faces which are already placed."""
    library.db.execute("UPDATE changes SET whole_requests = whole_requests + 1")
