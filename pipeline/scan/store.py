"""Writes a scan's results to the library, a batch at a time. A file is stored whole or not at all."""

import os
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from facekin.features.metadata.location import complete
from facekin.features.models.face_model import FaceModel
from facekin.pipeline.interchange.importing import Source, offer_names, read_sources
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import edited_photos
from facekin.pipeline.library.scanned import forgotten, locations, photos
from facekin.pipeline.library.scanned.locations import Location
from facekin.pipeline.library.scanned.photos import StoredPhoto
from facekin.pipeline.scan.edited_photos import follow_edit, update_faces
from facekin.pipeline.scan.examine import Known, LiveClip, Measured, Outcome, Skipped
from facekin.pipeline.scan.model import adopt_model
from facekin.pipeline.scan.plan import has_vanished
from facekin.pipeline.scan.report import Report
from facekin.pipeline.scan.staying_forgotten import Forgotten
from facekin.pipeline.scan.walk import Found

BATCH_SECONDS = 0.5
"""The most work that `kill -9` can cost. Each commit waits for the disk, so one a photo would be slow."""
BATCH_FILES = 1000
"""Keeps a transaction short when files come without being measured, so the review page can write."""
FORGOTTEN = Skipped("forgotten", "erased by `facekin forget`")


class _Entry(NamedTuple):
    found: Found
    outcome: Outcome | None
    """None if only the sidecars have changed."""
    sources: list[Source]


class _Content(NamedTuple):
    """What a file holds, once that is in the library."""

    photo: StoredPhoto
    new_faces: list[int] | None = None
    """None unless the photo has just been measured."""


