"""Takes the names of erased people out of the log."""

import re
from collections.abc import Iterable

from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.names import name_key

NOBODY = "someone since erased"


def with_merged(library: Library, people: Iterable[int]) -> list[int]:
    """These people, and everyone who was merged into them and has no face now."""
    return library.column(
        f"""WITH RECURSIVE merged (id) AS (
            SELECT id FROM people WHERE id {IN_LIST}
            UNION SELECT person FROM decided_people JOIN merged ON held_as = merged.id
                JOIN people ON people.id = person WHERE faces = 0 AND decision NOT IN undone)
        SELECT id FROM merged""",
        listed(people),
    )


def erase_names(library: Library, people: Iterable[int]) -> list[str]:
    """Erases all that was said about those of `people` who have no face left, and returns their names.

    That is every name that they ever had, unless someone else has it now.
    """
    db = library.db
    faceless = library.column(
        f"""SELECT id FROM people WHERE id {IN_LIST} AND faces = 0
        AND id NOT IN (SELECT decided_person FROM members WHERE decided_person NOT NULL AND NOT passed_on)""",
        listed(people),
    )
    gone = listed(with_merged(library, faceless))
    every_name = library.column("SELECT DISTINCT name FROM decided_people WHERE name > ''")
    theirs = library.column(f"SELECT name FROM decided_people WHERE name > '' AND person {IN_LIST}", gone)
    in_use = library.column("SELECT name_key FROM people WHERE faces > 0 AND name_key NOT NULL")
    keys = set(map(name_key, theirs)) - set(in_use)
    names = [name for name in every_name if name_key(name) in keys]

    db.execute(
        f"""UPDATE decisions SET text = 'A decision that involved {NOBODY}'
        WHERE id IN (SELECT decision FROM decided_people WHERE person {IN_LIST})""",
        (gone,),
    )
    db.execute(f"DELETE FROM decided_people WHERE person {IN_LIST}", (gone,))
    db.execute(
        f"""UPDATE people SET (name, name_key, ignored, born, cover) = (NULL, NULL, 0, NULL, NULL)
        WHERE id {IN_LIST}""",
        (gone,),
    )
    db.execute(
        """DELETE FROM decisions WHERE NOT EXISTS (SELECT 1 FROM decided_faces WHERE decision = id)
        AND NOT EXISTS (SELECT 1 FROM decided_people WHERE decision = id)
        AND NOT EXISTS (SELECT 1 FROM decided_apart WHERE decision = id)"""
    )
    # Someone else may have had one of the names for a while, by mistake.
    db.executemany("UPDATE decided_people SET name = '' WHERE name = ?", zip(names))
    db.executemany("UPDATE people SET name = NULL, name_key = NULL WHERE name_key = ?", zip(keys))
    _reword_history(library, names, every_name)
    return names


def _reword_history(library: Library, names: list[str], every_name: list[str]) -> None:
    if not names:
        return
    # The longest name that fits is the one meant, so erasing Ann leaves Ann Lee alone.
    rivals = sorted((other for other in every_name if any(name in other for name in names)), key=len)
    pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, reversed(rivals)))})(?!\w)")
    for decision, text in library.db.execute("SELECT id, text FROM decisions").fetchall():
        reworded = pattern.sub(lambda found: NOBODY if found[0] in names else found[0], text)
        if reworded != text:
            library.db.execute("UPDATE decisions SET text = ? WHERE id = ?", (reworded, decision))
