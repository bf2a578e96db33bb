"""Finds a backup's faces in a library, and applies their decisions."""

from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from facekin.pipeline.areas import match_areas
from facekin.pipeline.backup.exclusions import Excluded, restore_exclusions
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import erasing, restoring
from facekin.pipeline.library.decisions.log import Decision
from facekin.pipeline.library.decisions.restoring import Present
from facekin.pipeline.library.decisions.saved import Backup, SavedFace
from facekin.pipeline.library.scanned.forgotten import is_forgotten, places_in
from facekin.pipeline.library.scanned.locations import paths_of
from facekin.pipeline.library.scanned.photos import MeasuredFace, add_face
from facekin.pipeline.library.scanned.places import Place

SAME_PLACE = 0.6
"""The overlap that a face needs in a photo known only by its path, which may hold another picture by now."""


class Restored(NamedTuple):
    decision: Decision | None
    found: int
    not_found: int
    """Decided faces whose photos are not in the library, or could not be read."""
    erased: int
    left_out: int
    """Decided faces that this library has forgotten."""
    excluded: Excluded


def restore(
    library: Library,
    backup: Backup,
    models: Path | None = None,
    workers: int | None = None,
    force: bool = False,
) -> Restored:
    """Erases what the backup had forgotten, then applies its decisions as one, and takes its exclusions.

    It does not group, and leaves the waiting portraits to the caller.
    """
    gone = restoring.forget_again(library, backup, force)
    erasing.wipe_traces(library)
    found: dict[int, SavedFace] = {}
    undetected: list[tuple[Present, list[SavedFace]]] = []
    with library.reading():
        # Where a replaced photo and its replacement have the same pixels, the replacement's decisions win.
        photos = sorted(backup.photos, key=lambda photo: not photo.replaced)
        for saved, present in restoring.find_photos(library, photos):
            matches = _match(saved.faces, present)
            found |= {present.faces[j][0]: saved.faces[i] for i, j in matches.items()}
            absent = [face for i, face in enumerate(saved.faces) if i not in matches]
            if absent and present.measurable and not saved.replaced and (matches or not present.by_path):
                undetected.append((present, absent))
        undetected = _worth_measuring(library, undetected, {face.id for face in found.values()})
    measured = _measure(library, undetected, models, workers) if undetected else []
    with library.writing():
        for photo, saved_face, face in measured:
            found[add_face(library, photo, face, marked=saved_face.marked)] = saved_face
        decision = restoring.apply_backup(library, backup, found)
        restoring.restore_exported(library, backup, found)
        excluded = restore_exclusions(library, backup, found)
    erasing.wipe_traces(library)
    applied = sum(face.verdict is not None for face in found.values())
    lacking, left_out = _absent(library, backup, {face.id for face in found.values()})
    return Restored(decision, applied, lacking - left_out, gone, left_out, excluded)


def _match(faces: list[SavedFace], present: Present) -> dict[int, int]:
    """For each position in `faces`, the position of the same face in the library's photo or video."""
    saved, stored = [face.place for face in faces], [place for _, place in present.faces]
    matches = match_areas(saved, stored)
    if present.by_path:
        return {i: j for i, j in matches.items() if saved[i].overlap(stored[j]) >= SAME_PLACE}
    return matches


def _absent(library: Library, backup: Backup, found: set[int]) -> tuple[int, int]:
    """How many of the faces that are somebody's were not found, and how many of those are forgotten."""
    absent: set[int] = set()
    forgotten: set[int] = set()
    for saved in backup.photos:
        faces = [face for face in saved.faces if face.verdict == "person" and face.id not in found]
        if faces and saved.path:
            absent.update(face.id for face in faces)
            if is_forgotten(library, saved.digest):
                forgotten.update(face.id for face in faces)
            else:
                kept = _not_forgotten(library, saved.digest, faces)
                forgotten.update(face.id for face in faces if face not in kept)
    return len(absent), len(forgotten)


def _not_forgotten(library: Library, digest: bytes, faces: list[SavedFace]) -> list[SavedFace]:
    gone = match_areas([face.place for face in faces], places_in(library, digest))
    return [face for position, face in enumerate(faces) if position not in gone]


def _worth_measuring(
    library: Library, undetected: list[tuple[Present, list[SavedFace]]], found: set[int]
) -> list[tuple[Present, list[SavedFace]]]:
    """Keeps the faces that are somebody's, not forgotten, and not found in another version of the picture."""
    worth = []
    for present, faces in undetected:
        wanted = [face for face in faces if face.verdict == "person" and face.id not in found]
        if wanted := _not_forgotten(library, present.digest, wanted):
            worth.append((present, wanted))
    return worth


def _measure(
    library: Library,
    undetected: list[tuple[Present, list[SavedFace]]],
    models: Path | None,
    workers: int | None,
) -> list[tuple[int, SavedFace, MeasuredFace]]:
    """Measures faces that the scan did not find, such as marked ones. Returns each with its photo's id."""
    from facekin.features.models.files import prepare
    from facekin.pipeline.scan.examine import Examiner, Job, Measured
    from facekin.pipeline.scan.model import chosen_model
    from facekin.pipeline.scan.pool import LocalPool, available_cores
    from facekin.pipeline.scan.settings import ScanSettings

    model = chosen_model(library, folder=models)
    prepare(model)
    by_path = {
        min(paths_of(library, present.photo), key=lambda location: location[1])[0]: (present, faces)
        for present, faces in undetected
    }
    jobs = [Job(path, [face.place for face in faces]) for path, (_, faces) in by_path.items()]
    pool = LocalPool(Examiner(model), lambda _: [], workers or available_cores(), ScanSettings().timeout)
    measured = []
    with closing(pool.run(jobs)) as results:
        for job, outcome in results:
            present, saved = by_path[job.path]
            if isinstance(outcome, Measured) and outcome.digest == present.digest:
                faces = [*outcome.undetected, *outcome.faces]
                matches = match_areas(
                    [face.place for face in saved], [Place.of(face, *present.size) for face in faces]
                )
                measured += [(present.photo, saved[i], faces[j]) for i, j in matches.items()]
    return measured
