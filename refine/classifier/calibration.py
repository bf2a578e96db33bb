"""What a whole grouping learnt about an album, kept as JSON for later, smaller jobs."""

import json
from dataclasses import dataclass
from typing import Self

import numpy as np

from refine.classifier.trees import Trees
from refine.similarity.scale import Metric
from refine.similarity.space import Norms


@dataclass(frozen=True)
class Calibration:
    metric: Metric
    norms: Norms
    voters: list[Trees]

    def to_json(self) -> str:
        metric = self.metric
        return json.dumps(
            {
                "centre": metric.centre.tolist(),
                "directions": metric.directions.tolist(),
                "stretch": metric.stretch,
                "norms": self.norms._asdict(),
                "voters": [voter.model_to_string() for voter in self.voters],
            }
        )

    @classmethod
    def from_json(cls, text: str) -> Self:
        stored = json.loads(text)
        centre = np.array(stored["centre"], np.float32)
        directions = np.array(stored["directions"], np.float32).reshape(-1, len(centre))
        voters = [Trees(model_str=voter) for voter in stored["voters"]]
        return cls(Metric(centre, directions, stored["stretch"]), Norms(**stored["norms"]), voters)
