"""Names that other programs have written into photos, taken as decisions."""

from collections.abc import Mapping

from facekin.pipeline.errors import UsageError
from facekin.pipeline.library.database import Library
from facekin.pipeline.library.decisions.log import ask_for_whole_grouping, deciding
from facekin.pipeline.library.names import clean_name, name_key
from facekin.pipeline.library.people import new_person, person_named
from facekin.pipeline.wording import counted


def import_names(library: Library, names: Mapping[int, str], source: str) -> int | None:
    """Names faces in one decision, and returns its id; None if there was nothing to do.

    A face is passed over if the name is unusable or already its own, or if the user has decided
    otherwise here: that wins over any file.
    """
    with library.writing() as db:
        people: dict[str, int] = {}
        spelling: dict[int, str] = {}
        picks: dict[int, list[int]] = {}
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
            if not name or (kind not in (None, "import") and (verdict != "person" or spoken_for)):
                continue
            key = name_key(name)
            if key not in people:
                if holder := person_named(library, name):
                    people[key], name = holder.id, holder.label
                elif current is None or spoken_for or current in spelling:
                    people[key] = new_person(library)
                else:
                    people[key] = current
                spelling[people[key]] = name
            if people[key] != decided or not spoken_for:
                picks.setdefault(people[key], []).append(face)
                if placed and people[key] != current:
                    ask_for_whole_grouping(library)
        if not picks:
            return None
        text = f"Named {counted(sum(map(len, picks.values())), 'face')} from {source}"
        with deciding(library, "import", text) as entry:
            for person, faces in picks.items():
                entry.pick(faces, "person", person)
                # Stated again each time, so that undoing one import leaves the others their name.
                entry.name(person, spelling[person])
    return entry.decision.id
