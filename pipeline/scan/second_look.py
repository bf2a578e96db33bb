"""Finds the faces that another program has named and the detector missed, such as profiles."""

from pathlib import Path

from facekin.pipeline.areas import Area
from facekin.pipeline.interchange.importing import is_vacant
from facekin.pipeline.library import Library
from facekin.pipeline.library.scanned import forgotten, photos, xmp_names
from facekin.pipeline.scan.edited_photos import areas_of
from facekin.pipeline.scan.examine import Job, Looked, Outcome, Skipped
from facekin.pipeline.scan.pool import Lost
from facekin.pipeline.scan.walk import is_placeholder


class SecondLook:
    """The `jobs` that measure the regions with no face, and the storing of their results."""

    def __init__(self, library: Library, face_model: str) -> None:
        self._library = library
        self._photos = xmp_names.photos_to_search(library, face_model)
        self.jobs = [self._job(path) for path in self._photos if _is_readable(Path(path))]

    def store(self, job: Job, outcome: Outcome | Looked | Lost) -> int:
        """Stores one job's result, and returns the number of faces added."""
        library, wanted = self._library, self._photos[job.path]
        if isinstance(outcome, Skipped) and outcome.status == "unreadable":
            return 0
        with library.writing():
            added = self._add_faces(wanted, outcome) if isinstance(outcome, Looked) else 0
            xmp_names.stop_seeking(library, wanted)
        return added

    def _job(self, path: str) -> Job:
        photo = photos.photo_by_id(self._library, self._photos[path])
        assert photo
        regions = xmp_names.sought_in(self._library, photo.id)
        return Job(path, look_in=[region.area.box(photo.width, photo.height) for region in regions])

    def _add_faces(self, wanted: int, looked: Looked) -> int:
        library = self._library
        photo = photos.photo_by_digest(library, looked.digest)
        if photo is None or photo.id != wanted:
            return 0
        known, names = areas_of(library, photo), set(xmp_names.names_in(library, wanted))
        added: list[Area] = []
        for region, face in zip(xmp_names.sought_in(library, wanted), looked.faces, strict=True):
            (gone,) = forgotten.erased(library, looked.digest, photo.width, photo.height, [face.box])
            # A region that a crop left behind shows no face, or repeats a name that a face already has.
            if face.score and not gone and region.name not in names and is_vacant(region.area, known + added):
                xmp_names.offer_tags(
                    library, {photos.add_face(library, wanted, face): region.name}, region.rank
                )
                names.add(region.name)
                added.append(region.area)
            elif not gone:
                xmp_names.note_faceless(library, wanted, region.name)
        return len(added)


def _is_readable(path: Path) -> bool:
    try:
        return path.is_file() and not is_placeholder(path.stat())
    except OSError:
        return False
