"""A backup as a JSON file."""

import json
import math
import os
from pathlib import Path
from typing import Any, TypeVar, get_args

from facekin.pipeline.areas import Area
from facekin.pipeline.errors import UserError
from facekin.pipeline.library.decisions.log import Verdict
from facekin.pipeline.library.decisions.saved import Backup, SavedFace, SavedPerson, SavedPhoto
from facekin.pipeline.library.names import clean_name

MARK, FORMAT = "facekin_backup", 1
LARGEST_FILE = 1 << 30
"""Bytes: several million decided faces."""

T = TypeVar("T")


def to_json(backup: Backup) -> bytes:
    """One record a line, so that it can be read, searched and compared."""
    sections: dict[str, list[Any]] = {
        "people": [{"id": id_, **person._asdict()} for id_, person in backup.people.items()],
        "photos": [
            {"sha256": digest.hex(), "path": path, "size": size, "faces": [_brief(face) for face in faces]}
            for digest, path, size, faces in backup.photos
        ],
        "apart": backup.apart,
        "forgotten_faces": [
            {"sha256": digest.hex(), "area": area} for digest, area in backup.forgotten_faces
        ],
        "forgotten_folders": [
            {"path": path, "photos": [digest.hex() for digest in digests]}
            for path, digests in backup.forgotten_folders.items()
        ],
    }
    encode = json.JSONEncoder(ensure_ascii=False).encode
    parts = (f'"{name}": [\n' + ",\n".join(map(encode, rows)) + "\n]" for name, rows in sections.items())
    # The bytes of a path that are not UTF-8 become JSON escapes, and read back as the same bytes.
    return (f'{{"{MARK}": {FORMAT},\n' + ",\n".join(parts) + "}\n").encode(errors="backslashreplace")


def _brief(face: SavedFace) -> dict[str, Any]:
    values = face._replace(area=Area(*(round(value, 6) for value in face.area)))._asdict()
    return {key: value for key, value in values.items() if value}


def read_backup(path: Path) -> Backup:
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
    people = {
        _typed(row["id"], int): SavedPerson(
            clean_name(row["name"] or "") or None, _typed(row["ignored"], bool)
        )
        for row in content["people"]
    }
    photos = [
        SavedPhoto(
            bytes.fromhex(row["sha256"]),
            _path(row["path"]),
            (_typed(row["size"][0], int), _typed(row["size"][-1], int)) if row["size"] else (0, 0),
            [_face(face, people) for face in row["faces"]],
        )
        for row in content["photos"]
    ]
    return Backup(
        people,
        photos,
        [(_typed(a, int), _typed(b, int)) for a, b in content["apart"]],
        [(bytes.fromhex(row["sha256"]), _area(row["area"])) for row in content["forgotten_faces"]],
        {_path(row["path"]): list(map(bytes.fromhex, row["photos"])) for row in content["forgotten_folders"]},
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
    return SavedFace(id_, _area(row["area"]), verdict, person, bool(row.get("marked")), tags)


def _area(values: Any) -> Area:
    area = Area(*map(float, values))
    if not all(math.isfinite(value) and 0 <= value <= 1 for value in area):
        raise ValueError(f"the area {values} is not four numbers from 0 to 1")
    return area


def _path(value: Any) -> str:
    if not os.fsencode(_typed(value, str)):
        raise ValueError("a path is empty")
    return str(value)


def _typed(value: Any, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise TypeError(f"{value!r:.60} should be of type {kind.__name__}")
    return value
