"""Gives a baseline the threshold and gate that score best on the labels, which no user could choose."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from refine.arrays import Ints
from refine.bases.baselines import BASELINES, USUAL_GATE, Gate, Graph, cosine_at, mean_cosine
from refine.faces import Faces

GATES = (USUAL_GATE, Gate(0, 0), Gate(0.8, 0), Gate(0.85, 0.72))
LEVELS = np.arange(0.1, 0.86, 0.01)
"""Thresholds, as `cosine_at` takes them."""
COARSE = 4
"""Every fourth level is tried first, and then the ones around the best."""
TUNED_UP_TO = 20_000
"""Faces. Tuning runs each method about 100 times."""


@dataclass(frozen=True)
class Choice:
    gate: Gate
    cosine: float
    tuned: bool = False


class Tuner:
    """`quality` scores a labelling of `faces`; without it, every baseline gets its usual setting."""

    def __init__(self, faces: Faces, quality: Callable[[Ints], float] | None) -> None:
        self.faces, self.quality = faces, quality
        self.cosine = partial(cosine_at, mean=mean_cosine(faces))
        self.graph = cache(lambda gate: Graph(faces, gate))
        self.choice = cache(self._choose)

    def _choose(self, method: str) -> Choice:
        baseline, quality = BASELINES[method], self.quality
        if quality is None or not baseline.tunable or len(self.faces) > TUNED_UP_TO:
            return Choice(USUAL_GATE, self.cosine(baseline.level or 0))

        @cache
        def tried(trial: tuple[Gate, int]) -> float:
            gate, step = trial
            return quality(baseline.cluster(self.graph(gate), self.cosine(LEVELS[step])))

        trials = []
        for gate in {gate.passes(self.faces).tobytes(): gate for gate in GATES}.values():
            _, best = max(((gate, step) for step in range(0, len(LEVELS), COARSE)), key=tried)
            trials += [(gate, step) for step in range(len(LEVELS)) if abs(step - best) < COARSE]
        gate, step = max(trials, key=tried)
        return Choice(gate, self.cosine(LEVELS[step]), tuned=True)
