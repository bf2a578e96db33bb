"""Measures the faces of one image as a scan would, in a worker process that never imports `refine`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from facekin.features.errors import UnreadablePhotoError
from facekin.features.models.face_model import FaceModel
from facekin.features.records import Box
from facekin.pipeline.errors import UserError
from facekin.pipeline.library import Library
from facekin.pipeline.library.scanned.photos import MeasuredFace
from facekin.pipeline.scan.examine import Examiner, storable
from facekin.pipeline.scan.model import chosen_model
from facekin.pipeline.scan.pool import Ask, Lost
from facekin.pipeline.search.resident import Resident

SECONDS = 120
"""Enough for the largest photo that facekin accepts."""


@dataclass(frozen=True)
class _Measure:
    model: FaceModel

    def start(self) -> None:
        Examiner(self.model).start()

    def __call__(self, job: tuple[bytes, Sequence[Box]], ask: Ask) -> list[MeasuredFace]:
        (data, boxes), measurer = job, Examiner(self.model).measurer()
        return list(
            map(storable, measurer.measure_boxes(data, boxes) if boxes else measurer.measure(data).faces)
        )


class Measuring:
    """Keeps one worker with the networks loaded."""

    def __init__(self, configured: FaceModel | None, folder: Path | None) -> None:
        self._configured, self._folder = configured, folder
        self._resident = Resident(SECONDS)
        self._checked: tuple[FaceModel, str] | None = None

    def model(self, library: Library) -> FaceModel:
        """The face model that made the library. Another is refused, as its embeddings cannot be compared."""
        model, stored = chosen_model(library, self._configured, None, self._folder), library.get("face_model")
        if stored and self._checked != (model, stored):
            if model.identity() != stored:
                raise UserError(
                    "this library was scanned with another face model. Leave [face_model] out of --config, "
                    "or scan again with this one"
                )
            self._checked = model, stored
        return model

    def start(self, model: FaceModel) -> None:
        self._resident.start(_Measure(model))

    def faces(self, model: FaceModel, data: bytes, boxes: Sequence[Box] = ()) -> list[MeasuredFace]:
        """The faces in `boxes`, or else all that the detector finds."""
        found: list[MeasuredFace] | Lost = self._resident.run(_Measure(model), (data, boxes))
        if isinstance(found, Lost):
            raise UnreadablePhotoError(found.reason)
        return found

    def close(self) -> None:
        self._resident.close()
