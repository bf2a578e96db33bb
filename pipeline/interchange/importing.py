"""Turning other programs' face regions into names."""

import os
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from facekin.pipeline.areas import Area, Region, match_areas, upright_areas
from facekin.pipeline.errors import UsageError
from facekin.pipeline.interchange.sidecars import read_sidecar
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions.imported import import_names
from facekin.pipeline.library.names import clean_name
from facekin.pipeline.library.scanned import xmp_names
from facekin.pipeline.library.scanned.photos import StoredPhoto, faces_of
from facekin.pipeline.library.scanned.xmp_names import Sought


def tag_name(name: str) -> str:
    """The name as the library would spell it; empty if it cannot be one."""
    try:
        return clean_name(name)
    except UsageError:
        return ""


def sidecar_regions(path: str) -> list[Region] | None:
    """None if the file is not XMP. Raises `OSError`."""
    from facekin.pipeline.interchange.xmp import Packet, XmpError

    data = read_sidecar(Path(path))
    try:
        return Packet(data).named_regions() if data.strip() else []
    except XmpError:
        return None


def offer_regions(
    library: Library, photo: StoredPhoto, regions: Sequence[Region], source: str, rank: int
) -> None:
    """Queues the names for the faces under the regions. Of two sources, the lower `rank` wins.

    A region with no face under it is queued for a closer look.
    """
    if not regions:
        return
    faces, size = faces_of(library, photo.id), (photo.width, photo.height)
    detected = [Area.of_box(face.box, *size) for face in faces]
    areas = upright_areas(regions, detected, photo.orientation)
    matches, order = match_areas(areas, detected), bytes([rank]) + os.fsencode(source)
    names = {position: name for position, region in enumerate(regions) if (name := tag_name(region.name))}
    xmp_names.offer_tags(
        library, {faces[face].id: names[i] for i, face in matches.items() if i in names}, order
    )
    for position in names.keys() - matches.keys():
        inside = Area.of_box(areas[position].box(*size), *size)
        if inside.w and inside.h and is_vacant(inside, detected):
            xmp_names.seek(library, photo.id, Sought(inside, names[position], order))


def is_vacant(area: Area, faces: Sequence[Area]) -> bool:
    """Whether a face found in the area could not be one of `faces` over again."""
    return not any(area.holds_centre_of(face) or face.holds_centre_of(area) for face in faces)


def import_waiting(library: Library) -> int:
    """Names the queued faces in one decision, and returns how many."""
    if not xmp_names.any_waiting(library):
        return 0
    with library.writing():
        names: dict[int, str] = {}
        for photo, offers in groupby(xmp_names.waiting_tags(library), lambda tag: tag.photo):
            best: dict[int, str] = {}
            for tag in offers:
                best.setdefault(tag.face, tag.name)
            # A crop leaves regions behind, and one may now lie on a neighbour of the face that has its name.
            taken = {name for face, name in xmp_names.read_tags(library, photo) if face not in best}
            names |= {face: name for face, name in best.items() if name not in taken}
        xmp_names.mark_read(library)
        return xmp_names.named_by(library, import_names(library, names, "XMP face regions"))
