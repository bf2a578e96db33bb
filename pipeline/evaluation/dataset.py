"""Faces to evaluate on, and one method's result on them."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from time import perf_counter
from typing import Any, Literal, Self, TypeVar

import numpy as np

from refine.arrays import Ints
from refine.classifier.odds import classifier_for
from refine.faces import Faces
from refine.metrics import Scores, Shape, score, shape
from refine.settings import Settings

Stage = Literal["base", "face-only", "refined"]
T = TypeVar("T")


@dataclass(frozen=True)
class Result:
    method: str
    stage: Stage
    scores: Scores | None = None
    shape: Shape | None = None
    seconds: float | None = None
    setting: str | None = None
    skipped: str | None = None
    """Why the method was not run."""

    @property
    def f(self) -> float:
        """B-cubed F; 0 if the method was not scored."""
        return self.scores.f if self.scores else 0.0

    def as_json(self) -> dict[str, Any]:
        own = asdict(self)
        measures = (own.pop("scores") or {}) | (own.pop("shape") or {})
        return {name: value for name, value in own.items() if value is not None} | measures


@dataclass(frozen=True)
class Dataset:
    faces: Faces
    truth: Ints | None = None
    missed: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """The true codes of labelled faces that were not detected. They are scored as ungrouped."""
    name: str = ""
    base: Ints | None = None
    """The user's own clusters to start from."""
    face_model: str | None = None
    """The model that embedded the faces, if facekin measured them."""

    def take(self, rows: Ints, name: str) -> Self:
        """These rows as a dataset of their own, without the missed faces."""
        truth, base = (None if codes is None else codes[rows] for codes in (self.truth, self.base))
        return replace(self, faces=self.faces.take(rows), truth=truth, missed=rows[:0], name=name, base=base)

    def was_trained_on(self, settings: Settings) -> bool:
        """Whether the prior that the settings use learnt from these faces, which inflates their scores."""
        prior = classifier_for(settings).prior
        return prior is not None and prior.has_seen(self.faces)

    def score(self, labels: Ints) -> Scores | None:
        if self.truth is None:
            return None
        return score(np.r_[self.truth, self.missed], np.r_[labels, np.full(len(self.missed), -1)])

    def f(self, labels: Ints) -> float:
        """B-cubed F; 0 without labels."""
        scores = self.score(labels)
        return scores.f if scores else 0.0

    def judge(
        self, method: str, stage: Stage, labels: Ints, seconds: float | None, setting: str | None = None
    ) -> Result:
        return Result(
            method, stage, self.score(labels), shape(self.faces.embedding, labels), seconds, setting
        )

    def summary(self) -> dict[str, Any]:
        """The counts of faces, people and labelled faces, and the share of those that were detected."""
        if self.truth is None:
            return {"faces": len(self.faces)}
        found, missed = self.truth[self.truth >= 0], self.missed[self.missed >= 0]
        return {
            "faces": len(self.faces),
            "people": len(np.union1d(found, missed)),
            "labelled": len(found) + len(missed),
            "found": len(found) / (len(found) + len(missed)) if len(missed) else 1.0,
        }


def timed(job: Callable[..., T], *arguments: Any) -> tuple[T, float]:
    """What `job` returns, and the seconds that it took."""
    start = perf_counter()
    return job(*arguments), perf_counter() - start
