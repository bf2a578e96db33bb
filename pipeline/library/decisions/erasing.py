"""Removes face data for good: from the tables, the file's free pages, the write-ahead log and the index."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from facekin.pipeline.errors import UserError
from facekin.pipeline.files import lying_within
from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.decisions.erasing_names import erase_names, with_merged
from facekin.pipeline.library.decisions.log import UNDONE_MARKS, UNTIED_PEOPLE, ask_for_whole_grouping
from facekin.pipeline.library.decisions.versions import link_versions
from facekin.pipeline.library.migrations import SAFETY_COPIES
from facekin.pipeline.library.people import recount
from facekin.pipeline.library.scanned import forgotten
from facekin.pipeline.library.scanned.photo_tags import forget_names

_UNDER = "(path = ?1 OR substr(path, 1, length(?2)) = ?2)"
_HOLDINGS = "SELECT path, photo FROM locations WHERE photo NOT NULL UNION ALL SELECT path, photo FROM damaged"


class LostDecision(NamedTuple):
    path: str | None
    """Where the face's photo last was, if that is known."""
    name: str | None


class Removal(NamedTuple):
    """Some files to take out of the library, and all that would go with them."""

    paths: list[bytes]
    photos: list[int]
    """Those that no other file holds."""
    replaced: list[int]
    """Photos whose files hold something else by now."""
    faces: list[int]
    """Those of both kinds of photo."""
    lost: list[LostDecision]
    """One for each decided face that lives on in no other version of its picture."""
    copies_elsewhere: int
    """Pictures that stay, since another file holds a copy or another version."""


def paths_under(library: Library, *folders: Path) -> list[bytes]:
    """The library's files within these resolved folders; with none given, all of them."""
    paths: list[bytes] = library.column("SELECT path FROM locations ORDER BY path")
    return lying_within(paths, folders) if folders else paths


def removal(library: Library, folders: Sequence[Path], paths: Sequence[bytes] | None = None) -> Removal:
    """What would go with these `paths`, by default all within `folders`, and with the replaced photos there.

    No folders means everywhere. A replaced photo whose path is not known counts as being in every folder.
    """
    replaced = library.db.execute(
        """SELECT id, path FROM photos LEFT JOIN former_locations ON photo = id
        WHERE NOT counted AND NOT located AND id NOT IN (SELECT photo FROM damaged)"""
    ).fetchall()
    within = {None, *lying_within([path for _, path in replaced if path], folders)}
    return removal_of_files(
        library,
        paths_under(library, *folders) if paths is None else paths,
        {photo: path for photo, path in replaced if path in within or not folders},
    )


def removal_of_files(
    library: Library, paths: Sequence[bytes], replaced: Mapping[int, bytes | None] | None = None
) -> Removal:
    """What would go with these files, and with these `replaced` photos, which come with their last paths."""
    chosen, here, elsewhere = set(paths), {}, set()
    for path, photo in library.db.execute(_HOLDINGS) if paths else ():
        if path in chosen:
            here[photo] = path
        else:
            elsewhere.add(photo)
    leaving = {photo: path for photo, path in here.items() if photo not in elsewhere}
    last_paths = {**leaving, **(replaced or {})}
    photos = listed(last_paths)
    lost = library.db.execute(
        f"""SELECT photo, name FROM members LEFT JOIN people ON id = coalesce(decided_person, person)
        WHERE photo {IN_LIST} AND NOT passed_on AND (decision NOT NULL OR person IN ({UNTIED_PEOPLE}))
            AND NOT EXISTS (SELECT 1 FROM faces WHERE same_as = face AND faces.photo NOT {IN_LIST})""",
        (photos, photos),
    )
    versions = library.db.execute("SELECT id, best FROM photos WHERE NOT counted AND best NOT NULL")
    parted = {best for lesser, best in versions if (lesser in leaving) != (best in leaving)}
    return Removal(
        list(paths),
        list(leaving),
        list(replaced or ()),
        library.column(f"SELECT id FROM faces WHERE photo {IN_LIST}", photos),
        [LostDecision(last_paths[photo] and os.fsdecode(last_paths[photo]), name) for photo, name in lost],
        len(here) - len(leaving) + len(parted),
    )


