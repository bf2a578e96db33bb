"""Selects photos and videos by who is in them, when they were taken and where their files are."""

import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from facekin.pipeline.library.database import IN_LIST, Library, listed

Condition = tuple[str, list[object]]
"""SQL for a WHERE clause, and the values of its placeholders."""


class PhotoFilter(NamedTuple):
    people: Sequence[int] = ()
    """All of them are in the photo."""
    start: datetime | None = None
    end: datetime | None = None
    """The first moment that is left out."""
    without: Sequence[int] = ()
    """None of them is in the photo."""
    only: bool = False
    """Every face is one of `people` or an ignored stranger. An unsorted face may be anyone, so it counts."""
    folders: Sequence[Path] = ()
    """Some version of the picture has a file in one of these absolute folders, at any depth."""


def matching(wanted: PhotoFilter) -> Condition:
    """The condition on `photos` for the best version of each picture that passes the filter."""
    everyone = set(wanted.people)
    terms: list[Condition] = [("photos.counted", [])]
    if everyone:
        holding_all = f"""photos.id IN (SELECT photo FROM members WHERE person {IN_LIST}
            GROUP BY photo HAVING count(DISTINCT person) = ?)"""
        terms.append((holding_all, [listed(everyone), len(everyone)]))
    if wanted.without:
        holding_any = f"SELECT photo FROM members WHERE person {IN_LIST}"
        terms.append((f"photos.id NOT IN ({holding_any})", [listed(wanted.without)]))
    if wanted.only:
        others = f"""SELECT 1 FROM faces CROSS JOIN members ON face = faces.id
            LEFT JOIN people ON people.id = person
            WHERE faces.photo = photos.id AND verdict IS NOT 'not_a_face'
                AND (person IS NULL OR NOT ignored AND person NOT {IN_LIST})"""
        terms.append((f"NOT EXISTS ({others})", [listed(everyone)]))
    if wanted.folders:
        inside, values = _in_folders(wanted.folders)
        pictures = (
            "SELECT coalesce(best, id) FROM locations CROSS JOIN photos ON id = photo WHERE NOT missing"
        )
        terms.append((f"photos.id IN ({pictures} AND {inside})", values))
    for sign, moment in ((">=", wanted.start), ("<", wanted.end)):
        if moment:
            terms.append((f"shot_at {sign} ?", [moment.isoformat(timespec="seconds")]))
    return " AND ".join(sql for sql, _ in terms), [value for _, values in terms for value in values]


def on_disk(wanted: PhotoFilter) -> Condition:
    """`matching`, less the pictures of which the last scan found no file."""
    where, values = matching(wanted)
    found = "SELECT 1 FROM locations WHERE NOT missing AND photo"
    lesser = "SELECT id FROM photos AS version WHERE version.best = photos.id"
    # The first test is the quick one, and settles nearly every photo.
    whole = "photos.id NOT IN (SELECT photo FROM locations WHERE missing AND photo NOT NULL)"
    return f"{where} AND ({whole} OR EXISTS ({found} = photos.id) OR EXISTS ({found} IN ({lesser})))", values


def undated_left_out(library: Library, wanted: PhotoFilter) -> int:
    """How many pictures fail the filter only because they have no date."""
    if not (wanted.start or wanted.end):
        return 0
    where, values = on_disk(wanted._replace(start=None, end=None))
    return int(library.value(f"SELECT count(*) FROM photos WHERE shot_at IS NULL AND {where}", *values))


def matching_files(library: Library, wanted: PhotoFilter) -> list[dict[str, Any]]:
    """The `path`, `photo`, `taken_at` and `duration` of each picture's files, oldest first.

    A picture is listed in one version, the best that has a file in the wanted folders, with each exact copy.
    """
    (where, values), (inside, folders) = matching(wanted), _in_folders(wanted.folders)
    rows = library.db.execute(
        f"""WITH chosen AS (SELECT id AS picture, shot_at AS shot FROM photos WHERE {where})
        SELECT path, id, picture, shot, duration FROM photos
        JOIN chosen ON picture = coalesce(best, id) CROSS JOIN locations ON photo = id
        WHERE NOT missing AND {inside} ORDER BY best NOT NULL, width * height DESC, id""",
        (*values, *folders),
    )
    versions: dict[int, int] = {}
    found = [
        {"path": os.fsdecode(path), "photo": photo, "taken_at": taken_at, "duration": duration}
        for path, photo, picture, taken_at, duration in rows
        if versions.setdefault(picture, photo) == photo
    ]
    return sorted(found, key=lambda row: (row["taken_at"] is None, row["taken_at"], row["path"]))


def folders_with_photos(library: Library) -> list[str]:
    """The folders that hold scanned photos at any depth, less those above all of them, sorted."""
    paths = library.column("SELECT path FROM locations WHERE photo NOT NULL AND NOT missing")
    direct = {os.fsdecode(stem) for stem in {path.rpartition(os.sep.encode())[0] for path in paths}} - {""}
    found, level = set(direct), direct
    while level := {folder.rpartition(os.sep)[0] for folder in level} - found - {""}:
        found |= level
    above_all = {
        folder for folder in found - direct if all(each.startswith(folder + os.sep) for each in direct)
    }
    return sorted(found - above_all)


def _in_folders(folders: Sequence[Path]) -> Condition:
    """The condition on `locations`, as ranges of paths so that it uses the index."""
    if not folders:
        return "TRUE", []
    separator = os.sep.encode()
    stems = [os.fsencode(folder).rstrip(separator) for folder in folders]
    ranges = " OR ".join(["path >= ? AND path < ?"] * len(stems))
    return f"({ranges})", [stem + end for stem in stems for end in (separator, bytes([separator[0] + 1]))]
