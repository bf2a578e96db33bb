"""What a whole grouping learnt about an album, kept as JSON for later, smaller jobs."""

import json
from dataclasses import dataclass
from typing import Self

import numpy as np

from refine.similarity.kinds import FaceKinds
from refine.similarity.scale import Scale
from refine.similarity.space import Norms


@dataclass(frozen=True)
class Calibration:
    scale: Scale
    norms: Norms

    def to_json(self) -> str:
        scale = self.scale
        return json.dumps(
            {
                "centre": scale.centre.tolist(),
                "directions": scale.directions.tolist(),
                "stretch": scale.stretch,
                "known_model": scale.kinds is not None,
                "norms": self.norms._asdict(),
            }
        )

    @classmethod
    def from_json(cls, text: str, kinds: FaceKinds | None) -> Self:
        """`kinds` are those of the prior that the grouping used."""
        stored = json.loads(text)
        centre = np.array(stored["centre"], np.float32)
        directions = np.array(stored["directions"], np.float32).reshape(-1, len(centre))
        scale = Scale(centre, directions, stored["stretch"], kinds if stored["known_model"] else None)
        return cls(scale, Norms(**stored["norms"]))
