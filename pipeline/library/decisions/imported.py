"""Names from other programs, taken as decisions."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from facekin.pipeline.errors import UsageError
from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.decisions.log import ask_for_whole_grouping, deciding, settle
from facekin.pipeline.library.names import clean_name, name_key
from facekin.pipeline.library.people import new_person, person_named
from facekin.pipeline.wording import counted


class LastWord(NamedTuple):
    """The user's latest decision about what a face is called."""

    decision: int
    made_at: float
    """Seconds since 1970."""


def last_word(library: Library, face: int) -> LastWord | None:
    """The latest of the user's own decisions about the face, or about its person's name."""
    ((decision, made_at),) = library.db.execute(
        """WITH member AS (SELECT * FROM members JOIN faces ON face = coalesce(same_as, id) WHERE id = ?)
        SELECT max(id), made_at FROM decisions WHERE kind != 'import' AND undone IS NULL AND id IN (
            SELECT decision FROM decided_faces WHERE face = (SELECT face FROM member) UNION ALL
            SELECT decision FROM decided_people WHERE person = (SELECT person FROM member)
                AND name NOT NULL)""",
        (face,),
    )
    return LastWord(decision, datetime.fromisoformat(made_at).timestamp()) if decision else None


def import_names(
    library: Library, names: Mapping[int, str], source: str, corrections: Collection[int] = ()
) -> int | None:
    """Names faces in one decision, and returns its id; None if there was nothing to do.

    A face is passed over if the name is unusable or already its own, or if the user has decided otherwise
    here. Only the faces in `corrections` overrule the user.
    """
    with library.writing() as db:
        people: dict[str, int] = {}
        spelling: dict[int, str] = {}
        picks: dict[int, list[int]] = {}
        created: set[int] = set()
        apart = _decided_apart(library)
        for face, written in names.items():
            try:
                name = clean_name(written)
            except UsageError:
                continue
            ((current, placed, decided, verdict, kind, spoken_for),) = db.execute(
                """SELECT person, placed, decided_person, verdict, kind,
                    (SELECT name NOT NULL OR ignored FROM people WHERE id = person)
                FROM members LEFT JOIN decisions ON decisions.id = decision WHERE face = ?""",
                (face,),
            )
            is_users = kind not in (None, "import") and face not in corrections
            if not name or (is_users and (verdict != "person" or spoken_for)):
                continue
            key = name_key(name)
            if key not in people:
                if holder := person_named(library, name):
                    people[key], name = holder.id, holder.label
                elif current is None or spoken_for or current in spelling:
                    people[key] = new_person(library)
                    created.add(people[key])
                else:
                    people[key] = current
                spelling[people[key]] = name
            if is_users and (decided, people[key]) in apart:
                continue
            if people[key] != decided or not spoken_for:
                picks.setdefault(people[key], []).append(face)
                if placed and people[key] != current:
                    ask_for_whole_grouping(library)
        if not picks:
            return None
        text = f"Named {counted(sum(map(len, picks.values())), 'face')} from {source}"
        with deciding(library, "import", text) as entry:
            for person, faces in picks.items():
                if person in created:
                    entry.hold(person)
                entry.pick(faces, "person", person)
                # Stated again each time, so that undoing one import leaves the others their name.
                entry.name(person, spelling[person])
    return entry.decision.id


def named_by(library: Library, decision: int | None) -> dict[int, str]:
    """The name that an import gave to each of its faces."""
    query = "SELECT face, name FROM decided_faces JOIN people ON id = person WHERE decision = ?"
    return dict(library.db.execute(query, (decision,)))


def present_names(library: Library, faces: Collection[int]) -> dict[int, str]:
    """The name that each face has now; empty for none."""
    query = (
        f"SELECT face, coalesce(name, '') FROM members LEFT JOIN people ON id = person WHERE face {IN_LIST}"
    )
    return dict(library.db.execute(query, (listed(faces),)))


def photos_of(library: Library, faces: Sequence[int]) -> list[int]:
    """The id of each face's photo."""
    photos = dict(library.db.execute("SELECT face, photo FROM members"))
    return [photos[face] for face in faces]


def imported_faces(library: Library, after: int) -> dict[int, list[int]]:
    """For each person named by an import since the decision `after`, the faces that imports tie to them."""
    found: dict[int, list[int]] = {}
    for person, face in library.db.execute(
        """WITH imports AS (SELECT id FROM decisions WHERE kind = 'import')
        SELECT person, face FROM members WHERE decision IN imports AND person IN (
            SELECT person FROM decided_people WHERE decision > ? AND decision IN imports)""",
        (after,),
    ):
        found.setdefault(person, []).append(face)
    return found


def latest_import(library: Library) -> int:
    """The id of the latest import; 0 if there is none."""
    return int(library.value("SELECT coalesce(max(id), 0) FROM decisions WHERE kind = 'import'"))


def withdraw_imports(library: Library, faces: Sequence[int]) -> None:
    """Takes these faces out of the imports that named them."""
    with library.writing() as db:
        imports = "SELECT id FROM decisions WHERE kind = 'import'"
        db.execute(
            f"DELETE FROM decided_faces WHERE face {IN_LIST} AND decision IN ({imports})", (listed(faces),)
        )
        settle(library, faces)
        ask_for_whole_grouping(library)


def _decided_apart(library: Library) -> set[tuple[int, int]]:
    """The pairs of people that the user has told apart, both ways round."""
    pairs = library.db.execute(
        """SELECT DISTINCT one.person, other.person FROM apart
        JOIN members AS one ON one.face = a JOIN members AS other ON other.face = b
        WHERE one.person != other.person"""
    ).fetchall()
    return {*pairs, *((b, a) for a, b in pairs)}
