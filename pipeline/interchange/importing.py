"""Turns the names in other programs' files into tags, and the tags into a decision."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from facekin.pipeline.areas import Area, fit_regions
from facekin.pipeline.errors import UsageError
from facekin.pipeline.interchange.picasa import PicasaFolder
from facekin.pipeline.interchange.sidecars import read_sidecar
from facekin.pipeline.interchange.tags import Tags, takeout_tags
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import imported
from facekin.pipeline.library.names import clean_name, name_key
from facekin.pipeline.library.scanned import file_tags, photo_tags, xmp_names
from facekin.pipeline.library.scanned.photos import StoredPhoto, faces_of
from facekin.pipeline.library.scanned.xmp_names import CORRECTION, Sought
from facekin.pipeline.wording import counted

EMBEDDED_RANK, PICASA_RANK, TAKEOUT_RANK = 2, 3, 4
"""After the two XMP sidecars, since programs that write those leave the photo's own names as they were."""
NAMES_SHOWN = 8


class Source(NamedTuple):
    """A file that may name the people in a photo."""

    path: str
    rank: int
    """Of two files that disagree, the lower wins."""
    mtime: float
    tags: Tags


def tag_name(name: str) -> str:
    """The name as the library would spell it; empty if it cannot be one, or is a placeholder."""
    from refine.names import is_no_name

    try:
        return "" if is_no_name(name) else clean_name(name)
    except UsageError:
        return ""


def read_sources(
    photo: str, xmp: Sequence[str], takeout: str | None, picasa: PicasaFolder | None, warnings: list[str]
) -> tuple[list[Source], bool]:
    """Reads the files beside a photo. Also returns whether all could be read."""
    ranks = {path: rank for rank, path in enumerate(xmp)}
    ranks |= {str(picasa.ini): PICASA_RANK} if picasa else {}
    ranks |= {takeout: TAKEOUT_RANK} if takeout else {}
    sources, complete = [], True
    for path, rank in ranks.items():
        problem = None
        try:
            mtime = Path(path).stat().st_mtime
            if picasa and rank == PICASA_RANK:
                tags, unknown = picasa.tags(Path(photo).name)
                if unknown:
                    problem = (
                        f"{path} has faces whose names are in Picasa's contacts.xml. "
                        "Copy that file into this folder or one above it, and scan again."
                    )
            elif rank == TAKEOUT_RANK:
                tags = takeout_tags(read_sidecar(Path(path)))
            else:
                tags = _xmp_tags(path)
            sources.append(Source(path, rank, mtime, tags))
        except OSError as error:
            problem, complete = f"Cannot read {path}: {error.strerror}.", False
        except ValueError:
            problem = f"No names were read from {path}: it is not valid XMP."
        if problem and problem not in warnings[-100:]:
            warnings.append(problem)
    return sources, complete


def _xmp_tags(path: str) -> Tags:
    from facekin.pipeline.interchange.xmp import Packet

    data = read_sidecar(Path(path))
    return Packet(data).tags() if data.strip() else Tags()


def offer_names(
    library: Library,
    photo: StoredPhoto,
    sources: Sequence[Source],
    path: str,
    mtime_ns: int,
    embedded: Tags | None,
) -> None:
    """Queues the names for a photo at `path`. `embedded` are its own, or None if it was not read."""
    own = [] if embedded is None else [Source(path, EMBEDDED_RANK, mtime_ns / 1e9, embedded)]
    for group in (sources, own):
        boxless = [name for source in group for name in source.tags.names]
        for source in group:
            if not _offer_regions(library, photo, source):
                boxless += [region.name for region in source.tags.regions]
        if group:
            names = filter(None, _usable(library, boxless))
            photo_tags.set_photo_tags(library, photo.id, names, embedded=group is own)


def _usable(library: Library, names: Iterable[str]) -> list[str]:
    """Each name as the library would spell it; empty where it is no name, or a forgotten one."""
    spelt = map(tag_name, names)
    return [name if name and not photo_tags.is_forgotten_name(library, name) else "" for name in spelt]


