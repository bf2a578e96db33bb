"""Applies a backup to the library."""

import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from facekin.pipeline.errors import UserError
from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.decisions import erasing
from facekin.pipeline.library.decisions.log import Decision, Verdict, ask_for_whole_grouping, deciding, settle
from facekin.pipeline.library.decisions.saved import Backup, SavedFace, SavedPerson, SavedPhoto
from facekin.pipeline.library.people import new_person, person_named
from facekin.pipeline.library.scanned.forgotten import erased
from facekin.pipeline.library.scanned.photos import StoredPhoto, faces_of, photo_by_digest, photo_by_id
from facekin.pipeline.wording import counted


def find_photo(library: Library, saved: SavedPhoto) -> StoredPhoto | None:
    """By content or, since tagging a file changes its bytes, by path and size."""
    found = photo_by_digest(library, saved.digest)
    if found and library.value("SELECT 1 FROM locations WHERE photo = ?", found.id):
        return found
    path = os.fsencode(saved.path)
    found = photo_by_id(library, library.value("SELECT photo FROM locations WHERE path = ?", path))
    return found if found and (found.width, found.height) == saved.size else None


def digest_of(library: Library, photo: int) -> bytes:
    return bytes(library.value("SELECT digest FROM photos WHERE id = ?", photo))


def forget_again(library: Library, backup: Backup, force: bool) -> int:
    """Erases what the backup says was forgotten, and returns the number of faces that went.

    Unless `force`, it refuses if the user has since decided anything about those faces.
    """
    decided = "SELECT count(*) FROM members JOIN decisions ON id = decision WHERE kind != 'import'"
    with library.writing() as db:
        before, decided_before = library.value("SELECT count(*) FROM faces"), library.value(decided)
        for folder, digests in backup.forgotten_folders.items():
            erasing.forget_folder(library, Path(folder))
            rows = [(digest, os.fsencode(folder)) for digest in digests]
            db.executemany("INSERT OR IGNORE INTO forgotten_photos VALUES (?, ?)", rows)
        moved = "SELECT path FROM forgotten_photos JOIN photos USING (digest) JOIN locations ON photo = id"
        if paths := library.column(moved):
            erasing.drop_files(library, paths)
        areas = [(digest, *area) for digest, area in backup.forgotten_faces]
        db.executemany("INSERT OR IGNORE INTO forgotten_faces VALUES (?, ?, ?, ?, ?)", areas)
        doomed = []
        for digest in {digest for digest, _ in backup.forgotten_faces}:
            if photo := photo_by_digest(library, digest):
                faces = faces_of(library, photo.id)
                gone = erased(library, digest, photo.width, photo.height, [face.box for face in faces])
                doomed += [
                    face.id for face, lost in zip(faces, gone, strict=True) if lost and not face.marked
                ]
        if doomed:
            erasing.forget_faces(library, doomed)
        if not force and (lost := decided_before - library.value(decided)):
            raise UserError(
                f"the backup had forgotten {counted(lost, 'face')} that you have since made decisions about. "
                "Nothing was changed; add --yes to erase them and restore the rest"
            )
        return int(before - library.value("SELECT count(*) FROM faces"))


def apply_backup(library: Library, backup: Backup, faces: Mapping[int, SavedFace]) -> Decision | None:
    """Makes the library's `faces` what was saved for them, as one decision; None if they already are."""
    with library.writing() as db:
        _restore_tags(library, faces)
        query = f"SELECT face, person, verdict, decided_person FROM members WHERE face {IN_LIST}"
        state = {row[0]: row[1:] for row in db.execute(query, (listed(faces),))}
        groups: defaultdict[tuple[Verdict, int | None], list[int]] = defaultdict(list)
        for face, saved in faces.items():
            if saved.verdict and face in state:
                groups[saved.verdict, saved.person if saved.verdict == "person" else None].append(face)
        taken: set[int | None] = {None}
        picks, people = [], {}
        for (verdict, saved_id), members in sorted(groups.items(), key=lambda group: -len(group[1])):
            person = None
            if saved_id is not None:
                wanted = backup.people[saved_id]
                holders = [state[face][2] or state[face][0] for face in members]
                person = _person_for(library, wanted, holders, taken)
                taken.add(person)
                query = "SELECT name, ignored FROM people WHERE id = ?"
                if db.execute(query, (person,)).fetchone() != wanted:
                    people[person] = wanted
            changing = [face for face in members if state[face][1:] != (verdict, person) or person in people]
            picks += [(changing, verdict, person)] if changing else []
        now = {saved.id: face for face, saved in faces.items() if face in state}
        pairs = {(now[a], now[b]) for a, b in backup.apart if a in now and b in now}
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
            entry.keep_apart(pairs)
        ask_for_whole_grouping(library)
    return entry.decision


def _person_for(
    library: Library, saved: SavedPerson, holders: Sequence[int | None], taken: set[int | None]
) -> int:
    """The one with that name, else the nameless one who has most of the faces, else a new one."""
    if saved.name and (named := person_named(library, saved.name)):
        return named.id
    for holder, _ in Counter(holders).most_common():
        if holder is not None and holder not in taken:
            name, ignored = library.db.execute(
                "SELECT name, ignored FROM people WHERE id = ?", (holder,)
            ).fetchone()
            if name is None and (saved.ignored or not ignored):
                return holder
    return new_person(library)


def _restore_tags(library: Library, faces: Mapping[int, SavedFace]) -> None:
    """A scan of the rebuilt library has read every name in the files again, even those the user took back."""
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
