"""Turning other programs' face regions into names."""

import os
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from pipeline.errors import UsageError
from pipeline.interchange.areas import Area, Region, match_regions
from pipeline.interchange.sidecars import read_sidecar
from pipeline.library import Library, tags
from pipeline.library.imported import import_names
from pipeline.library.names import clean_name
from pipeline.library.photos import StoredPhoto, faces_of


def tag_name(name: str) -> str:
    """The name as the library would spell it; empty if it cannot be one."""
    try:
        return clean_name(name)
    except UsageError:
        return ""


def sidecar_regions(path: str) -> list[Region] | None:
    """None if the file is not XMP. Raises `OSError`."""
    from pipeline.interchange.xmp import Packet, XmpError

    data = read_sidecar(Path(path))
    try:
        return Packet(data).named_regions() if data.strip() else []
    except XmpError:
        return None


def offer_regions(
    library: Library, photo: StoredPhoto, regions: Sequence[Region], source: str, rank: int
) -> None:
    """Queues the names for the faces under the regions. Of two sources, the lower `rank` wins."""
    if regions:
        faces = faces_of(library, photo.id)
        areas = [Area.of_box(face.box, photo.width, photo.height) for face in faces]
        matches = match_regions(regions, areas, photo.orientation)
        names = {faces[face].id: tag_name(regions[region].name) for region, face in matches.items()}
        tags.offer_tags(
            library,
            {face: name for face, name in names.items() if name},
            bytes([rank]) + os.fsencode(source),
        )


def import_waiting(library: Library) -> int:
    """Names the queued faces in one decision, and returns how many."""
    if not tags.any_waiting(library):
        return 0
    with library.writing():
        names: dict[int, str] = {}
        for photo, offers in groupby(tags.waiting_tags(library), lambda tag: tag.photo):
            best: dict[int, str] = {}
            for tag in offers:
                best.setdefault(tag.face, tag.name)
            # A crop leaves regions behind, and one may now lie on a neighbour of the face that has its name.
            taken = {name for face, name in tags.read_tags(library, photo) if face not in best}
            names |= {face: name for face, name in best.items() if name not in taken}
        tags.mark_read(library)
        return tags.named_by(library, import_names(library, names, "XMP face regions"))
