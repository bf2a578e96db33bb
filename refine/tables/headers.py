"""Which column of a face table plays which role."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from refine.columns import BOX, VECTORS
from refine.errors import InputError
from refine.tables.table import Table, spelling

ROLES: dict[str, tuple[str, ...]] = {
    "embedding": (
        *("embeddings", "face_embedding", "emb", "embs", "normed_embedding", "encoding", "encodings"),
        *("descriptor", "descriptors", "vector", "vectors", "feature", "features", "feat", "feats", "arr_0"),
    ),
    "photo": (
        *("photos", "photo_id", "photo_path", "image_path", "img_path", "file_path", "path", "paths"),
        *("image_id", "img_id", "asset_id", "image", "images", "img", "image_name", "file", "files"),
        *("file_name", "file_names"),
    ),
    "folder": ("album", "event"),
    "camera": ("camera_model",),
    "taken_at": (
        "date_time_original",
        "date_taken",
        "capture_time",
        "taken",
        "date_time",
        "timestamp",
        "date",
    ),
    "day_only": (),
    "utc_offset": (),
    **dict.fromkeys((*BOX, "x1", "y1", "x2", "y2"), ()),
    "box": ("bbox", "bboxes", "boxes"),
    "score": ("det_score", "det_scores", "detection_score", "face_score", "face_confidence", "scores"),
    "latitude": ("lat", "gps_latitude"),
    "longitude": ("lon", "lng", "gps_longitude"),
    **dict.fromkeys(VECTORS, ()),
    "scene": ("backdrop",),
    "people": (),
    "thumbnail": (),
}
"""Each role, with the other names that it usually goes by, likeliest first."""

CORNER_ROLES = ("x1", "y1", "x2", "y2")
CORNER_NAMES = [CORNER_ROLES, ("xmin", "ymin", "xmax", "ymax"), ("left", "top", "right", "bottom")]
SIZED_NAMES = [
    (*corner, *size)
    for size in (("w", "h"), ("width", "height"))
    for corner in (("x", "y"), ("xmin", "ymin"), ("left", "top"))
]
WIDE_EMBEDDING = ("e", "f", "d", "v", "x", "dim", "vec", "")
"""Prefixes of numbered columns that hold the embedding, besides its usual names."""
FEWEST_WIDE = 8
"""Numbered columns that make a vector; x1 and x2 do not."""

OWN_NAMES = tuple(ROLES)
USUAL_NAMES = tuple(name for names in (*ROLES.values(), *CORNER_NAMES, *SIZED_NAMES) for name in names)


@dataclass(frozen=True)
class Match:
    columns: tuple[str, ...]
    """One column, or the numbered columns of a vector in order."""
    guessed: bool
    """Found under a name that may mean something else, so it is passed over if its cells do not fit."""

    def __str__(self) -> str:
        return self.columns[0] if len(self.columns) == 1 else f"{self.columns[0]}...{self.columns[-1]}"


def match_columns(table: Table, chosen: Mapping[str, str] | None = None) -> dict[str, Match]:
    """The columns for each role that the table fills.

    `chosen` maps a role to a column, to the prefix of numbered columns, or to "" to leave the role empty.
    """
    wide, choices = _numbered(table), _by_role(chosen or {})
    found = {role: _chosen(table, wide, role, name) for role, name in choices.items() if name}
    taken = {column for match in found.values() for column in match.columns}

    def free(name: str, vector: bool = False) -> tuple[str, ...]:
        own = table.find_name(name) if name else None
        columns = (own,) if own else wide.get(spelling(name), ()) if vector else ()
        return () if taken.intersection(columns) else columns

    for role, usual in ROLES.items():
        names = (role, *usual, *(WIDE_EMBEDDING if role == "embedding" else ()))
        for name in () if role in choices else names:
            # A single column e, f or x is no embedding.
            numbered_only = role == "embedding" and name in WIDE_EMBEDDING
            columns = wide.get(name, ()) if numbered_only else free(name, role in ("embedding", *VECTORS))
            if columns:
                found[role] = Match(columns, guessed=name != role or role in ("box", "people", *CORNER_ROLES))
                break

    # One of the ways to give a box is kept: the first that is whole, with the user's own choice before all.
    ways = [(BOX, BOX), *((CORNER_ROLES, n) for n in CORNER_NAMES), (("box",), ("box",))]
    ways += [(BOX, names) for names in SIZED_NAMES]
    ways.sort(key=lambda way: not any(role in choices for role in way[0]))
    parts = {role: found.pop(role) for role in (*BOX, *CORNER_ROLES, "box") if role in found}
    for roles, names in ways:
        box = {
            role: parts.get(role) or Match(() if role in choices else free(name), guessed=True)
            for role, name in zip(roles, names, strict=True)
        }
        if all(match.columns for match in box.values()):
            return found | box
        if any(role in choices and not choices[role] for role in roles):
            break
    return found


def _by_role(chosen: Mapping[str, str]) -> dict[str, str]:
    roles = {spelling(role): role for role in ROLES}
    for written in chosen:
        if spelling(written) not in roles:
            raise InputError(f"{written!r} is not a column of a face table; choose from {', '.join(ROLES)}")
    return {roles[spelling(written)]: str(name).strip() for written, name in chosen.items()}


def _chosen(table: Table, wide: Mapping[str, tuple[str, ...]], role: str, name: str) -> Match:
    if spelling(name) == "person":
        raise InputError(f"{role}={name}: a column named person is never read as evidence; rename it")
    own = table.find_name(name)
    if own is None and spelling(name) not in wide:
        raise table.missing(f"column {name}")
    return Match((own,) if own else wide[spelling(name)], guessed=False)


def _numbered(table: Table) -> dict[str, tuple[str, ...]]:
    """By prefix, the runs of columns such as e0 ... e511, in the order of their numbers."""
    runs: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for name in table.plain.columns:
        if parts := re.fullmatch(r"(.*?)([0-9]{1,5})", spelling(name)):
            runs[parts[1]][int(parts[2])] = name
    return {
        prefix: tuple(run[number] for number in sorted(run))
        for prefix, run in runs.items()
        if len(run) >= FEWEST_WIDE
    }
