"""Listing and undoing decisions."""

from collections import defaultdict
from functools import cache

from facekin.pipeline.errors import UserError
from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.decisions.log import Decision, ask_for_whole_grouping, covered_by, settle
from facekin.pipeline.library.people import recount

_NEVER = 1 << 62


def recent(library: Library, limit: int = 20) -> list[Decision]:
    """The latest decisions, newest first."""
    query = "SELECT id, kind, text, made_at FROM decisions ORDER BY id DESC LIMIT ?"
    return [Decision(*row) for row in library.db.execute(query, (limit,))]


def undo(library: Library, decision: int | None = None) -> Decision:
    """Takes back any one decision, by default the latest, as if it had never been made."""
    with library.writing() as db:
        undone = _find(library, decision)
        faces, people = covered_by(library, undone.id)
        if undone.kind == "mark":
            _remove_marked_face(library, undone.id)
        _replay_without(library, undone.id)
        db.execute("DELETE FROM decisions WHERE id = ?", (undone.id,))
        settle(library, faces, people)
        ask_for_whole_grouping(library)
        for name in library.column(
            "SELECT name FROM people WHERE name_key > '' AND faces > 0 GROUP BY name_key HAVING count(*) > 1"
        ):
            raise UserError(f"undoing that would give two people the name {name}; rename {name} first")
    return undone


def _find(library: Library, decision: int | None) -> Decision:
    if decision is None:
        for latest in recent(library, 1):
            return latest
        raise UserError("there is nothing to undo")
    query = f"SELECT id, kind, text, made_at FROM decisions WHERE id {IN_LIST}"
    for row in library.db.execute(query, (listed([decision]),)).fetchall():
        return Decision(*row)
    raise UserError(f"there is no decision {decision} (any more); `facekin undo --list` shows them")


def _remove_marked_face(library: Library, decision: int) -> None:
    marked = listed(library.column("SELECT face FROM decided_faces WHERE decision = ? AND picked", decision))
    people = library.column(f"SELECT person FROM members WHERE face {IN_LIST}", marked)
    library.db.execute(f"DELETE FROM faces WHERE marked AND id {IN_LIST}", (marked,))
    recount(library, people)
    library.drop_search_index()


def _replay_without(library: Library, decision: int) -> None:
    """Corrects the later decisions about whole people, which would have covered other faces.

    A face drops out of those that had it only because of where `decision` put it, and joins those about
    the person it was taken from. That ends at the first decision which had it for another reason.
    """
    db = library.db
    holds = defaultdict(list)
    for person, later, held_as in db.execute(
        "SELECT person, decision, held_as FROM decided_people WHERE decision > ? AND held_as ORDER BY 2",
        (decision,),
    ):
        holds[person].append((later, held_as))
    if not holds:
        return

    @cache
    def route(person: int | None, after: int, tied: bool) -> tuple[tuple[int, int | None, int], ...]:
        for later, held_as in holds.get(person, ()):
            if later > after and (held_as != person or not tied):
                return ((later, person, held_as), *route(held_as, later, True))
        return ()

    later_rows = defaultdict(list)
    for face, *row in db.execute(
        """SELECT face, later.decision, later.was, later.person, later.picked
        FROM decided_faces AS this JOIN decided_faces AS later USING (face)
        WHERE this.decision = ?1 AND later.decision > ?1 ORDER BY later.decision""",
        (decision,),
    ):
        later_rows[face].append(row)
    dropped, added = [], []
    own_rows = "SELECT face, was, person, coalesce(confidence, 1) FROM decided_faces WHERE decision = ?"
    for face, was, person, confidence in db.execute(own_rows, (decision,)).fetchall():
        end, moved = _NEVER, was != person
        for later, later_was, later_person, picked in later_rows[face]:
            if picked or later_was != person:
                end = later
                break
            if moved:
                dropped.append((face, later))
            person = later_person
        added += [
            (face, later, to, confidence, source)
            for later, source, to in route(was, decision, False)
            if later < end
        ]
    db.executemany("DELETE FROM decided_faces WHERE face = ? AND decision = ?", dropped)
    db.executemany("INSERT OR IGNORE INTO decided_faces VALUES (?, ?, 'person', ?, ?, ?, 0)", added)
