"""Runs the face-only baselines. With labels each gets its best threshold and gate, which no user could."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from facekin.pipeline.evaluation.dataset import Dataset, Result, timed
from refine.arrays import Ints, unit_rows
from refine.evaluation.baselines import BASELINES, Baseline, Gate, Graph
from refine.metrics import Scores

USUAL_GATE = Gate(0.8, 0.62)
GATES = (USUAL_GATE, Gate(0, 0), Gate(0.8, 0), Gate(0.85, 0.72))
LEVELS = np.arange(0.16, 0.86, 0.01)
"""Thresholds, from the mean cosine of all pairs (0) to 1, so that they suit any face model."""
COARSE = 6
"""Every sixth level is tried first, and then the ones around the best."""
TUNED_UP_TO = 20_000
"""Faces. Tuning runs each method about 90 times."""


@dataclass(frozen=True)
class Choice:
    gate: Gate
    cosine: float
    tuned: bool = False


class Baselines:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        centre = unit_rows(data.faces.embedding).mean(axis=0, dtype=np.float64)
        self.mean_cosine = float(centre @ centre)
        self._graph = cache(lambda gate: Graph(data.faces, gate))
        self._choice = cache(self._choose)

    def run(self, method: str) -> tuple[Result, Ints | None]:
        """The method's result and labels; the time is that of one run from the embeddings."""
        baseline, faces = BASELINES[method], self.data.faces
        if baseline.most_faces and len(faces) > baseline.most_faces:
            reason = f"its cost is quadratic, so it is run on at most {baseline.most_faces:,} faces"
            return Result(method, "face-only", skipped=reason), None
        choice = self._choice(baseline)
        labels, seconds = timed(lambda: baseline.cluster(Graph(faces, choice.gate), choice.cosine))
        parts = [] if baseline.level is None else [f"cosine {choice.cosine:.2f}"]
        parts += [f"score {choice.gate.score:g}", f"length {choice.gate.length:g}"]
        setting = ("tuned on the labels: " if choice.tuned else "untuned: ") + ", ".join(parts)
        return self.data.judge(method, "face-only", labels, seconds, setting), labels

    def curve(self, method: str) -> list[tuple[float, Scores]]:
        """The scores at each cosine, with the method's gate."""
        baseline = BASELINES[method]
        graph = self._graph(self._choice(baseline).gate)
        cosines = [self._cosine(level) for level in LEVELS[::3]]
        return [(at, scores) for at in cosines if (scores := self.data.score(baseline.cluster(graph, at)))]

    def _cosine(self, level: float) -> float:
        return float(self.mean_cosine + level * (1 - self.mean_cosine))

    def _choose(self, baseline: Baseline) -> Choice:
        if self.data.truth is None or not baseline.tunable or len(self.data.faces) > TUNED_UP_TO:
            return Choice(USUAL_GATE, self._cosine(baseline.level or 0))

        @cache
        def quality(trial: tuple[Gate, int]) -> float:
            gate, step = trial
            scores = self.data.score(baseline.cluster(self._graph(gate), self._cosine(LEVELS[step])))
            return scores.f if scores else 0

        trials = []
        for gate in {gate.passes(self.data.faces).tobytes(): gate for gate in GATES}.values():
            _, best = max(((gate, step) for step in range(0, len(LEVELS), COARSE)), key=quality)
            trials += [(gate, step) for step in range(len(LEVELS)) if abs(step - best) < COARSE]
        gate, step = max(trials, key=quality)
        return Choice(gate, self._cosine(LEVELS[step]), tuned=True)
