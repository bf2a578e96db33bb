"""Keeping a face's decisions when its photo is edited or measured again."""

from collections.abc import Sequence

from facekin.pipeline.areas import Area, match_areas, pair_best
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions.edited_photos import copy_decisions
from facekin.pipeline.library.scanned import photos, xmp_names
from facekin.pipeline.library.scanned.photos import MeasuredFace, StoredPhoto
from facekin.pipeline.library.scanned.places import Place
from facekin.pipeline.scan.examine import Measured

SAME_SHOT = 0.75
"""Cosine. A face keeps more than this through a crop, turn or filter; two shots of a person seldom do."""
SAME_PLACE = 0.5
"""Enough for both the overlap and the cosine together: a face that was retouched but not moved."""


def areas_of(library: Library, photo: StoredPhoto) -> list[Area]:
    return [place.area for place in photos.places_of(library, photo)]


def update_faces(library: Library, photo: StoredPhoto, measured: Measured) -> list[MeasuredFace] | None:
    """Puts new measurements under the old faces' ids, and returns the faces that are new.

    None, with nothing changed, if the user has marked a face since the worker was told which to keep.
    """
    old, places = photos.faces_of(library, photo.id), photos.places_of(library, photo)
    size = (measured.photo.width, measured.photo.height)
    detected = match_areas(places, [Place.of(face, *size) for face in measured.faces])
    updates = {old[i].id: measured.faces[j] for i, j in detected.items()}
    rest = [i for i, face in enumerate(old) if face.decided and i not in detected]
    kept = match_areas([places[i] for i in rest], [Place.of(face, *size) for face in measured.undetected])
    if len(kept) < len(rest):
        return None
    updates |= {old[rest[i]].id: measured.undetected[j] for i, j in kept.items()}
    photos.update_faces(library, updates)
    photos.drop_faces(library, [face.id for face in old if face.id not in updates])
    taken = set(detected.values())
    return [face for j, face in enumerate(measured.faces) if j not in taken]


def follow_edit(
    library: Library, old: StoredPhoto, new: StoredPhoto, undetected: Sequence[MeasuredFace], *, moved: bool
) -> dict[int, int]:
    """Gives the new photo's faces what was decided about the same faces in the old one.

    A photo that was `moved` here may be another shot altogether, so its own decisions stand.
    Returns the new id of each old face that was found again.
    """
    old_faces, new_faces = photos.faces_of(library, old.id), photos.faces_of(library, new.id)
    old_places = photos.places_of(library, old)
    places = photos.places_of(library, new) + [Place.of(face, new.width, new.height) for face in undetected]
    if not (old_places and places):
        pairs = {}
    elif old.face_model != new.face_model:
        pairs = pair_best(
            (overlap, i, j)
            for i, before in enumerate(old_places)
            for j, after in enumerate(places)
            if (overlap := before.overlap(after)) >= SAME_PLACE
        )
    else:
        embeddings = photos.embeddings_of(library, new_faces) + [face.embedding for face in undetected]
        pairs = pair_best(
            (cosine + overlap + (j < len(new_faces)), i, j)
            for i, j, cosine in alike(photos.embeddings_of(library, old_faces), embeddings, SAME_PLACE)
            if (overlap := old_places[i].overlap(places[j])) >= SAME_PLACE
            or (cosine >= SAME_SHOT and j < len(new_faces))
        )
    successors = {}
    for i, j in pairs.items():
        if j >= len(new_faces):
            face = undetected[j - len(new_faces)]
            successors[old_faces[i].id] = photos.add_face(library, new.id, face, marked=old_faces[i].marked)
        elif not (moved and new_faces[j].decided):
            successors[old_faces[i].id] = new_faces[j].id
    xmp_names.copy_tags(library, successors)
    # A lesser version's decisions are on the best one's faces.
    kept_on = {face.id: face.same_as or face.id for face in old_faces}
    copy_decisions(library, {kept_on[was]: now for was, now in successors.items() if kept_on[was] != now})
    return successors


def alike(left: list[bytes], right: list[bytes], least: float) -> list[tuple[int, int, float]]:
    """(position in `left`, position in `right`, cosine) for the embeddings with at least that cosine."""
    import numpy as np

    if not (left and right):
        return []
    a, b = (np.frombuffer(b"".join(side), np.float32).reshape(len(side), -1) for side in (left, right))
    cosines = a @ b.T / np.maximum(np.outer(np.linalg.norm(a, axis=1), np.linalg.norm(b, axis=1)), 1e-12)
    return [(i, j, float(cosines[i, j])) for i, j in np.argwhere(cosines >= least).tolist()]
