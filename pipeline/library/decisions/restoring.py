"""Applies a backup to the library."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from facekin.pipeline.areas import Area
from facekin.pipeline.errors import UserError
from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.decisions import erasing
from facekin.pipeline.library.decisions.log import (
    UNTIED_PEOPLE,
    Decision,
    Verdict,
    ask_for_whole_grouping,
    deciding,
    settle,
)
from facekin.pipeline.library.decisions.saved import Backup, SavedFace, SavedPerson, SavedPhoto, place_of
from facekin.pipeline.library.people import new_person, person_named
from facekin.pipeline.library.scanned import forgotten
from facekin.pipeline.library.scanned.photo_tags import is_forgotten_name
from facekin.pipeline.library.scanned.places import Place
from facekin.pipeline.wording import counted


class Present(NamedTuple):
    """What the library holds of a saved photo."""

    photo: int
    digest: bytes
    size: tuple[int, int]
    measurable: bool
    """A face can be added: it is its picture's best version, no video, and of the present face model."""
    by_path: bool
    """Only its path and size match, so it may be another picture."""
    faces: list[tuple[int, Place]]
    """With the id of the same face in the picture's best version."""


def find_photos(library: Library, photos: Sequence[SavedPhoto]) -> Iterator[tuple[SavedPhoto, Present]]:
    """Finds each saved photo by its bytes, else by its pixels, else by its path and size."""
    db, model = library.db, library.get("face_model")
    query = """SELECT id, digest, width, height, counted AND duration IS NULL AND face_model = ? FROM photos
        WHERE located AND """
    faces = """SELECT coalesce(same_as, id), x, y, w, h, second, first_second, last_second FROM faces
        WHERE photo = ?"""
    for saved in photos:
        rows = db.execute(query + "digest = ?", (model, saved.digest)).fetchall()
        rows = rows or db.execute(query + "pixels = ?", (model, saved.pixels)).fetchall()
        by_path = not rows
        if by_path and saved.path and not saved.replaced:
            at_path = "id = (SELECT photo FROM locations WHERE path = ?) AND (width, height) = (?, ?)"
            rows = db.execute(query + at_path, (model, os.fsencode(saved.path), *saved.size)).fetchall()
        for photo, digest, width, height, measurable in rows:
            stored = [
                (row[0], place_of((*Area.of_box(row[1:5], width, height), *row[5:])))
                for row in db.execute(faces, (photo,))
            ]
            yield saved, Present(photo, digest, (width, height), bool(measurable), by_path, stored)


def forget_again(library: Library, backup: Backup, force: bool) -> int:
    """Erases what the backup says was forgotten, and returns the number of faces that went.

    Unless `force`, it refuses if the user has since decided anything about those faces.
    """
    decided = "SELECT count(*) FROM members JOIN decisions ON id = decision WHERE kind != 'import'"
    with library.writing() as db:
        before, decided_before = library.value("SELECT count(*) FROM faces"), library.value(decided)
        _forget_folders(library, backup.forgotten_folders)
        for digest, place in backup.forgotten_faces:
            forgotten.remember(library, digest, [place])
        db.executemany("INSERT OR IGNORE INTO forgotten_mosaics VALUES (?, ?)", backup.forgotten_mosaics)
        db.executemany("INSERT OR IGNORE INTO forgotten_names VALUES (?)", zip(backup.forgotten_names))
        if backup.forgotten_faces and (doomed := forgotten.stored_faces(library)):
            erasing.forget_faces(library, doomed)
        if not force and (lost := decided_before - library.value(decided)):
            raise UserError(
                f"the backup had forgotten {counted(lost, 'face')} that you have since made decisions about. "
                "Nothing was changed; add --yes to erase them and restore the rest"
            )
        return int(before - library.value("SELECT count(*) FROM faces"))


def _forget_folders(library: Library, folders: Mapping[str, list[bytes]]) -> None:
    """Erases the photos in these folders and, wherever they are now, those with these digests."""
    holders = "SELECT path FROM photos JOIN locations ON photo = id WHERE digest = ?1 OR pixels = ?1"
    for name, digests in folders.items():
        paths = erasing.paths_under(library, folder := Path(name))
        for digest in digests:
            if not forgotten.is_forgotten(library, digest):
                library.db.execute("INSERT INTO forgotten_photos VALUES (?, ?)", (digest, os.fsencode(name)))
                paths += library.column(holders, digest)
        going = erasing.removal(library, [folder], paths) if paths else erasing.removal_of_files(library, [])
        erasing.forget_folder(library, folder, going)


def undecided_files(library: Library, spared: Collection[int]) -> list[bytes]:
    """The files with none of the faces `spared`, and no face that the user has decided about."""
    return library.column(
        f"""WITH kept AS (
            SELECT face FROM decided_faces JOIN decisions ON id = decision WHERE kind != 'import'
            UNION SELECT a FROM decided_apart UNION SELECT b FROM decided_apart
            UNION SELECT face FROM members WHERE person IN ({UNTIED_PEOPLE})
            UNION SELECT value FROM json_each(?))
        SELECT path FROM locations
        WHERE photo IS NULL OR photo NOT IN (SELECT photo FROM faces WHERE id IN kept)""",
        listed(spared),
    )


