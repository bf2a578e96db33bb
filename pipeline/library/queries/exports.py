"""What the exports read. Every list is in an order that does not depend on ids."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from facekin.features.records import Box
from facekin.pipeline.library.database import IN_LIST, Library, listed
from facekin.pipeline.library.queries.photo_filter import PhotoFilter, matching

_MEMBER = "JOIN members ON members.face = coalesce(faces.same_as, faces.id)"
"""A face in a lesser version of a picture is whoever the same face is in the best version."""
_UTC_OFFSET = """iif(utc_offset IS NULL, NULL,
    printf('%s%02d:%02d', iif(utc_offset < 0, '-', '+'), abs(utc_offset) / 60, abs(utc_offset) % 60))"""


class ExportedFace(NamedTuple):
    id: int
    box: Box
    name: str | None
    """None if the person has none, or is ignored."""
    confidence: float


class ExportedFile(NamedTuple):
    """A file as it was when it was scanned."""

    path: str
    size: int
    mtime_ns: int
    digest: bytes


class ExportedPhoto(NamedTuple):
    file: ExportedFile
    width: int
    height: int
    orientation: int
    faces: list[ExportedFace]


Picture = tuple[ExportedFile, ...]
"""The file of a picture's best version, then the clip of a Live Photo."""


def face_columns(library: Library, *, context: bool = False) -> dict[str, list[Any]]:
    """A row for each face in each file, less those that the user said are not faces.

    With `context` there are more columns, and only one file of each picture has rows.
    """
    more = f""", score, iif(day_only, date(shot_at), shot_at) AS taken_at, {_UTC_OFFSET} AS utc_offset,
        nullif(trim(coalesce(make, '') || ' ' || coalesce(model, '')), '') AS camera,
        latitude, longitude"""
    one_file = "AND counted AND path = (SELECT min(path) FROM locations WHERE photo = photos.id)"
    return _columns(
        library,
        f"""SELECT path AS photo, round(x, 1) AS x, round(y, 1) AS y, round(w, 1) AS w, round(h, 1) AS h,
            person, nullif(name, '') AS name, iif(person IS NULL, NULL, round(confidence, 4)) AS confidence,
            round(second, 3) AS second, members.face {more if context else ""}
        FROM locations JOIN photos ON photos.id = locations.photo
        JOIN faces ON faces.photo = photos.id {_MEMBER} LEFT JOIN people ON people.id = person
        WHERE verdict IS NOT 'not_a_face' {one_file if context else ""} ORDER BY path, second, x, y""",
    )


def photo_columns(library: Library) -> dict[str, list[Any]]:
    """A row for each file, scanned or skipped."""
    return _columns(
        library,
        f"""SELECT path AS photo, width, height, iif(day_only, date(taken_at), taken_at) AS taken_at,
            time_source, {_UTC_OFFSET} AS utc_offset, make, model, round(latitude, 6) AS latitude,
            round(longitude, 6) AS longitude, iif(missing, 'missing', status) AS status,
            round(duration, 3) AS duration,
            (SELECT min(path) FROM locations AS other WHERE other.photo = photos.best) AS version_of
        FROM locations LEFT JOIN photos ON photos.id = locations.photo ORDER BY path""",
    )


def photos_with_tags(library: Library, faces: Collection[int] | None = None) -> list[ExportedPhoto]:
    """Each file of each photo that has a named or tagged face, or else one of `faces`. Videos have none."""
    chosen = (
        "SELECT face FROM members JOIN people ON id = person WHERE name > '' UNION ALL SELECT face FROM tags"
    )
    if faces is not None:
        chosen = "SELECT value FROM json_each(?)"
    found: defaultdict[int, list[ExportedFace]] = defaultdict(list)
    with library.reading() as db:
        for photo, face, name, confidence, *box in db.execute(
            f"""WITH chosen AS ({chosen})
            SELECT faces.photo, faces.id, nullif(name, ''), coalesce(confidence, 1), x, y, w, h
            FROM faces {_MEMBER} LEFT JOIN people ON people.id = person AND NOT ignored
            WHERE faces.photo IN (SELECT photo FROM faces WHERE id IN chosen OR same_as IN chosen)
            ORDER BY faces.photo, x, y""",
            () if faces is None else (listed(faces),),
        ):
            found[photo].append(ExportedFace(face, tuple(box), name, confidence))
        rows = db.execute(
            f"""SELECT id, path, size, mtime_ns, digest, width, height, orientation
            FROM locations JOIN photos ON id = photo WHERE duration IS NULL AND id {IN_LIST} ORDER BY path""",
            (listed(found),),
        )
        return [
            ExportedPhoto(ExportedFile(os.fsdecode(path), size, mtime_ns, digest), w, h, turn, found[photo])
            for photo, path, size, mtime_ns, digest, w, h, turn in rows
        ]


def with_versions(library: Library, faces: Collection[int]) -> set[int]:
    """These faces, and the same faces in lesser versions of their pictures."""
    return {*faces, *library.column(f"SELECT id FROM faces WHERE same_as {IN_LIST}", listed(faces))}


