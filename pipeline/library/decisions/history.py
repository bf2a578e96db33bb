"""Listing, undoing and redoing decisions."""

from facekin.pipeline.errors import UserError
from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.decisions.followers import release_followers
from facekin.pipeline.library.decisions.log import (
    ATTRIBUTES,
    Decision,
    ask_for_whole_grouping,
    covered_by,
    settle,
)
from facekin.pipeline.library.decisions.replay import LaterHolds, correct_later_decisions


def recent(library: Library, limit: int = 20, *, with_undone: bool = False) -> list[Decision]:
    """The latest decisions, newest first; a negative `limit` gives all."""
    return _decisions(library, "? OR undone IS NULL ORDER BY id DESC LIMIT ?", with_undone, limit)


def undo(library: Library, decision: int | None = None) -> Decision:
    """Takes back any one decision, by default the latest, as if it had never been made."""
    with library.writing() as db:
        found = _find(library, decision, "undo")
        holds = LaterHolds(library, found.id)
        followers = release_followers(library, found.id, holds)
        db.execute(
            """UPDATE decisions SET (undone, undone_after) = (
                SELECT coalesce(max(undone), 0) + 1, max(id) FROM decisions) WHERE id = ?""",
            (found.id,),
        )
        found.undone = True
        _apply(library, found, holds, followers)
    return found


def redo(library: Library, decision: int | None = None) -> Decision:
    """Puts an undone decision back in its place in the log; by default, the one undone last."""
    with library.writing() as db:
        found = _find(library, decision, "redo")
        for later in _replacing(library, found.id):
            raise UserError(f"decision {later.id} ({later.text}) has replaced that one; undo it first")
        # A person who is merged away takes along the faces that they gained while that was undone.
        db.execute(
            """INSERT OR IGNORE INTO decided_faces
            SELECT face, merged.decision, 'person', held_as, coalesce(confidence, 1), person, 0
            FROM decided_people AS merged JOIN members USING (person)
            WHERE merged.decision = ? AND held_as != person AND verdict IS NULL""",
            (found.id,),
        )
        db.execute("UPDATE decisions SET undone = NULL, undone_after = NULL WHERE id = ?", (found.id,))
        found.undone = False
        _apply(library, found, LaterHolds(library, found.id), [])
    return found


def _apply(library: Library, decision: Decision, holds: LaterHolds, other_faces: list[int]) -> None:
    """Brings the later decisions and the people in line with a decision that was just undone or redone."""
    correct_later_decisions(library, decision, holds)
    faces, people = covered_by(library, decision.id)
    settle(library, faces + other_faces, people)
    ask_for_whole_grouping(library)
    for name in library.column(
        "SELECT name FROM people WHERE name_key > '' AND faces > 0 GROUP BY name_key HAVING count(*) > 1"
    ):
        doing = "undoing" if decision.undone else "redoing"
        raise UserError(f"{doing} that would give two people the name {name}; rename {name} first")


def _find(library: Library, decision: int | None, verb: str) -> Decision:
    if decision is None:
        latest = "undone NOT NULL ORDER BY undone" if verb == "redo" else "undone IS NULL ORDER BY id"
        for found in _decisions(library, f"{latest} DESC LIMIT 1"):
            return found
        raise UserError(f"there is nothing to {verb}")
    for found in _decisions(library, f"id {IN_LIST}", listed([decision])):
        if found.undone != (verb == "redo"):
            raise UserError(f"decision {decision} is {'already' if found.undone else 'not'} undone")
        return found
    raise UserError(f"there is no decision {decision} (any more); `facekin undo --list` shows them")


def _replacing(library: Library, decision: int) -> list[Decision]:
    """The decisions made since this one was undone that say something else about the same thing."""
    same_attribute = " OR ".join(f"this.{column} != later.{column}" for column in ATTRIBUTES)
    return _decisions(
        library,
        f"""undone IS NULL AND id > (SELECT undone_after FROM decisions WHERE id = ?1) AND (
            EXISTS (SELECT 1 FROM decided_people AS later JOIN decided_people AS this USING (person)
                WHERE this.decision = ?1 AND later.decision = id
                    AND ({same_attribute} OR (this.held_as != person AND later.held_as NOT NULL)))
            OR EXISTS (SELECT 1 FROM decided_faces AS later JOIN decided_faces AS this USING (face)
                WHERE this.decision = ?1 AND later.decision = id AND this.picked AND later.picked
                    AND (this.verdict, this.person) IS NOT (later.verdict, later.person)))""",
        decision,
    )


def _decisions(library: Library, condition: str, *parameters: object) -> list[Decision]:
    query = f"SELECT id, kind, text, made_at, undone NOT NULL FROM decisions WHERE {condition}"
    rows = library.db.execute(query, parameters)
    return [
        Decision(id_, kind, text, made_at, undone=bool(undone)) for id_, kind, text, made_at, undone in rows
    ]