def restore_exported(library: Library, backup: Backup, faces: Mapping[int, SavedFace]) -> None:
    """Records whose the backup's exported folders and archives are. Call it after `apply_backup`."""
    face_of = {saved.person: face for face, saved in faces.items() if saved.verdict == "person"}
    library.db.executemany(
        """INSERT OR IGNORE INTO exported_people
        SELECT ?, decided_person FROM members WHERE face = ? AND decided_person NOT NULL""",
        ((os.fsencode(path), face_of.get(person)) for path, person in backup.exported.items()),
    )


def apply_backup(library: Library, backup: Backup, faces: Mapping[int, SavedFace]) -> Decision | None:
    """Makes the library's `faces` what was saved for them, as one decision; None if they already are."""
    with library.writing() as db:
        _restore_tags(library, faces)
        db.executemany(
            "INSERT OR REPLACE INTO name_questions SELECT ?, id, 1 FROM faces WHERE id = ?",
            [
                (name, face)
                for face, saved in faces.items()
                for name in saved.declined
                if not is_forgotten_name(library, name)
            ],
        )
        query = f"SELECT face, person, verdict, decided_person FROM members WHERE face {IN_LIST}"
        state = {row[0]: row[1:] for row in db.execute(query, (listed(faces),))}
        face_of = {saved.id: face for face, saved in faces.items() if face in state}
        groups: defaultdict[tuple[Verdict, int | None], list[int]] = defaultdict(list)
        for face, saved in faces.items():
            if saved.verdict and face in state:
                groups[saved.verdict, saved.person if saved.verdict == "person" else None].append(face)
        taken: set[int | None] = {None}
        picks, people = [], {}
        for (verdict, saved_id), members in sorted(groups.items(), key=lambda group: -len(group[1])):
            person = None
            if saved_id is not None:
                holders = [state[face][2] or state[face][0] for face in members]
                person = _person_for(library, wanted := backup.people[saved_id], holders, taken)
                taken.add(person)
                now = _attributes(library, person)
                cover = face_of.get(wanted.cover or 0)
                wanted = wanted._replace(born=wanted.born or now.born, cover=cover or now.cover)
                if wanted != now:
                    people[person] = wanted
            changing = [face for face in members if state[face][1:] != (verdict, person) or person in people]
            picks += [(changing, verdict, person)] if changing else []
        pairs = {(face_of[a], face_of[b]) for a, b in backup.apart if a in face_of and b in face_of}
        pairs -= set(db.execute("SELECT a, b FROM apart"))
        if not (picks or pairs):
            return None
        text = f"Restored {counted(sum(len(pick[0]) for pick in picks), 'face')} from a backup"
        with deciding(library, "restore", text) as entry:
            for pick in picks:
                entry.pick(*pick)
            for person, wanted in people.items():
                entry.name(person, wanted.name or "")
                entry.ignore(person, wanted.ignored)
                if wanted.born:
                    entry.set_born(person, wanted.born)
                if wanted.cover:
                    entry.set_cover(person, wanted.cover)
            entry.keep_apart(pairs)
        # The undecided faces of someone who has lost faces, or gained a birth date, are placed again.
        unsure = {state[face][0] for chosen, _, to in picks for face in chosen if state[face][0] != to}
        unsure |= {person for person, wanted in people.items() if wanted.born}
        db.execute(
            f"UPDATE members SET placed = 0 WHERE verdict IS NULL AND person {IN_LIST}",
            (listed(filter(None, unsure)),),
        )
    return entry.decision


def _attributes(library: Library, person: int) -> SavedPerson:
    query = "SELECT name, ignored, born, cover FROM people WHERE id = ?"
    return SavedPerson(*library.db.execute(query, (person,)).fetchone())


def _person_for(
    library: Library, saved: SavedPerson, holders: Sequence[int | None], taken: set[int | None]
) -> int:
    """The person with that name, else the nameless one who has most of the faces, else a new one."""
    if saved.name and (named := person_named(library, saved.name)):
        return named.id
    for holder, _ in Counter(holders).most_common():
        if holder is not None and holder not in taken:
            now = _attributes(library, holder)
            if now.name is None and (saved.ignored or not now.ignored):
                return holder
    return new_person(library)


def _restore_tags(library: Library, faces: Mapping[int, SavedFace]) -> None:
    """Records which names have travelled in XMP, and withdraws imports that the user had undone.

    The scan of a rebuilt library has imported every name in the files again, those included.
    """
    db, declined = library.db, []
    for face, saved in faces.items():
        if not saved.tags:
            continue
        seen = library.column("SELECT name FROM tags WHERE face = ?", face)
        if saved.verdict is None and saved.tags.keys() >= set(seen):
            imports = "decision IN (SELECT id FROM decisions WHERE kind = 'import')"
            if db.execute(f"DELETE FROM decided_faces WHERE face = ? AND {imports}", (face,)).rowcount:
                declined.append(face)
        db.executemany(
            "INSERT OR REPLACE INTO tags SELECT id, ?2, ?3, NULL FROM faces WHERE id = ?1",
            ((face, name, state) for name, state in saved.tags.items()),
        )
    if declined:
        people = library.column(f"SELECT DISTINCT person FROM members WHERE face {IN_LIST}", listed(declined))
        settle(library, declined)
        for person in people:
            if not library.value("SELECT 1 FROM members WHERE decided_person = ?", person):
                db.execute("DELETE FROM decided_people WHERE person = ?", (person,))
                settle(library, [], [person])
        ask_for_whole_grouping(library)
