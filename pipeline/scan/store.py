"""Writes a scan's results to the library, a batch at a time. A file is stored whole or not at all."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from facekin.features.metadata.location import complete
from facekin.features.models.face_model import FaceModel
from facekin.pipeline.areas import Region
from facekin.pipeline.interchange.importing import offer_regions, sidecar_regions
from facekin.pipeline.library import Library
from facekin.pipeline.library.decisions import edited_photos
from facekin.pipeline.library.scanned import forgotten, locations, photos
from facekin.pipeline.library.scanned.locations import Location
from facekin.pipeline.library.scanned.photos import StoredPhoto
from facekin.pipeline.scan.edited_photos import embed_again, follow_edit
from facekin.pipeline.scan.examine import Measured, Outcome, Skipped
from facekin.pipeline.scan.model import adopt_model
from facekin.pipeline.scan.plan import has_vanished
from facekin.pipeline.scan.report import Report
from facekin.pipeline.scan.walk import Found

BATCH_SECONDS = 0.5
"""The most work that `kill -9` can cost. Each commit waits for the disk, so one a photo would be slow."""
BATCH_FILES = 1000
"""Keeps a transaction short when files come without being measured, so the review page can write."""
EMBEDDED_RANK = 2
"""After both sidecars: programs that write those leave the names in the photo as they were."""
FORGOTTEN = Skipped("forgotten", "erased by `facekin forget`")


class _Entry(NamedTuple):
    found: Found
    outcome: Outcome | None
    """None if only the sidecars have changed."""
    sidecars: dict[str, list[Region]]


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
        self.progress = {"done": 0, "total": 0}

    def add(self, found: Found, outcome: Outcome | None) -> None:
        sidecars: dict[str, list[Region]] = {}
        for path in () if isinstance(outcome, Skipped) else found.xmp:
            try:
                regions = sidecar_regions(path)
            except OSError as error:
                self._report.warnings.append(f"Cannot read {path}: {error.strerror}.")
                # Without its stamp, the next scan takes the sidecar for new and tries again.
                found = found._replace(sidecars="")
                continue
            if regions is None:
                self._report.warnings.append(f"No names were read from {path}: it is not valid XMP.")
            sidecars[path] = regions or []
        self._batch.append(_Entry(found, outcome, sidecars))
        if len(self._batch) >= BATCH_FILES or time.monotonic() - self._flushed_at >= BATCH_SECONDS:
            self.flush()

    def flush(self) -> None:
        if self._batch:
            with self._library.writing():
                touched = {photo for entry in self._batch for photo in self._write(*entry) if photo}
                locations.settle_contexts(self._library, touched)
                edited_photos.reinstate(self._library, touched)
                if self.progress["total"]:
                    self._library.set("scan_progress", self.progress)
            self._batch.clear()
        self._flushed_at = time.monotonic()

    def _write(
        self, found: Found, outcome: Outcome | None, sidecars: dict[str, list[Region]]
    ) -> list[int | None]:
        """Returns the photos whose locations changed."""
        library = self._library
        former = photos.photo_by_id(library, locations.former_photo(library, found.path))
        if outcome and not isinstance(outcome, Skipped) and forgotten.is_forgotten(library, outcome.digest):
            outcome = FORGOTTEN
        if isinstance(outcome, Skipped):
            self._write_skipped(found, outcome)
            return [former and former.id]
        photo = former if outcome is None else photos.photo_by_digest(library, outcome.digest)
        fresh = isinstance(outcome, Measured) and (photo is None or photo.face_model != self._identity)
        if isinstance(outcome, Measured) and fresh:
            photo = self._write_measured(outcome, photo)
        elif outcome:
            self._report.recognised += 1
        if photo is None:
            # Another command has changed it meanwhile. The file is not recorded, so the next scan reads it.
            return []
        moved = photo.id in self._located and not (former and former.id == photo.id)
        if former and former.id != photo.id:
            undetected = outcome.undetected if isinstance(outcome, Measured) else ()
            follow_edit(library, former, photo, undetected, moved=moved)
        if moved:
            self._drop_former_paths(photo.id)
        takeout = Path(found.takeout) if found.takeout else None
        own = (
            outcome.photo.metadata
            if isinstance(outcome, Measured)
            else photos.own_metadata(library, photo.id)
        )
        location = Location(photo.id, found.size, found.mtime_ns, "ok", sidecars=found.sidecars)
        locations.put_location(library, found.path, location, complete(own, Path(found.path).name, takeout))
        for rank, (path, regions) in enumerate(sidecars.items()):
            offer_regions(library, photo, regions, path, rank)
        if isinstance(outcome, Measured):
            offer_regions(library, photo, outcome.regions, found.path, EMBEDDED_RANK)
        return [photo.id, former and former.id]

    def _write_skipped(self, found: Found, skipped: Skipped) -> None:
        self._report.skipped[skipped.status] += 1
        old = self._stored.get(found.path)
        unchanged = old and (old.size, old.mtime_ns) == (found.size, found.mtime_ns)
        if old and old.photo and (skipped.status == "unreadable" or unchanged):
            # The trouble is not with the content, so the photo stays as the library knows it.
            self._report.warnings.append(f"Cannot read {found.path} just now: {skipped.reason}.")
        else:
            reason = skipped.reason.encode(errors="replace").decode()
            location = Location(None, found.size, found.mtime_ns, skipped.status, reason)
            locations.put_location(self._library, found.path, location)

    def _write_measured(self, measured: Measured, stale: StoredPhoto | None) -> StoredPhoto | None:
        library, size = self._library, (measured.photo.width, measured.photo.height)
        new = embed_again(library, stale, measured) if stale else measured.faces
        if new is None:
            return None
        if not self._report.measured:
            adopt_model(library, self._model, self._identity)
        photo = photos.put_photo(library, measured.digest, self._identity, measured.photo)
        erased = forgotten.erased(library, measured.digest, *size, [face.box for face in new])
        for face, gone in zip(new, erased, strict=True):
            if not gone:
                photos.add_face(library, photo.id, face)
        self._report.measured += 1
        self._report.faces += len(measured.faces) - sum(erased)
        return photo

    def _drop_former_paths(self, photo: int) -> None:
        """A known photo at a new path has moved there from wherever it no longer is."""
        if photo not in self._looked_for:
            self._looked_for.add(photo)
            paths = locations.paths_of(self._library, photo)
            locations.drop_locations(self._library, [p for p, missing in paths if missing or has_vanished(p)])
