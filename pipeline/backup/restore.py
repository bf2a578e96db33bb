"""Finds a backup's faces in a library, and applies their decisions."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from facekin.pipeline.areas import Area, match_areas
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import erasing, restoring
from facekin.pipeline.library.decisions.log import Decision
from facekin.pipeline.library.decisions.saved import Backup, SavedFace
from facekin.pipeline.library.scanned.forgotten import erased, is_forgotten
from facekin.pipeline.library.scanned.locations import paths_of
from facekin.pipeline.library.scanned.photos import MeasuredFace, StoredPhoto, add_face, faces_of


class Restored(NamedTuple):
    decision: Decision | None
    found: int
    not_found: int
    """Decided faces whose photos are not in the library, or could not be read."""
    erased: int
    left_out: int
    """Decided faces that this library has forgotten."""


def restore(
    library: Library,
    backup: Backup,
    models: Path | None = None,
    workers: int | None = None,
    force: bool = False,
) -> Restored:
    gone = restoring.forget_again(library, backup, force)
    erasing.wipe_traces(library)
    found: dict[int, SavedFace] = {}
    undetected: dict[StoredPhoto, list[SavedFace]] = {}
    with library.reading():
        for saved in backup.photos:
            if photo := restoring.find_photo(library, saved):
                size, faces = (photo.width, photo.height), faces_of(library, photo.id)
                here = [Area.of_box(face.box, *size) for face in faces]
                matches = match_areas([face.area for face in saved.faces], here)
                found |= {faces[j].id: saved.faces[i] for i, j in matches.items()}
                if absent := _worth_measuring(library, photo, saved.faces, matches):
                    undetected[photo] = absent
    measured = _measure(library, undetected, models, workers) if undetected else []
    with library.writing():
        for photo, saved_face, face in measured:
            found[add_face(library, photo.id, face, marked=saved_face.marked)] = saved_face
        decision = restoring.apply_backup(library, backup, found)
    applied = sum(face.verdict is not None for face in found.values())
    lacking, left_out = _absent(library, backup, {face.id for face in found.values()})
    return Restored(decision, applied, lacking - left_out, gone, left_out)


def _absent(library: Library, backup: Backup, found: set[int]) -> tuple[int, int]:
    """How many of the faces that are somebody's were not found, and how many of those are forgotten."""
    absent = forgotten = 0
    for saved in backup.photos:
        areas = [face.area for face in saved.faces if face.verdict == "person" and face.id not in found]
        absent += len(areas)
        if areas and is_forgotten(library, saved.digest):
            forgotten += len(areas)
        elif areas and all(saved.size):
            forgotten += sum(erased(library, saved.digest, *saved.size, [a.box(*saved.size) for a in areas]))
    return absent, forgotten


def _worth_measuring(
    library: Library, photo: StoredPhoto, faces: list[SavedFace], matches: dict[int, int]
) -> list[SavedFace]:
    """Somebody's faces that the scan did not find: marked ones, or those that only another detector sees."""
    absent = [face for i, face in enumerate(faces) if i not in matches and face.verdict == "person"]
    if not absent:
        return []
    size = (photo.width, photo.height)
    gone = erased(library, restoring.digest_of(library, photo.id), *size, [f.area.box(*size) for f in absent])
    return [face for face, forgotten in zip(absent, gone, strict=True) if not forgotten]


def _measure(
    library: Library,
    undetected: dict[StoredPhoto, list[SavedFace]],
    models: Path | None,
    workers: int | None,
) -> list[tuple[StoredPhoto, SavedFace, MeasuredFace]]:
    from facekin.features.models.files import prepare
    from facekin.pipeline.scan.examine import Examiner, Job, Measured
    from facekin.pipeline.scan.model import chosen_model
    from facekin.pipeline.scan.pool import LocalPool, available_cores
    from facekin.pipeline.scan.settings import ScanSettings

    model = chosen_model(library, folder=models)
    prepare(model)
    photos = {
        min(paths_of(library, photo.id), key=lambda location: location[1])[0]: photo
        for photo in undetected
        if photo.face_model == library.get("face_model")
    }
    jobs = [Job(path, [face.area for face in undetected[photo]]) for path, photo in photos.items()]
    pool = LocalPool(Examiner(model), lambda _: [], workers or available_cores(), ScanSettings().timeout)
    measured = []
    with closing(pool.run(jobs)) as results:
        for job, outcome in results:
            photo = photos[job.path]
            if isinstance(outcome, Measured) and outcome.digest == restoring.digest_of(library, photo.id):
                faces = [*outcome.undetected, *outcome.faces]
                areas = [Area.of_box(face.box, photo.width, photo.height) for face in faces]
                matches = match_areas(job.keep, areas)
                measured += [(photo, undetected[photo][i], faces[j]) for i, j in matches.items()]
    return measured
