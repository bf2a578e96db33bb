"""Where a photo's sidecar goes, and opening and writing one."""

import os
from functools import lru_cache
from pathlib import Path

from lxml import etree

from facekin.pipeline.errors import UserError
from facekin.pipeline.export.outcome import SkippedError
from facekin.pipeline.files import real_path, replacing
from facekin.pipeline.interchange import keywords
from facekin.pipeline.interchange import rdf as xml
from facekin.pipeline.interchange.other_libraries import library_around
from facekin.pipeline.interchange.own_metadata import packet_of_photo
from facekin.pipeline.interchange.sidecars import FolderSidecars, read_sidecar
from facekin.pipeline.interchange.xmp import MWG, Packet
from facekin.pipeline.scan.walk import is_placeholder

_NAMES = keywords.TAGS | {MWG + "Regions"}
"""The properties that an export changes."""


class Folders:
    """What is asked about folders again for each of their photos."""

    def __init__(self) -> None:
        self.sidecars = lru_cache(maxsize=256)(self._sidecars)
        self.other_library = lru_cache(maxsize=256)(self._other_library)

    @staticmethod
    def _sidecars(folder: str) -> FolderSidecars:
        try:
            return FolderSidecars(os.listdir(folder))  # noqa: PTH208 (only the names are needed)
        except OSError:
            return FolderSidecars([])

    @staticmethod
    def _other_library(folder: str) -> str | None:
        return library_around(folder) or library_around(str(real_path(folder)))


def open_sidecar(path: str) -> tuple[Packet, os.stat_result] | None:
    """A sidecar and its status; None if it is absent or empty. Raises `SkippedError`."""
    if not os.path.exists(path):  # noqa: PTH110 (never raises)
        return None
    try:
        if is_placeholder(status := (file := Path(path)).stat()):
            raise xml.XmpError("it is a cloud placeholder")
        data = read_sidecar(file)
        return (Packet(data), status) if data.strip() else None
    except (OSError, xml.XmpError) as error:
        raise SkippedError(f"Left {path} alone: {getattr(error, 'strerror', error)}.") from error


def start_sidecar(photo: str) -> Packet:
    """A packet with the photo's own metadata. Raises `SkippedError`."""
    try:
        return packet_of_photo(photo)
    except OSError as error:
        raise SkippedError(f"Skipped {photo}: {error.strerror}.") from error


def hides_metadata(packet: Packet, sidecar: os.stat_result, photo: os.stat_result) -> bool:
    """Whether a sidecar that only facekin has saved may lack something that the photo holds."""
    is_bare = xml.properties(packet.rdf).keys() <= {MWG + "Regions"}
    return packet.is_ours and (is_bare or photo.st_mtime_ns > sidecar.st_mtime_ns)


def take_metadata(packet: Packet, own: Packet) -> None:
    """Puts the photo's `own` properties in place of the packet's, but for the packet's face regions."""
    if next(packet.rdf.iter(MWG + "Regions"), None) is not None:
        xml.remove_property(own.rdf, MWG + "Regions")
    theirs = xml.properties(own.rdf).keys()
    # The keyword lists repeat each other, so they are replaced together.
    for name in theirs | (keywords.TAGS if theirs & keywords.TAGS else set()):
        xml.remove_property(packet.rdf, name)
    packet.rdf.extend(own.rdf)
    xml.tidy(packet.rdf)


def adds_nothing(packet: Packet, own: Packet) -> bool:
    """Whether a sidecar says no more than the photo's `own` metadata does."""
    ours, theirs = (
        {
            name: value if isinstance(value, str) else etree.tostring(value, method="c14n", exclusive=True)
            for name, value in xml.properties(each.rdf).items()
            if name not in _NAMES
        }.items()
        for each in (packet, own)
    )
    regions = {marked.region for marked in own.mwg()}
    return (
        ours <= theirs
        and all(marked.region in regions for marked in packet.mwg())
        and keywords.Keywords(packet.rdf).tips() <= keywords.Keywords(own.rdf).tips()
    )


def write_sidecar(path: str, content: bytes, mode: int | None) -> str | None:
    """Writes a sidecar, with the permissions `mode` or else those that it has. Returns what went wrong."""
    target, exists = Path(path), os.path.lexists(path)
    if exists:
        target = real_path(path)
        if target.exists() and not os.access(target, os.W_OK):
            return f"Cannot write {target}: it is read-only."
        if other := library_around(str(target.parent)):
            return f"Cannot write {path}: it leads into another program's library, {other}."
    try:
        # A new sidecar that a power cut leaves empty is simply written again.
        with replacing(target, mode, sync=exists) as file:
            file.write(content)
    except UserError as error:
        return f"{error}."
    return None