def faces_to_forget(library: Library, person: int) -> list[int]:
    """The person's faces, with those in replaced photos and those whose marking was undone."""
    return library.column(
        f"""WITH theirs AS (SELECT value FROM json_each(?2)
            UNION SELECT id FROM members JOIN people ON id = cluster WHERE person = ?1 AND faces = 0)
        SELECT face FROM members WHERE person = ?1
        UNION SELECT face FROM faces JOIN members ON face = id
            WHERE faces.photo IN (SELECT id FROM photos WHERE NOT counted)
            AND person IS NULL AND same_as IS NULL AND iif(verdict IS NULL, cluster, decided_person) IN theirs
        UNION SELECT face FROM decided_faces WHERE person IN theirs AND face IN ({UNDONE_MARKS})
            AND (SELECT decision FROM members WHERE face = decided_faces.face) IS NULL""",
        person,
        listed(with_merged(library, [person])),
    )


def forget_faces(library: Library, faces: Sequence[int]) -> None:
    """Erases faces, keeping only where they were, so that a later scan leaves them out."""
    with library.writing():
        forget_names(library, _delete_faces(library, forgotten.forget_faces(library, faces)))


def forget_folder(library: Library, folder: Path, going: Removal) -> None:
    """Erases a folder's photos. Later scans leave out the folder, and those photos wherever they go."""
    with library.writing() as db:
        db.execute("INSERT OR IGNORE INTO forgotten_folders VALUES (?)", (os.fsencode(folder),))
        forgotten.forget_photos(library, going.photos, folder)
        others = lying_within(library.column("SELECT path FROM other_files"), [folder])
        db.executemany("DELETE FROM other_files WHERE path = ?", zip(others))
        drop(library, going)


def allow_folder(library: Library, folder: Path) -> None:
    """Lets scans read a forgotten folder again."""
    with library.writing() as db:
        if not db.execute(f"DELETE FROM forgotten_folders WHERE {_UNDER}", _prefix(folder)).rowcount:
            raise UserError(f"{folder} is not a forgotten folder; `facekin status` lists those")
        db.execute("DELETE FROM forgotten_photos WHERE folder NOT IN (SELECT path FROM forgotten_folders)")
        db.execute("DELETE FROM locations WHERE status = 'forgotten'")


def drop(library: Library, going: Removal) -> None:
    """Removes the files and photos, with their faces."""
    if not (going.paths or going.replaced):
        return
    with library.writing() as db:
        db.executemany("DELETE FROM locations WHERE path = ?", zip(going.paths))
        link_versions(library)
        _delete_faces(library, going.faces)
        db.execute(f"DELETE FROM photos WHERE id {IN_LIST}", (listed(going.photos + going.replaced),))
        db.execute("DELETE FROM former_locations WHERE (SELECT located FROM photos WHERE id = photo)")


def wipe_traces(library: Library) -> None:
    """If anything was erased since the last call, rewrites the database and deletes its copies."""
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


def _delete_faces(library: Library, faces: Sequence[int]) -> list[str]:
    """Deletes faces and what was derived from them. Returns the names of the people who went with them."""
    chosen = listed(faces)
    query = f"SELECT DISTINCT coalesce(person, decided_person) FROM members WHERE face {IN_LIST}"
    people = library.column(query, chosen)
    library.db.execute(f"DELETE FROM faces WHERE id {IN_LIST}", (chosen,))
    recount(library, people)
    if faces:
        ask_for_whole_grouping(library)
        library.set("calibration", None)
    library.set("unwiped", True)
    library.drop_search_index()
    return erase_names(library, filter(None, people))


def _prefix(folder: Path) -> tuple[bytes, bytes]:
    path = os.fsencode(folder)
    return path, path.rstrip(os.sep.encode()) + os.sep.encode()