class Store:
    def __init__(
        self,
        library: Library,
        model: FaceModel,
        identity: str,
        stored: Mapping[str, Location],
        report: Report,
    ) -> None:
        self._library, self._model, self._identity = library, model, identity
        self._stored, self._report = stored, report
        self._batch: list[_Entry] = []
        self._flushed_at = time.monotonic()
        self._located = {location.photo for location in stored.values()}
        self._looked_for: set[int] = set()
        self._forgotten = Forgotten(library)
        self._displaced: dict[int, tuple[str, str, set[str]]] = {}
        """For a photo that has left a file: the path, what befell it, and the names that did not follow."""
        self.postponed: list[Found] = []
        """Files to read again, since the library changed while a worker had them."""
        self.progress = {"done": 0, "total": 0}

    def add(self, found: Found, outcome: Outcome | None) -> None:
        sources: list[Source] = []
        if not isinstance(outcome, Skipped | LiveClip):
            beside = (found.xmp, found.takeout, found.picasa)
            sources, all_read = read_sources(found.path, *beside, self._report.warnings)
            # Without its stamp, the next scan takes a sidecar for new and tries again.
            found = found if all_read else found._replace(sidecars="")
        self._batch.append(_Entry(found, outcome, sources))
        if len(self._batch) >= BATCH_FILES or time.monotonic() - self._flushed_at >= BATCH_SECONDS:
            self.flush()

    def flush(self) -> None:
        if self._batch:
            with self._library.writing():
                touched = {photo.id for entry in self._batch for photo in self._write(*entry) if photo}
                locations.settle_contexts(self._library, touched)
                edited_photos.reinstate(self._library, touched)
                if self.progress["total"]:
                    self._library.set("scan_progress", self.progress)
            self._batch.clear()
        self._flushed_at = time.monotonic()

    def lost_names(self) -> list[str]:
        """A warning for each damaged or replaced file whose names no file holds any more."""
        return [
            f"{path} {fate}, so it no longer shows {', '.join(sorted(names))}. "
            "Put the former file back, and the names return."
            for photo, (path, fate, names) in self._displaced.items()
            if names and not locations.paths_of(self._library, photo)
        ]

    def _write(
        self, found: Found, outcome: Outcome | None, sources: list[Source]
    ) -> list[StoredPhoto | None]:
        """Returns the photos whose locations changed."""
        library = self._library
        former = photos.photo_by_id(library, locations.former_photo(library, found.path))
        if isinstance(outcome, Known | Measured) and self._is_forgotten(outcome):
            outcome = FORGOTTEN
        if isinstance(outcome, Skipped):
            self._write_skipped(found, outcome, former)
            return [former]
        if isinstance(outcome, LiveClip):
            self._write_clip(found, outcome)
            return [former]
        content = self._write_content(found, outcome, former) if outcome else former and _Content(former)
        if content is None:
            self.postponed.append(found)
            return []
        photo = content.photo
        replaced = former if former and former.id != photo.id else None
        moved = photo.id in self._located and not (former and former.id == photo.id)
        successors: dict[int, int] = {}
        if replaced:
            undetected = outcome.undetected if isinstance(outcome, Measured) else ()
            successors = follow_edit(library, replaced, photo, undetected, moved=moved)
            self._displace(found, replaced, "has changed", successors)
        if content.new_faces is not None:
            erased = self._forgotten.erase_from(
                photo, content.new_faces, None if moved else replaced, successors
            )
            self._report.faces -= erased
            self._report.forgotten_faces += erased
        if moved:
            self._drop_former_paths(photo.id)
        self._write_location(found, photo, outcome if isinstance(outcome, Measured) else None, sources)
        return [photo, former]

    def _is_forgotten(self, outcome: Known | Measured) -> bool:
        """Whether these bytes were forgotten, or these pixels, unless the library has kept a copy of them."""
        library = self._library
        if forgotten.is_forgotten(library, outcome.digest):
            return True
        return (
            isinstance(outcome, Measured)
            and forgotten.is_forgotten(library, outcome.photo.pixels)
            and not photos.photo_by_digest(library, outcome.digest)
            and not photos.photo_by_pixels(library, self._identity, outcome.photo.pixels, None)
        )

    def _write_location(
        self, found: Found, photo: StoredPhoto, measured: Measured | None, sources: list[Source]
    ) -> None:
        library = self._library
        own = measured.photo.metadata if measured else photos.own_metadata(library, photo.id)
        takeout = Path(found.takeout) if found.takeout else None
        context = complete(own, Path(found.path), takeout, list(map(Path, found.xmp)))
        status: locations.Status = "incomplete" if photo.flaw else "ok"
        location = Location(photo.id, found.size, found.mtime_ns, status, photo.flaw, sidecars=found.sidecars)
        locations.put_location(library, found.path, location, context)
        self._report.incomplete += bool(measured and photo.flaw)
        if photo.duration is None:
            offer_names(
                library, photo, sources, found.path, found.mtime_ns, measured.tags if measured else None
            )

    def _write_skipped(self, found: Found, skipped: Skipped, former: StoredPhoto | None) -> None:
        self._report.skipped[skipped.status] += 1
        old = self._stored.get(found.path)
        unchanged = old and (old.size, old.mtime_ns) == (found.size, found.mtime_ns)
        if old and old.photo and skipped.status == "video":
            return
        if old and old.photo and (skipped.status == "unreadable" or unchanged):
            # The trouble is not with the content, so the photo stays as the library knows it.
            self._report.warnings.append(f"Cannot read {found.path} just now: {skipped.reason}.")
            return
        if old and old.photo and former:
            self._displace(found, former, "can no longer be read", {})
        reason = skipped.reason.encode(errors="replace").decode()
        location = Location(None, found.size, found.mtime_ns, skipped.status, reason)
        locations.put_location(self._library, found.path, location)

    def _write_clip(self, found: Found, clip: LiveClip) -> None:
        """Ties a Live Photo's clip to its still: the one of the same name or folder, if there are copies."""
        stills = locations.live_stills(self._library, clip.live_id)
        stills.sort(key=lambda path: (path != found.still, Path(path).parent != Path(found.path).parent))
        if not (still := next(iter(stills), found.still)):
            self.postponed.append(found)
            return
        self._report.skipped["live"] += 1
        location = Location(None, found.size, found.mtime_ns, "live", still=os.fsencode(still))
        locations.put_location(self._library, found.path, location)

    def _write_content(
        self, found: Found, outcome: Known | Measured, former: StoredPhoto | None
    ) -> _Content | None:
        """Finds or stores the file's photo. None if what the worker was told no longer holds."""
        library = self._library
        photo = photos.photo_by_digest(library, outcome.digest)
        if isinstance(outcome, Known) or (photo and photo.is_current(self._identity)):
            self._report.recognised += photo is not None
            return photo and _Content(photo)
        if outcome.known_pixels or (photo is None and outcome.photo.duration is None):
            twin = photos.photo_by_pixels(library, self._identity, outcome.photo.pixels, former and former.id)
            if twin:
                return _Content(self._write_retagged(found, outcome, twin, is_new=photo is None))
            if outcome.known_pixels:
                return None
        faces = update_faces(library, photo, outcome) if photo else outcome.faces
        if faces is None:
            return None
        if not (self._report.measured or self._report.videos):
            adopt_model(library, self._model, self._identity)
        photo = photos.put_photo(library, outcome.digest, self._identity, outcome.photo)
        kept = self._forgotten.remaining(photo, faces)
        self._report.measured += photo.duration is None
        self._report.videos += photo.duration is not None
        self._report.faces += len(outcome.faces) - len(faces) + len(kept)
        self._report.forgotten_faces += len(faces) - len(kept)
        return _Content(photo, [photos.add_face(library, photo.id, face) for face in kept])

    def _write_retagged(
        self, found: Found, measured: Measured, twin: StoredPhoto, *, is_new: bool
    ) -> StoredPhoto:
        """Stores a file with the pixels of `twin`: as that very photo, unless another file still holds it."""
        library = self._library
        others = (path for path, _ in locations.paths_of(library, twin.id) if path != found.path)
        if takes_over := is_new and all(map(has_vanished, others)):
            photos.change_digest(library, twin.id, measured.digest)
            forgotten.refile_mosaics(library, twin.digest, measured.digest)
        photo = photos.put_photo(library, measured.digest, self._identity, measured.photo)
        if not takes_over:
            photos.copy_faces(library, twin.id, photo.id)
        self._forgotten.remaining(photo, ())
        self._report.retagged += 1
        return photo

    def _displace(self, found: Found, former: StoredPhoto, fate: str, successors: Mapping[int, int]) -> None:
        names = {
            name for face, name in photos.names_of(self._library, former.id).items() if face not in successors
        }
        self._displaced[former.id] = (found.path, fate, names)

    def _drop_former_paths(self, photo: int) -> None:
        """Forgets the paths that a photo found at a new path has left."""
        if photo not in self._looked_for:
            self._looked_for.add(photo)
            paths = locations.paths_of(self._library, photo)
            locations.drop_locations(self._library, [p for p, missing in paths if missing or has_vanished(p)])
