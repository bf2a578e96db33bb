"""Runs the face-only baselines on a dataset, each tuned on its labels if it has any."""

from facekin.pipeline.evaluation.dataset import Dataset, Result, timed
from refine.arrays import Ints
from refine.bases.baselines import BASELINES, Graph
from refine.evaluation.baselines import LEVELS, Tuner
from refine.metrics import Scores

TUNABLE = tuple(method for method, baseline in BASELINES.items() if baseline.tunable)


class Baselines:
    def __init__(self, data: Dataset) -> None:
        self.data = data
        self._tuner = Tuner(data.faces, None if data.truth is None else data.f)

    def run(self, method: str) -> tuple[Result, Ints | None]:
        """The method's result and labels; the time is that of one run from the embeddings."""
        baseline, faces = BASELINES[method], self.data.faces
        if reason := baseline.too_slow_for(len(faces)):
            return Result(method, "face-only", skipped=reason), None
        choice = self._tuner.choice(method)
        labels, seconds = timed(lambda: baseline.cluster(Graph(faces, choice.gate), choice.cosine))
        parts = [] if baseline.level is None else [f"cosine {choice.cosine:.2f}"]
        parts += [f"score {choice.gate.score:g}", f"length {choice.gate.length:g}"]
        setting = ("tuned on the labels: " if choice.tuned else "untuned: ") + ", ".join(parts)
        return self.data.judge(method, "face-only", labels, seconds, setting), labels

    def best(self) -> Result:
        """The "best face-only" result: the highest F of the tuned baselines. It needs labels."""
        return max((self.run(method)[0] for method in TUNABLE), key=lambda result: result.f)

    def curve(self, method: str) -> list[tuple[float, Scores]]:
        """The scores at each cosine, with the method's best gate."""
        baseline, graph = BASELINES[method], self._tuner.graph(self._tuner.choice(method).gate)
        cosines = [self._tuner.cosine(level) for level in LEVELS[::3]]
        return [(at, scores) for at in cosines if (scores := self.data.score(baseline.cluster(graph, at)))]