def _offer_regions(library: Library, photo: StoredPhoto, source: Source) -> bool:
    """Queues each region's name for the face under it, or the region for a closer look.

    Returns False, with nothing queued, if the regions fit the faces in two ways.
    """
    regions, before = source.tags.regions, file_tags.names_in_file(library, photo.id, source.path)
    if not (regions or before):
        return True
    faces, size = faces_of(library, photo.id), (photo.width, photo.height)
    detected = [Area.of_box(face.box, *size) for face in faces]
    fit = fit_regions(regions, detected, photo.orientation)
    if not fit.is_certain:
        return False
    names = _usable(library, (region.name for region in regions))
    rank = bytes([source.rank]) + os.fsencode(source.path)
    now = {faces[face].id: names[region] for region, face in fit.faces.items()}
    for face in now.keys() | before.keys():
        name, old = now.get(face, ""), before.get(face)
        if name == (old or ""):
            continue
        earlier, word = xmp_names.names_of(library, face), imported.last_word(library, face)
        # Neither a file that has only moved nor a region that a crop has left behind says anything new.
        is_news = (old is not None or name not in earlier) if name else old not in names
        is_latest = is_news and (word is None or source.mtime >= word.made_at)
        file_tags.note_read(library, face, source.path, name, is_latest=is_latest)
        if name:
            corrects = is_latest and (old is not None or (source.rank == 0 and bool(earlier)))
            xmp_names.offer_tags(library, {face: name}, CORRECTION + rank if corrects else rank)
    for position, name in enumerate(names):
        if name and position not in fit.faces:
            inside = Area.of_box(fit.areas[position].box(*size), *size)
            if inside.w and inside.h and is_vacant(inside, detected):
                xmp_names.seek(library, photo.id, Sought(inside, name, rank))
            else:
                xmp_names.note_faceless(library, photo.id, name)
    return True


def is_vacant(area: Area, faces: Sequence[Area]) -> bool:
    """Whether a face found in the area could not be one of `faces` over again."""
    return not any(area.holds_centre_of(face) or face.holds_centre_of(area) for face in faces)


def import_offered(library: Library) -> list[str]:
    """Names the queued faces in one decision. Returns lines that say what was named and what was not."""
    if not xmp_names.any_waiting(library):
        return []
    with library.writing():
        names, corrections = _choose_names(library)
        xmp_names.mark_read(library)
        had = imported.present_names(library, corrections)
        decision = imported.import_names(library, names, "other programs' face regions", corrections)
        named, present = imported.named_by(library, decision), imported.present_names(library, names)
        declined = {face: name for face, name in names.items() if name_key(name) != name_key(present[face])}
        file_tags.accept(library, named.items())
        faceless = xmp_names.take_faceless(library)
    lines = []
    if named:
        lines.append(f"Read {counted(len(named), 'name')} from face regions: {name_counts(named)}.")
    if changed := sorted({f"{had[face]} to {named[face]}" for face in named if had.get(face)}):
        lines.append(f"Corrected in another program: {', '.join(changed)}. `facekin undo` takes that back.")
    if declined:
        lines.append(f"Not taken, since you have decided otherwise: {name_counts(declined)}.")
    for name, paths in faceless.items():
        more = f" and {counted(len(paths) - 1, 'more photo')}" if len(paths) > 1 else ""
        lines.append(f"Found no face in the region named {name} in {min(paths)}{more}.")
    return lines


def _choose_names(library: Library) -> tuple[dict[int, str], set[int]]:
    """The best waiting name of each face, and the faces for which that is a correction."""
    names: dict[int, str] = {}
    corrections = set()
    for photo, offers in groupby(xmp_names.waiting_tags(library), lambda tag: tag.photo):
        best = {tag.face: tag for tag in reversed(list(offers))}
        # A crop leaves regions behind, and one may now lie on a neighbour of the face that has its name.
        taken = {name for face, name in xmp_names.read_tags(library, photo) if face not in best}
        names |= {face: tag.name for face, tag in reversed(best.items()) if tag.name not in taken}
        corrections |= {face for face, tag in best.items() if tag.is_correction}
    return names, corrections


def name_counts(names: Mapping[int, str]) -> str:
    """The commonest names among these faces, as in "Ann (12), Bo (3) and 2 more"."""
    counts = Counter(names.values()).most_common()
    shown = ", ".join(f"{name} ({count:,})" for name, count in counts[:NAMES_SHOWN])
    return shown + (f" and {len(counts) - NAMES_SHOWN:,} more" if len(counts) > NAMES_SHOWN else "")


def name_list(names: Iterable[str]) -> str:
    """The distinct names, in order, with commas between."""
    return ", ".join(sorted(set(names)))
