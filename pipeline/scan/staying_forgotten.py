"""Keeps forgotten faces out of photos that were since edited, moved or copied.

All that the library has of such a face is where it was, and a mosaic of a few colours.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from facekin.features.records import CaptureTime
from facekin.pipeline.areas import Area, match_areas, pair_best
from facekin.pipeline.library import Library
from facekin.pipeline.library.scanned import forgotten, photos
from facekin.pipeline.library.scanned.photos import MeasuredFace, StoredPhoto
from facekin.pipeline.library.scanned.places import Place

if TYPE_CHECKING:
    from facekin.features.appearance.mosaic import Mosaics

SAME_FRAME = 0.5
"""The overlap that every remaining face has with its former self, unless the photo was cropped or turned."""
LEEWAY = 0.3
"""As a log ratio, for sizes and distances counted in face sizes. Boxes vary by a tenth from look to look."""

_Spot = tuple[float, float, float]
"""Centre and size in pixels."""


class Forgotten:
    """The forgotten faces of a library, for the length of one scan, during which nobody can be forgotten."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._digests = forgotten.mosaics(library)

    def remaining(self, photo: StoredPhoto, faces: Sequence[MeasuredFace]) -> list[MeasuredFace]:
        """Those of a photo's new faces that are not where a face of the same file or pixels was forgotten."""
        places = forgotten.places_in(self._library, photo.digest)
        forgotten.remember(self._library, photo.digest, places)
        gone = match_areas([Place.of(face, photo.width, photo.height) for face in faces], places)
        for position in gone:
            forgotten.remember_mosaic(
                self._library, photo.digest, faces[position].figure or faces[position].thumbnail
            )
        return [face for position, face in enumerate(faces) if position not in gone]

    def erase_from(
        self,
        photo: StoredPhoto,
        new: Collection[int],
        former: StoredPhoto | None,
        successors: Mapping[int, int],
    ) -> int:
        """Erases those of a photo's `new` faces that were forgotten in another version. Returns how many.

        `former` is the photo that its file held before. A face that succeeds one of those always stays.
        """
        library, suspects = self._library, set(new) - set(successors.values()) if self._digests else set()
        known = [face for face in sorted(suspects) if self._is_known(face, photo, former)]
        if known:
            photos.drop_faces(library, forgotten.forget_faces(library, known))
        return len(known) + (_follow_places(library, former, photo, successors) if former else 0)

    def _is_known(self, face: int, photo: StoredPhoto, former: StoredPhoto | None) -> bool:
        """Whether the face matches a forgotten one: closely anywhere, or loosely in the same file."""
        from facekin.features.appearance.mosaic import EDITED_SHOT, SAME_SHOT

        picture, digests = photos.picture_of(self._library, face), list(self._digests.values())
        close = set(self._mosaics.matching(picture, SAME_SHOT))
        for row in self._mosaics.matching(picture, EDITED_SHOT) if former else close:
            origin = photos.photo_by_digest(self._library, digests[row])
            if (row in close or origin == former) and not (
                origin and _other_moment(self._library, origin, photo)
            ):
                return True
        return False

    @cached_property
    def _mosaics(self) -> "Mosaics":
        from facekin.features.appearance.mosaic import Mosaics

        return Mosaics(list(self._digests))


def forget_in_both(library: Library, a: int, b: int, orientation: int, shared: Mapping[int, int]) -> int:
    """Erases from each of two whole copies what was forgotten in the other. Returns how many faces.

    `orientation` turns photo `a` to lie as `b` does. The faces that they share, and decided ones, stay.
    """
    one, other = photos.photo_by_id(library, a), photos.photo_by_id(library, b)
    assert one
    assert other
    erased = 0
    for source, target, turn in ((one, other, Area.upright), (other, one, Area.stored)):
        places = [
            Place(*turn(place.area, orientation)) for place in forgotten.places_in(library, source.digest)
        ]
        known = match_areas(places, forgotten.places_in(library, target.digest)) if places else {}
        if places := [place for position, place in enumerate(places) if position not in known]:
            decided = (face.id for face in photos.faces_of(library, target.id) if face.decided)
            with library.writing():
                erased += _erase_at(library, target, places, {*shared, *shared.values(), *decided})
    return erased


def _moments(library: Library, *pair: StoredPhoto) -> list[CaptureTime]:
    """The cameras' times of two photos, or nothing unless both are known to the second."""
    times = [photos.own_metadata(library, photo.id).time for photo in pair]
    exact = [time for time in times if time and time.precision == "second"]
    return exact if len(exact) == len(pair) else []


def _other_moment(library: Library, one: StoredPhoto, other: StoredPhoto) -> bool:
    return len({time.local for time in _moments(library, one, other)}) > 1


def _follow_places(
    library: Library, old: StoredPhoto, new: StoredPhoto, successors: Mapping[int, int]
) -> int:
    """Erases from `new` the faces that lie as the forgotten ones of `old` did among its other faces."""
    known = forgotten.places_in(library, old.digest)
    if not known:
        return 0
    if old.duration is not None or new.duration is not None:
        return _erase_at(library, new, known, successors.values()) if old.duration == new.duration else 0
    places = [place.area for place in known]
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
        moments = {time.local for time in _moments(library, old, new)}
        found = newcomers if len(moments) == 1 and len(newcomers) <= len(places) else []
        another_shot = bool(before) or len(moments) > 1
        same_frame = not another_shot or photos.look_the_same(library, old.id, new.id)
    if same_frame:
        # Also where nothing is detected now, since a closer look or another model may find the face.
        taken = match_areas(places, found + [now for _, now in landmarks])
        found = found + [place for i, place in enumerate(places) if i not in taken]
    return _erase_at(library, new, [Place(*area) for area in found], successors.values())


def _erase_at(library: Library, photo: StoredPhoto, places: Sequence[Place], spared: Collection[int]) -> int:
    """Notes the places as forgotten, and erases the faces there but the `spared`. Returns how many."""
    faces = [face for face in photos.faces_of(library, photo.id) if face.id not in spared]
    matches = match_areas([Place.of(face, photo.width, photo.height) for face in faces], places)
    forgotten.remember(library, photo.digest, places)
    photos.drop_faces(library, forgotten.forget_faces(library, [faces[position].id for position in matches]))
    return len(matches)


def _areas(library: Library, photo: StoredPhoto) -> dict[int, Area]:
    faces = photos.faces_of(library, photo.id)
    return {face.id: Area.of_box(face.box, photo.width, photo.height) for face in faces}


def _spot(area: Area, photo: StoredPhoto) -> _Spot:
    size = math.sqrt(area.w * photo.width * area.h * photo.height)
    return area.x * photo.width, area.y * photo.height, max(size, 1.0)


def _misfit(was: _Spot, now: _Spot, landmarks: Sequence[tuple[_Spot, _Spot]]) -> float:
    """How badly `now` fits `was`, as a log ratio.

    It compares the size and the distance to each other face, which a crop or resize keeps in proportion.
    """
    scale = math.log(sum(after[2] for _, after in landmarks) / sum(before[2] for before, _ in landmarks))
    lengths = [(was[2], now[2])]
    lengths += [
        (math.dist(was[:2], before[:2]), math.dist(now[:2], after[:2])) for before, after in landmarks
    ]
    return max(abs(math.log(max(after, 1.0) / max(before, 1.0)) - scale) for before, after in lengths)
