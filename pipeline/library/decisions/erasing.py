"""Removes face data for good: from the tables, the file's free pages, the write-ahead log and the index."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from facekin.pipeline.areas import Area
from facekin.pipeline.errors import UserError
from facekin.pipeline.files import lying_within
from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.decisions.log import ask_for_whole_grouping
from facekin.pipeline.library.migrations import SAFETY_COPIES
from facekin.pipeline.library.names import name_key
from facekin.pipeline.library.people import recount

_UNDER = "(path = ?1 OR substr(path, 1, length(?2)) = ?2)"
_HOLDINGS = "SELECT path, photo FROM locations WHERE photo NOT NULL UNION ALL SELECT path, photo FROM damaged"


class Loss(NamedTuple):
    """What removing some files from the library would take with it."""

    files: int
    photos: int
    faces: int
    decided_faces: int
    copies_elsewhere: int
    """Photos that stay, since another file has the same content."""


def paths_under(library: Library, *folders: Path) -> list[bytes]:
    """The library's files within these resolved folders; with none given, all of them."""
    paths: list[bytes] = library.column("SELECT path FROM locations ORDER BY path")
    return lying_within(paths, folders) if folders else paths


def loss(library: Library, paths: Sequence[bytes]) -> Loss:
    leaving, staying = _photos_at(library, paths)
    query = f"SELECT count(*), count(decision) FROM members WHERE photo {IN_LIST}"
    faces, decided = library.db.execute(query, (listed(leaving),)).fetchone()
    return Loss(len(paths), len(leaving), faces, decided, len(staying))


def faces_to_forget(library: Library, person: int) -> list[int]:
    """The person's faces, with those in earlier versions of edited photos."""
    return library.column(
        """SELECT face FROM members WHERE person = ?1 OR (
            person IS NULL AND photo NOT IN (SELECT photo FROM locations WHERE photo NOT NULL)
            AND coalesce(decided_person, cluster) IN (
                SELECT ?1 UNION SELECT cluster FROM members WHERE person = ?1))""",
        person,
    )


def forget_faces(library: Library, faces: Sequence[int]) -> None:
    """Erases faces, keeping only where they were, so that a later scan leaves them out."""
    with _erasing(library, faces):
        rows = library.db.execute(
            f"""SELECT digest, width, height, x, y, w, h FROM faces JOIN photos ON photos.id = photo
            WHERE faces.id {IN_LIST}""",
            (listed(faces),),
        ).fetchall()
        library.db.executemany(
            "INSERT OR IGNORE INTO forgotten_faces VALUES (?, ?, ?, ?, ?)",
            ((digest, *Area.of_box(box, width, height)) for digest, width, height, *box in rows),
        )


def forget_folder(library: Library, folder: Path) -> None:
    """Erases a folder's photos. Later scans leave out the folder, and those photos wherever they go."""
    with library.writing() as db:
        paths = paths_under(library, folder)
        db.execute("INSERT OR IGNORE INTO forgotten_folders VALUES (?)", (os.fsencode(folder),))
        db.execute(
            f"INSERT OR IGNORE INTO forgotten_photos SELECT digest, ? FROM photos WHERE id {IN_LIST}",
            (os.fsencode(folder), listed(_photos_at(library, paths)[0])),
        )
        others = lying_within(library.column("SELECT path FROM other_files"), [folder])
        db.executemany("DELETE FROM other_files WHERE path = ?", zip(others))
        drop_files(library, paths)


def allow_folder(library: Library, folder: Path) -> None:
    """Lets scans read a forgotten folder again."""
    with library.writing() as db:
        if not db.execute(f"DELETE FROM forgotten_folders WHERE {_UNDER}", _prefix(folder)).rowcount:
            raise UserError(f"{folder} is not a forgotten folder; `facekin status` lists those")
        db.execute("DELETE FROM forgotten_photos WHERE folder NOT IN (SELECT path FROM forgotten_folders)")
        db.execute("DELETE FROM locations WHERE status = 'forgotten'")


