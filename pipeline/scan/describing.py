"""The step between scan and grouping: an appearance vector for each face's figure."""

import threading
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from facekin.features.errors import ModelError
from facekin.features.models.files import DINOV2, appearance_weights, folded
from facekin.features.records import APPEARANCE_VERSION
from facekin.pipeline.library import Library
from facekin.pipeline.library.scanned import appearances
from facekin.pipeline.scan.pool import Ask, LocalPool, Lost, available_cores
from facekin.pipeline.scan.report import Listener
from facekin.pipeline.wording import counted

if TYPE_CHECKING:
    from facekin.features.models.dinov2 import Describer

BATCH = 16
"""Faces for one job and one commit. Few, so that the workers finish together."""
BATCH_SECONDS = 300.0


@dataclass(frozen=True)
class _Describe:
    weights: Path

    def start(self) -> None:
        _describer(self.weights)

    def __call__(self, faces: list[int], ask: Ask) -> dict[int, tuple[bytes, bytes]]:
        """The figure and the float16 vector of each face. Asking for the figures keeps few in memory."""
        figures: dict[int, bytes] = ask(faces)
        vectors = _describer(self.weights)(list(figures.values())).astype("float16") if figures else ()
        return {
            face: (figures[face], vector.tobytes()) for face, vector in zip(figures, vectors, strict=True)
        }


@cache
def _describer(weights: Path) -> "Describer":
    from facekin.features.models.dinov2 import Describer

    return Describer(weights)


def describe(
    library: Library,
    models: Path | None,
    workers: int | None = None,
    listener: Listener | None = None,
    preload: Iterable[str] = (),
) -> int:
    """Describes the faces that lack a current vector. Returns how many it did.

    Without the network it says so and does nothing, since a grouping can do with colours.
    The modules in `preload` are imported meanwhile.
    """
    listener = listener or Listener()
    wanted = appearances.undescribed(library, APPEARANCE_VERSION)
    if not (wanted and (weights := _weights(models, listener))):
        return 0
    jobs = [wanted[start : start + BATCH] for start in range(0, len(wanted), BATCH)]
    done, described, turn = 0, 0, threading.Lock()
    listener.working("Describing", "faces", 0, len(wanted))
    with Library(library.folder) as reader:

        def figures(ids: list[int]) -> dict[int, bytes]:
            with turn:
                return appearances.figures(reader, ids)

        pool = LocalPool(_Describe(weights), figures, workers or available_cores(), BATCH_SECONDS)
        with closing(pool.run(jobs, preload)) as results:
            for job, vectors in results:
                if not isinstance(vectors, Lost):
                    appearances.put_appearances(library, APPEARANCE_VERSION, vectors)
                    described += len(job)
                done += len(job)
                listener.working("Describing", "faces", done, len(wanted))
    if described < done:
        listener.warn(f"A worker died on {counted(done - described, 'face')}; the next run describes them.")
    return described


def _weights(models: Path | None, listener: Listener) -> Path | None:
    fallback = "so people are told apart by faces and colours only"
    try:
        if weights := appearance_weights(models, listener.downloading):
            folded(weights, "dinov2")  # Once here, and not in every worker.
            return weights
        listener.note(f"{models} has no {DINOV2.name}, {fallback}.")
    except ModelError as error:
        listener.warn(f"{DINOV2.name} is not available ({str(error).splitlines()[0]}), {fallback}.")
    return None
