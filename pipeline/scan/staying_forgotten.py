"""Finds the forgotten faces in a photo's edited version, knowing only where they were before."""

import math
from collections.abc import Mapping, Sequence

from facekin.pipeline.areas import Area, match_areas, pair_best
from facekin.pipeline.library import Library
from facekin.pipeline.library.scanned import forgotten, photos
from facekin.pipeline.library.scanned.photos import StoredPhoto

SAME_FRAME = 0.5
"""The overlap that every remaining face has with its former self, unless the photo was cropped or turned."""
LEEWAY = 0.3
"""As a log ratio, for sizes and distances counted in face sizes. Boxes vary by a tenth from look to look."""

_Spot = tuple[float, float, float]
"""Centre and size in pixels."""


def keep_forgotten(
    library: Library, old: StoredPhoto, new: StoredPhoto, successors: Mapping[int, int]
) -> None:
    """Erases from `new` the faces forgotten in `old`, but never one that succeeds a face of `old`."""
    places = forgotten.places_in(library, old.id)
    if not places:
        return
    before, after = _areas(library, old), _areas(library, new)
    landmarks = [(before[was], after.pop(now)) for was, now in successors.items()]
    newcomers = list(after.values())
    if landmarks:
        spots = [(_spot(was, old), _spot(now, new)) for was, now in landmarks]
        pairs = pair_best(
            (-misfit, i, j)
            for i, place in enumerate(places)
            for j, area in enumerate(newcomers)
            if (misfit := _misfit(_spot(place, old), _spot(area, new), spots)) <= LEEWAY
        )
        found = [newcomers[j] for j in pairs.values()]
        same_frame = all(was.overlap(now) >= SAME_FRAME for was, now in landmarks)
    else:
        times = [photos.own_metadata(library, photo.id).time for photo in (old, new)]
        dated = all(time and time.precision == "second" for time in times)
        found = newcomers if dated and times[0] == times[1] and len(newcomers) <= len(places) else []
        another_shot = bool(before) or (dated and times[0] != times[1])
        same_frame = not another_shot or photos.look_the_same(library, old.id, new.id)
    if same_frame:
        # Also where nothing is detected now, since a closer look or another model may find the face.
        taken = match_areas(places, found + [now for _, now in landmarks])
        found = found + [place for i, place in enumerate(places) if i not in taken]
    forgotten.remember(library, new.id, found)
    ids = list(after)
    photos.drop_faces(library, [ids[j] for j in match_areas(newcomers, found)])


def _areas(library: Library, photo: StoredPhoto) -> dict[int, Area]:
    faces = photos.faces_of(library, photo.id)
    return {face.id: Area.of_box(face.box, photo.width, photo.height) for face in faces}


def _spot(area: Area, photo: StoredPhoto) -> _Spot:
    size = math.sqrt(area.w * photo.width * area.h * photo.height)
    return area.x * photo.width, area.y * photo.height, max(size, 1.0)


def _misfit(was: _Spot, now: _Spot, landmarks: Sequence[tuple[_Spot, _Spot]]) -> float:
    """Its size and its distance from each other face are what a crop, turn or resize leaves in proportion."""
    scale = math.log(sum(after[2] for _, after in landmarks) / sum(before[2] for before, _ in landmarks))
    lengths = [(was[2], now[2])]
    lengths += [
        (math.dist(was[:2], before[:2]), math.dist(now[:2], after[:2])) for before, after in landmarks
    ]
    return max(abs(math.log(max(after, 1.0) / max(before, 1.0)) - scale) for before, after in lengths)
