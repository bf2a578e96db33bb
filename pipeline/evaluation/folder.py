"""A folder of photos as a dataset: scanned as `facekin scan` would, then matched to its labels."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from facekin.pipeline.evaluation.dataset import Dataset
from facekin.pipeline.evaluation.labels import locate, match, read_labels
from facekin.pipeline.library import Library
from facekin.pipeline.library.grouping.snapshot import take_snapshot
from facekin.pipeline.library.scanned.locations import all_locations
from facekin.pipeline.library.scanned.photos import StoredPhoto, faces_of, photo_by_id
from facekin.pipeline.scan.exclusions import Exclusions
from facekin.pipeline.scan.run import Scan
from facekin.pipeline.scan.walk import walk
from facekin.pipeline.wording import counted
from refine.arrays import Floats, Ints
from refine.errors import InputError
from refine.faces import Faces
from refine.metrics import UNSCORED, truth_codes


def read_folder(
    folder: Path,
    library: Library,
    scan: Scan,
    *,
    labels: Path | None = None,
    truth_column: str | None = None,
    unlabelled: bool = False,
) -> Dataset:
    """Labels come from `labels`, else from the folder's one CSV, else from the names of its subfolders."""
    root, note = folder.resolve(), scan.listener.note
    found = walk([root], Exclusions(scan.settings.exclude, [library.folder]))
    paths = [Path(each.path).relative_to(root).as_posix() for each in found if each.kind == "photo"]
    if not paths:
        raise InputError(f"there are no photos in {folder}")
    if not (labels or unlabelled):
        labels = _own_labels(folder)
    if labels:
        note(f"Taking the labels from {labels}.")
        return _event_album(labels, truth_column, paths, lambda: _Scanned(root, paths, library, scan), note)
    if truth_column:
        raise InputError(f"{folder} has no CSV to take column {truth_column} from; give one with --labels")
    if not unlabelled and all(path.count("/") == 1 for path in paths):
        note("Taking each subfolder as one person, the central face of its photos. If not, use --no-labels.")
        return _person_folders(paths, _Scanned(root, paths, library, scan))
    scanned = _Scanned(root, paths, library, scan)
    return Dataset(scanned.faces.take(scanned.rows))


def _own_labels(folder: Path) -> Path | None:
    tables = sorted(p for p in folder.iterdir() if p.suffix.lower() == ".csv" and not p.name.startswith("."))
    if len(tables) > 1:
        raise InputError(f"{folder} has {len(tables)} CSV files; choose with --labels FILE or --no-labels")
    return tables[0] if tables else None


class _Scanned:
    """Scans a folder, and holds its faces. The library may hold others, which play no part."""

    def __init__(self, root: Path, paths: list[str], library: Library, scan: Scan) -> None:
        replace(scan, settings=replace(scan.settings, videos=False)).run(library, [root])
        scan.describe(library)
        snapshot, stored = take_snapshot(library), all_locations(library)
        self.faces: Faces = snapshot.faces
        self.photos = [
            photo_by_id(library, at.photo) if (at := stored.get(str(root / p))) else None for p in paths
        ]
        found = {photo.id: faces_of(library, photo.id) for photo in self.photos if photo}
        every = [face for faces in found.values() for face in faces]
        # A face in a lesser version of a picture is grouped as its counterpart in the best version.
        rows = snapshot.rows_of([face.same_as or face.id for face in every])
        boxes = np.array([face.box for face in every]).reshape(-1, 4)
        places = np.split(
            np.arange(len(every)), np.cumsum([len(faces) for faces in found.values()], dtype=int)
        )
        places = [place[rows[place] >= 0] for place in places]
        self._faces = {photo: (rows[at], boxes[at]) for photo, at in zip(found, places, strict=False)}
        self.rows = np.unique(rows[rows >= 0])
        if failed := [path for path, photo in zip(paths, self.photos, strict=True) if photo is None]:
            scan.listener.note(f"{counted(len(failed), 'photo')} could not be read, such as {failed[0]}.")
        if not len(self.rows):
            raise InputError(f"no face was found in {root}")

    def each(self, numbers: list[int]) -> Iterator[tuple[int, StoredPhoto | None, Ints, Floats]]:
        """For each photo, its faces' rows and their boxes in it. Copies of a picture count once."""
        seen_photos, seen_rows = set(), set[int]()
        for number in numbers:
            if (photo := self.photos[number]) is None:
                yield number, None, np.empty(0, int), np.empty((0, 4))
                continue
            rows, boxes = self._faces[photo.id]
            if photo.id not in seen_photos and seen_rows.isdisjoint(rows.tolist()):
                seen_photos.add(photo.id)
                seen_rows.update(rows.tolist())
                yield number, photo, rows, boxes


def _event_album(
    path: Path,
    truth_column: str | None,
    paths: list[str],
    scan: Callable[[], _Scanned],
    note: Callable[[str], None],
) -> Dataset:
    """The scanned faces, with the labels of the file at `path` matched to them."""
    labels = read_labels(path, truth_column)
    place = locate(labels, paths)
    absent = np.flatnonzero(place < 0)
    if len(absent) == len(place):
        raise InputError(
            f"{path} names no photo of the folder: it has {labels.photo[0]}, the folder {paths[0]}"
        )
    if len(absent):
        example = labels.photo[absent[0]]
        note(f"Leaving out {counted(len(absent), 'label')} of photos not in the folder, such as {example}.")
    by_photo = defaultdict(list)
    for label in np.flatnonzero(place >= 0):
        by_photo[int(place[label])].append(label)

    scanned = scan()
    truth, missed = np.full(len(scanned.faces), UNSCORED), []
    for number, _, rows, boxes in scanned.each(sorted(by_photo)):
        person, face = labels.truth[by_photo[number]], match(labels.place[by_photo[number]], boxes)
        truth[rows[face[face >= 0]]] = person[face >= 0]
        missed += person[face < 0].tolist()
    matched = int((truth != UNSCORED).sum())
    advice = "positions must be in pixels of these files, upright, from the top left corner"
    if not matched:
        raise InputError(f"no label in {path} fits a detected face; {advice}")
    if matched < len(missed):
        note(f"Most labels fit no detected face; {advice}.")
    return Dataset(scanned.faces.take(scanned.rows), truth[scanned.rows], np.array(missed, np.int64))


def _person_folders(paths: list[str], scanned: _Scanned) -> Dataset:
    """The face nearest the centre of each photo, labelled by its subfolder."""
    person = truth_codes([path.partition("/")[0] for path in paths])
    central, missed = {}, []
    for number, photo, rows, boxes in scanned.each(list(range(len(paths)))):
        if photo and len(rows):
            away = boxes[:, :2] + boxes[:, 2:] / 2 - (photo.width / 2, photo.height / 2)
            central[int(rows[np.hypot(*away.T).argmin()])] = person[number]
        else:
            missed.append(person[number])
    chosen = sorted(central)
    # Here the folder is the answer, so it must not be a cue.
    faces = replace(scanned.faces.take(np.array(chosen)), folder=None)
    return Dataset(faces, np.array([central[row] for row in chosen]), np.array(missed, np.int64))