def people_within(library: Library, faces: Collection[int]) -> dict[int, str | None]:
    """The id and name of each person who has no other faces than these."""
    query = f"""SELECT person, name FROM members JOIN people ON id = person WHERE face {IN_LIST}
        GROUP BY person HAVING count(*) >= people.faces"""
    return dict(library.db.execute(query, (listed(faces),)))


def digests_with(library: Library, faces: Collection[int]) -> set[bytes]:
    """The digests of the photos that these faces are in."""
    query = f"SELECT digest FROM faces JOIN photos ON photos.id = photo WHERE faces.id {IN_LIST}"
    return set(library.column(query, listed(faces)))


def outer_paths(library: Library) -> list[str]:
    """The first and the last path of the files with faces. What these two share, all of them do."""
    query = (
        "SELECT path FROM locations WHERE EXISTS (SELECT 1 FROM faces WHERE faces.photo = locations.photo)"
    )
    paths = (library.value(f"{query} ORDER BY path {order} LIMIT 1") for order in ("ASC", "DESC"))
    return [os.fsdecode(path) for path in paths if path]


def names_in_use(library: Library) -> set[str]:
    return set(library.column("SELECT name FROM people WHERE name > '' AND faces > 0"))


def pictures_by_person(library: Library, wanted: PhotoFilter) -> dict[tuple[int, str | None], list[int]]:
    """For the id and name of each person who is not ignored, their pictures that pass the filter.

    With `wanted.only`, a picture may hold that person besides those whom the filter asks for.
    """
    where, values = matching(wanted._replace(only=False))
    found: defaultdict[tuple[int, str | None], list[int]] = defaultdict(list)
    with library.reading() as db:
        for person, name, photo in db.execute(
            f"""SELECT DISTINCT person, nullif(name, ''), photo FROM members JOIN people ON people.id = person
            WHERE NOT ignored AND photo IN (SELECT id FROM photos WHERE {where})""",
            values,
        ):
            found[person, name].append(photo)
        for (person, name), photos in found.items() if wanted.only else ():
            where, values = matching(PhotoFilter([person, *wanted.people], only=True))
            query = f"SELECT id FROM photos WHERE id {IN_LIST} AND {where}"
            found[person, name] = library.column(query, listed(photos), *values)
    return {person: photos for person, photos in found.items() if photos}


def picture_files(library: Library, photos: Iterable[int]) -> dict[int, Picture]:
    """The files to export for these best versions. A lesser version stands in for one that is missing."""
    pictures: dict[int, Picture] = {}
    clips: dict[int, ExportedFile] = {}
    for picture, path, size, mtime_ns, digest, clip, clip_size, clip_mtime_ns in library.db.execute(
        f"""SELECT coalesce(best, id), own.path, own.size, own.mtime_ns, digest,
            clip.path, clip.size, clip.mtime_ns
        FROM photos JOIN locations AS own ON own.photo = id
        LEFT JOIN locations AS clip ON clip.still = own.path AND NOT clip.missing
        WHERE coalesce(best, id) {IN_LIST}
        ORDER BY own.missing, best NOT NULL, width * height DESC, own.path""",
        (listed(photos),),
    ):
        pictures.setdefault(picture, (ExportedFile(os.fsdecode(path), size, mtime_ns, digest),))
        if clip:
            clips.setdefault(picture, _clip(clip, clip_size, clip_mtime_ns, digest))
    return pictures | {picture: (*pictures[picture], clip) for picture, clip in clips.items()}


def files_of_photos(library: Library, photos: Iterable[int]) -> list[Path]:
    """The paths of `picture_files`, each clip after its still."""
    return [
        Path(file.path) for picture in sorted(picture_files(library, photos).values()) for file in picture
    ]


def files_like(library: Library, digest: bytes) -> list[ExportedFile]:
    """The files that hold the picture with this digest, though perhaps with other tags, or else its clip."""
    still, is_clip = digest.removesuffix(_CLIP), digest.endswith(_CLIP)
    rows = library.db.execute(
        f"""SELECT path, size, mtime_ns FROM locations WHERE {"still" if is_clip else "path"} IN (
            SELECT path FROM locations WHERE photo IN (
                SELECT id FROM photos WHERE digest = ?1
                    OR pixels = (SELECT pixels FROM photos WHERE digest = ?1)))""",
        (still,),
    )
    return [ExportedFile(os.fsdecode(path), size, mtime_ns, digest) for path, size, mtime_ns in rows]


_CLIP = b" clip"
"""A clip is not scanned, so it goes by its still's digest with this ending."""


def _clip(path: bytes, size: int, mtime_ns: int, still: bytes) -> ExportedFile:
    return ExportedFile(os.fsdecode(path), size, mtime_ns, still + _CLIP)


def _columns(library: Library, query: str) -> dict[str, list[Any]]:
    cursor = library.db.execute(query)
    rows = cursor.fetchall()
    columns = {column[0]: [row[i] for row in rows] for i, column in enumerate(cursor.description)}
    for name in columns.keys() & {"photo", "version_of"}:
        columns[name] = [path and os.fsdecode(path) for path in columns[name]]
    return columns
