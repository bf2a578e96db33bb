"""The decisions that stand, as a backup."""

import os
from collections import defaultdict

from facekin.pipeline.areas import Area
from facekin.pipeline.library.database import Library
from facekin.pipeline.library.decisions.saved import Backup, SavedFace, SavedPerson, SavedPhoto


def collect_backup(library: Library) -> Backup:
    backup = Backup()
    with library.reading() as db:
        tags: defaultdict[int, dict[str, str]] = defaultdict(dict)
        for face, name, state in db.execute("SELECT face, name, state FROM tags WHERE state != 'waiting'"):
            tags[face][name] = state
        people = {
            id_: SavedPerson(name, bool(ignored))
            for id_, name, ignored in db.execute("SELECT id, name, ignored FROM people")
        }
        # If the photos that a name was given on are gone, the faces that joined later carry it.
        rows = db.execute(
            """WITH untied AS (SELECT id FROM people WHERE (name NOT NULL OR ignored)
                AND NOT EXISTS (SELECT 1 FROM members WHERE person = id AND decided_person = id))
            SELECT digest, width, height,
                coalesce((SELECT min(path) FROM locations WHERE locations.photo = photos.id),
                    (SELECT min(path) FROM damaged WHERE damaged.photo = photos.id)) AS path,
                face, marked, iif(person IN untied, 'person', verdict),
                iif(person IN untied, person, decided_person), x, y, w, h
            FROM members CROSS JOIN faces ON faces.id = face CROSS JOIN photos ON photos.id = faces.photo
            WHERE (verdict NOT NULL OR person IN untied OR face IN (SELECT face FROM tags)
                OR face IN (SELECT a FROM apart UNION SELECT b FROM apart)) AND path NOT NULL
            ORDER BY path, x, y"""
        )
        for digest, width, height, path, face, marked, verdict, person, *box in rows:
            if not backup.photos or backup.photos[-1].digest != digest:
                backup.photos.append(SavedPhoto(digest, os.fsdecode(path), (width, height), []))
            area = Area.of_box(box, width, height)
            backup.photos[-1].faces.append(SavedFace(face, area, verdict, person, bool(marked), tags[face]))
            if person is not None:
                backup.people[person] = people[person]
        backup.people = dict(sorted(backup.people.items()))
        backup.apart = db.execute("SELECT DISTINCT a, b FROM apart ORDER BY a, b").fetchall()
        backup.forgotten_faces = [
            (row[0], Area(*row[1:])) for row in db.execute("SELECT * FROM forgotten_faces")
        ]
        for folder in library.column("SELECT path FROM forgotten_folders"):
            digests = library.column("SELECT digest FROM forgotten_photos WHERE folder = ?", folder)
            backup.forgotten_folders[os.fsdecode(folder)] = digests
    return backup