def drop_files(library: Library, paths: Sequence[bytes]) -> None:
    """Removes files, and every photo that is then in no file, such as an edited one's old version."""
    with library.writing() as db:
        db.executemany("DELETE FROM locations WHERE path = ?", zip(paths))
        photos = library.column(f"SELECT id FROM photos WHERE id NOT IN (SELECT photo FROM ({_HOLDINGS}))")
        if paths or photos:
            with _erasing(
                library, library.column(f"SELECT id FROM faces WHERE photo {IN_LIST}", listed(photos))
            ):
                db.execute(f"DELETE FROM photos WHERE id {IN_LIST}", (listed(photos),))


def wipe_traces(library: Library) -> None:
    """Rewrites the file, if anything was erased since that was last done."""
    if not library.get("unwiped"):
        return
    library.drop_search_index()
    for copy in library.backups_folder.glob(SAFETY_COPIES):
        copy.unlink()
    # The rewrite goes through a temporary copy, which may be too large for memory.
    library.db.executescript("PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY")
    if library.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        raise UserError(
            "the data is deleted, but another program is reading the library, so traces may remain on disk. "
            "Close it, then run `facekin prune` to wipe them"
        )
    library.set("unwiped", False)


@contextmanager
def _erasing(library: Library, faces: Sequence[int]) -> Iterator[None]:
    with library.writing() as db:
        chosen = listed(faces)
        people = library.column(
            f"SELECT DISTINCT coalesce(person, decided_person) FROM members WHERE face {IN_LIST}", chosen
        )
        yield
        db.execute(f"DELETE FROM faces WHERE id {IN_LIST}", (chosen,))
        recount(library, people)
        _erase_names(library, [person for person in people if person is not None])
        if faces:
            ask_for_whole_grouping(library)
            library.set("calibration", None)
        library.set("unwiped", True)
        library.drop_search_index()


def _erase_names(library: Library, people: Sequence[int]) -> None:
    """Of those who have no face left, and of anyone who was merged into them."""
    db = library.db
    gone = listed(
        library.column(
            f"""WITH RECURSIVE gone (id) AS (
                SELECT id FROM people WHERE id {IN_LIST} AND faces = 0
                    AND id NOT IN (SELECT decided_person FROM members WHERE decided_person NOT NULL)
                UNION SELECT person FROM decided_people JOIN gone ON held_as = gone.id
                    JOIN people ON people.id = person WHERE faces = 0)
            SELECT id FROM gone""",
            listed(people),
        )
    )
    db.execute(
        f"""UPDATE decisions SET text = 'A decision that involved someone since erased'
        WHERE id IN (SELECT decision FROM decided_people WHERE person {IN_LIST})""",
        (gone,),
    )
    db.execute(f"DELETE FROM decided_people WHERE person {IN_LIST}", (gone,))
    # An interrupted scan may still mean to look for a face under the name.
    names = set(library.column(f"SELECT name_key FROM people WHERE id {IN_LIST}", gone))
    sought = [name for name in library.column("SELECT DISTINCT name FROM sought") if name_key(name) in names]
    db.executemany("DELETE FROM sought WHERE name = ?", zip(sought))
    db.execute(f"UPDATE people SET name = NULL, name_key = NULL, ignored = 0 WHERE id {IN_LIST}", (gone,))
    db.execute(
        """DELETE FROM decisions WHERE NOT EXISTS (SELECT 1 FROM decided_faces WHERE decision = id)
        AND NOT EXISTS (SELECT 1 FROM decided_people WHERE decision = id)"""
    )


def _photos_at(library: Library, paths: Sequence[bytes]) -> tuple[set[int], set[int]]:
    """The photos that only these files hold, and those that other files hold too."""
    chosen = set(paths)
    here: set[int] = set()
    elsewhere: set[int] = set()
    for path, photo in library.db.execute(_HOLDINGS):
        (here if path in chosen else elsewhere).add(photo)
    return here - elsewhere, here & elsewhere


def _prefix(folder: Path) -> tuple[bytes, bytes]:
    path = os.fsencode(folder)
    return path, path.rstrip(os.sep.encode()) + os.sep.encode()
