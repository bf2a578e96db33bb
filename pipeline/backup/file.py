"""A backup as a JSON file."""

import json
import math
import os
from datetime import date
from pathlib import Path
from typing import Any, TypeVar, get_args

from facekin.pipeline.errors import UserError
from facekin.pipeline.files import replacing
from facekin.pipeline.library.decisions.log import Verdict
from facekin.pipeline.library.decisions.saved import Backup, SavedFace, SavedPerson, SavedPhoto, place_of
from facekin.pipeline.library.names import clean_name
from facekin.pipeline.library.scanned.places import Place

MARK, FORMAT = "facekin_backup", 2
LARGEST_FILE = 1 << 30
"""Bytes: several million decided faces."""

T = TypeVar("T")


def write_backup(backup: Backup, path: Path) -> None:
    """Writes one record a line, so that the file can be read, searched and compared. Only its owner may."""
    sections: dict[str, list[Any]] = {
        "people": [
            {"id": id_, "name": name, "ignored": ignored, **_present(born=born, cover=cover)}
            for id_, (name, ignored, born, cover) in backup.people.items()
        ],
        "photos": [
            {
                "sha256": digest.hex(),
                **_present(pixels=pixels and pixels.hex(), replaced=replaced),
                "path": where,
                "size": size,
                "faces": list(map(_face_record, faces)),
            }
            for digest, where, size, faces, pixels, replaced in backup.photos
        ],
        "apart": backup.apart,
        "forgotten_faces": [
            {"sha256": digest.hex(), **_place_record(place)} for digest, place in backup.forgotten_faces
        ],
        "forgotten_folders": [
            {"path": folder, "photos": [digest.hex() for digest in digests]}
            for folder, digests in backup.forgotten_folders.items()
        ],
        "forgotten_mosaics": [
            {"sha256": digest.hex(), "mosaic": mosaic.hex()} for mosaic, digest in backup.forgotten_mosaics
        ],
        "forgotten_names": [digest.hex() for digest in backup.forgotten_names],
        "exclude": backup.exclude,
        "portraits": [{"name": name, "path": where} for where, name in backup.portraits.items()],
        "exported": [{"person": person, "path": where} for where, person in backup.exported.items()],
    }
    encode = json.JSONEncoder(ensure_ascii=False).encode
    parts = (f'"{name}": [\n' + ",\n".join(map(encode, rows)) + "\n]" for name, rows in sections.items())
    text = f'{{"{MARK}": {FORMAT},\n"videos": {encode(backup.videos)},\n' + ",\n".join(parts) + "}\n"
    with replacing(path, 0o600) as file:
        # The bytes of a path that are not UTF-8 become JSON escapes, and read back as the same bytes.
        file.write(text.encode(errors="backslashreplace"))


def _present(**values: object) -> dict[str, object]:
    return {key: value for key, value in values.items() if value}


def _face_record(face: SavedFace) -> dict[str, object]:
    return {"id": face.id, **_place_record(face.place)} | _present(
        verdict=face.verdict, person=face.person, marked=face.marked, tags=face.tags, declined=face.declined
    )


def _place_record(place: Place) -> dict[str, object]:
    area = [round(value, 6) for value in place[:4]]
    return {"area": area, "seconds": [place.second, *place.span]} if place.span else {"area": area}


def read_backup(path: Path) -> Backup:
    """Raises `UserError`, naming the cause, for a file that is not a whole backup."""
    if path.stat().st_size > LARGEST_FILE:
        raise UserError(f"{path} is over 1 GB, so it is not a facekin backup")
    try:
        content = json.loads(path.read_bytes())
        if not isinstance(content, dict) or MARK not in content:
            raise UserError("`facekin backup` did not write it")
        if content[MARK] > FORMAT:
            raise UserError("it is from a newer facekin; upgrade facekin to restore it")
        return _parsed(content)
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not a usable facekin backup: it is not UTF-8 text") from error
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise UserError(f"{path} is not a usable facekin backup: its JSON is damaged at {where}") from error
    except KeyError as error:
        raise UserError(f"{path} is not a whole facekin backup: {error} is missing") from error
    except (ValueError, TypeError, AttributeError, OverflowError, RecursionError, UserError) as error:
        raise UserError(f"{path} is not a usable facekin backup: {error}") from error


def _parsed(content: Any) -> Backup:
    """Format 2 only adds to format 1, so whatever it added may be absent."""
    people = {_typed(row["id"], int): _person(row) for row in content["people"]}
    return Backup(
        people,
        [_photo(row, people) for row in content["photos"]],
        [(_typed(a, int), _typed(b, int)) for a, b in content["apart"]],
        [(bytes.fromhex(row["sha256"]), _place(row)) for row in content["forgotten_faces"]],
        {_path(row["path"]): list(map(bytes.fromhex, row["photos"])) for row in content["forgotten_folders"]},
        [
            (bytes.fromhex(row["mosaic"]), bytes.fromhex(row["sha256"]))
            for row in content.get("forgotten_mosaics", ())
        ],
        list(map(bytes.fromhex, content.get("forgotten_names", ()))),
        list(map(_path, _typed(content.get("exclude", []), list))),
        _typed(content.get("videos", True), bool),
        {_path(row["path"]): clean_name(row["name"]) for row in content.get("portraits", ())},
        {_path(row["path"]): _typed(row["person"], int) for row in content.get("exported", ())},
    )


def _person(row: Any) -> SavedPerson:
    return SavedPerson(
        clean_name(row["name"] or "") or None,
        _typed(row["ignored"], bool),
        date.fromisoformat(row["born"]).isoformat() if row.get("born") else None,
        _typed(row["cover"], int) if row.get("cover") else None,
    )


def _photo(row: Any, people: dict[int, SavedPerson]) -> SavedPhoto:
    return SavedPhoto(
        bytes.fromhex(row["sha256"]),
        None if row["path"] is None else _path(row["path"]),
        (_typed(row["size"][0], int), _typed(row["size"][-1], int)) if row["size"] else (0, 0),
        [_face(face, people) for face in row["faces"]],
        bytes.fromhex(row.get("pixels") or "") or None,
        bool(row.get("replaced")),
    )


def _face(row: Any, people: dict[int, SavedPerson]) -> SavedFace:
    id_, verdict, person = _typed(row["id"], int), row.get("verdict"), row.get("person")
    if verdict not in (None, *get_args(Verdict)):
        raise ValueError(f"face {id_} has the unknown verdict {verdict!r}")
    if verdict == "person" and person not in people:
        raise ValueError(f"face {id_} belongs to person {person}, who is not listed")
    tags = {name: "written" if state == "written" else "read" for name, state in row.get("tags", {}).items()}
    for name in tags:
        name.encode()
    declined = list(map(clean_name, _typed(row.get("declined", []), list)))
    return SavedFace(id_, _place(row), verdict, person, bool(row.get("marked")), tags, declined)


def _place(row: Any) -> Place:
    area, seconds = list(map(float, row["area"])), list(map(float, row.get("seconds", ())))
    if len(area) != 4 or not all(0 <= value <= 1 for value in area):
        raise ValueError(f"the area {row['area']} is not four numbers from 0 to 1")
    if seconds and (len(seconds) != 3 or not all(map(math.isfinite, seconds))):
        raise ValueError(f"{row['seconds']} is not three times in a video")
    return place_of(area + seconds)


def _path(value: Any) -> str:
    if not os.fsencode(_typed(value, str)):
        raise ValueError("a path is empty")
    return str(value)


def _typed(value: Any, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{value!r:.60} should be of type {kind.__name__}")
    return value
