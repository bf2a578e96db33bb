"""A table of labelled boxes or points, and which detected face each one means."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
from scipy.optimize import linear_sum_assignment

from facekin.pipeline.tables.read import read_table
from refine.arrays import Floats, Ints
from refine.errors import InputError
from refine.tables.cells import ids_of, pixels_of
from refine.tables.headers import CORNER_NAMES, SIZED_NAMES
from refine.tables.known import truth_of
from refine.tables.table import Table

PHOTO = ("photo", "file", "filename", "image", "path")
PERSON = ("person", "name", "identity", "identity_id", "label")
EYES = [tuple(f"{side}{eye}_{axis}" for side in ("left", "right") for axis in "xy") for eye in ("_eye", "")]
LAYOUTS: list[tuple[str, ...]] = [*SIZED_NAMES, *CORNER_NAMES, *EYES, ("x", "y")]

SAME_BOX = 0.4
"""The overlap (intersection over union) at which two face boxes are one face."""
INSIDE_HEAD, SMALLEST_IN_HEAD = 0.7, 0.12
"""A face is a head's if this much of it is inside the head's box, and it fills this much of that box."""


@dataclass(frozen=True)
class Labels:
    table: Table
    photo: list[str]
    truth: Ints
    place: Floats
    """(m, 4) boxes as left, top, width and height, or (m, 2) points."""


def read_labels(path: Path, truth_column: str | None = None) -> Labels:
    people = (truth_column,) if truth_column else PERSON
    table = read_table(path, {*PHOTO, *people, *(name for layout in LAYOUTS for name in layout)})
    photo = ids_of(table.column(_first(table, PHOTO))).str.replace("\\", "/", regex=False)
    table.refuse(photo, photo == "", "names no photo")
    layout = next((names for names in LAYOUTS if all(table.find(n) is not None for n in names)), None)
    half_a_box = layout == ("x", "y") and any(
        table.find(n) is not None for n in ("w", "h", "width", "height")
    )
    if layout is None or half_a_box:
        raise table.missing(
            "columns x, y, w, h or x1, y1, x2, y2 (a box), x, y (a point), "
            "or left_eye_x, left_eye_y, right_eye_x, right_eye_y"
        )
    columns = [table.column(name) for name in layout]
    place = np.column_stack(pixels_of(table, columns))
    for column, values in zip(columns, place.T, strict=True):
        table.refuse(column, ~np.isfinite(values), "is not a position in pixels")
    truth = truth_of(table, _first(table, people))
    if abs(place).max() <= 1:
        raise InputError(f"{path} gives positions as fractions of the photo; give them in pixels")
    if layout in EYES:
        place = (place[:, :2] + place[:, 2:]) / 2
    elif layout in CORNER_NAMES:
        place[:, 2:] -= place[:, :2]
    for column, size in zip(columns[2:], place.T[2:], strict=False):
        table.refuse(column, size <= 0, "leaves the box empty")
    return Labels(table, photo.tolist(), truth, place)


def _first(table: Table, names: Sequence[str]) -> str:
    return next((name for name in names if table.find(name) is not None), names[0])


def locate(labels: Labels, paths: Sequence[str]) -> Ints:
    """Each label's place in `paths`, which are relative and use `/`; -1 if its photo is not there.

    A label may give more or less of the path than that, in another letter case or with no extension.
    """
    index: dict[str, set[int]] = defaultdict(set)
    exact = {unicodedata.normalize("NFC", path): number for number, path in enumerate(paths)}
    whole = {path.lower(): number for path, number in exact.items()}
    for path, number in exact.items():
        for ending in _endings(path):
            index[ending].add(number)
            index[ending.rpartition(".")[0]].add(number)
    found = np.full(len(labels.photo), -1)
    for row, name in enumerate(labels.photo):
        endings = _endings(name)
        matches = {exact[name]} if name in exact else index.get(endings[0]) if endings else None
        if matches and len(matches) > 1:
            one, other = sorted(paths[number] for number in matches)[:2]
            raise labels.table.error(row, "photo", f"{name!r} could be {one} or {other}; give its path")
        found[row] = min(matches) if matches else next((whole[e] for e in endings if e in whole), -1)
    return found


def _endings(path: str) -> list[str]:
    parts = PurePosixPath(path.lower()).parts
    return ["/".join(parts[start:]) for start in range(len(parts))]


def match(place: Floats, boxes: Floats) -> Ints:
    """For each label of one photo, its box among those detected, or -1; no box is given twice."""
    low, size = boxes[None, :, :2], np.maximum(boxes[None, :, 2:], 1)
    if place.shape[1] == 2:
        offset = (place[:, None] - low) / size - 0.5
        fit = np.where(abs(offset).max(axis=2) <= 0.5, 1 - np.linalg.norm(offset, axis=2), 0)
    else:
        start, extent = place[:, None, :2], place[:, None, 2:]
        shared = (np.minimum(start + extent, low + size) - np.maximum(start, low)).clip(0).prod(axis=2)
        overlap = shared / (extent.prod(axis=2) + size.prod(axis=2) - shared)
        in_head = (shared >= INSIDE_HEAD * size.prod(axis=2)) & (overlap >= SMALLEST_IN_HEAD)
        fit = np.where((overlap >= SAME_BOX) | in_head, overlap, 0)
    label, box = linear_sum_assignment(fit, maximize=True)
    found = np.full(len(place), -1)
    found[label] = np.where(fit[label, box] > 0, box, -1)
    return found
