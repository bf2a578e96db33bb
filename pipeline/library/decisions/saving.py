"""Collects the decisions that stand, for a backup."""

import hashlib
import os
from collections import defaultdict

from facekin.pipeline.areas import Area
from facekin.pipeline.library.database import Library
from facekin.pipeline.library.decisions.log import UNTIED_PEOPLE
from facekin.pipeline.library.decisions.saved import Backup, SavedFace, SavedPerson, SavedPhoto, place_of
from facekin.pipeline.library.scanned.file_tags import exported_people
from facekin.pipeline.library.scanned.photo_tags import waiting_portraits
from facekin.pipeline.library.scanned.remembered import recall

_DECLINED = "SELECT face, name FROM name_questions WHERE declined"


def unlogged_choices(library: Library) -> str | None:
    """A digest of the user's choices that a backup holds and the history does not; None if there are none."""
    known = recall(library)
    choices = (
        known.exclude,
        not known.videos,
        library.column("SELECT path FROM portraits"),
        library.db.execute(_DECLINED).fetchall(),
    )
    return hashlib.sha256(ascii(choices).encode()).hexdigest() if any(choices) else None


def collect_backup(library: Library) -> Backup:
    with library.reading() as db:
        photos, known = _decided_photos(library), recall(library)
        present = {face.person for photo in photos for face in photo.faces}
        people = db.execute("SELECT id, name, ignored, born, cover FROM people ORDER BY id")
        return Backup(
            {
                id_: SavedPerson(name, bool(hidden), *rest)
                for id_, name, hidden, *rest in people
                if id_ in present
            },
            photos,
            db.execute("SELECT DISTINCT a, b FROM apart ORDER BY a, b").fetchall(),
            [
                (row[0], place_of(row[1:]))
                for table in ("forgotten_faces", "forgotten_video_faces")
                for row in db.execute(f"SELECT * FROM {table}")
            ],
            {
                os.fsdecode(folder): library.column(
                    "SELECT digest FROM forgotten_photos WHERE folder = ?", folder
                )
                for folder in library.column("SELECT path FROM forgotten_folders")
            },
            db.execute("SELECT mosaic, digest FROM forgotten_mosaics").fetchall(),
            library.column("SELECT digest FROM forgotten_names"),
            known.exclude,
            known.videos,
            {portrait.path: portrait.name for portrait in waiting_portraits(library)},
            {str(path): who for path, who in exported_people(library).items() if who and who in present},
        )


def _decided_photos(library: Library) -> list[SavedPhoto]:
    """Every version of each picture with a decided face; replaced ones only if no other has the decision."""
    tags: defaultdict[int, dict[str, str]] = defaultdict(dict)
    for face, name, state in library.db.execute(
        "SELECT face, name, state FROM tags WHERE state != 'waiting'"
    ):
        tags[face][name] = state
    declined: defaultdict[int, list[str]] = defaultdict(list)
    for face, name in library.db.execute(_DECLINED):
        declined[face].append(name)
    rows = library.db.execute(
        f"""WITH untied AS ({UNTIED_PEOPLE}), decided AS (
            SELECT face, iif(person IN untied, 'person', verdict) AS verdict,
                iif(person IN untied, person, decided_person) AS person, passed_on
            FROM members WHERE decision NOT NULL OR person IN untied OR face IN (SELECT face FROM tags)
                OR face IN (SELECT a FROM apart UNION SELECT b FROM apart)
                OR face IN (SELECT face FROM ({_DECLINED}))
        ), copies AS (
            SELECT decided.*, faces.* FROM decided CROSS JOIN faces ON id = face WHERE same_as IS NULL
            UNION ALL SELECT decided.*, faces.* FROM decided CROSS JOIN faces ON same_as = face
        )
        SELECT digest, pixels, width, height, located,
            coalesce((SELECT min(path) FROM locations WHERE locations.photo = photos.id),
                (SELECT min(path) FROM damaged WHERE damaged.photo = photos.id),
                (SELECT path FROM former_locations WHERE former_locations.photo = photos.id)) AS path,
            face, marked, verdict, person, x, y, w, h, second, first_second, last_second
        FROM copies CROSS JOIN photos ON photos.id = photo WHERE located OR NOT passed_on
        ORDER BY path, digest, second, x, y"""
    )
    photos: list[SavedPhoto] = []
    for digest, pixels, width, height, located, path, face, marked, verdict, person, *row in rows:
        if not photos or photos[-1].digest != digest:
            photos.append(
                SavedPhoto(digest, path and os.fsdecode(path), (width, height), [], pixels, not located)
            )
        place = place_of((*Area.of_box(row, width, height), *row[4:]))
        names = tags.get(face, {}), declined.get(face, ())
        photos[-1].faces.append(SavedFace(face, place, verdict, person, bool(marked), *names))
    return photos
