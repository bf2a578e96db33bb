"""Everything known about pairs of clusters, as one matrix."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from refine.arrays import Floats
from refine.constraints.rules import Constraints, Objections
from refine.context.album import Album
from refine.context.clusters import Clusters
from refine.context.pairs import Pairs
from refine.cues import COLUMN, CUES
from refine.faces import Known


@dataclass(frozen=True)
class Evidence:
    pairs: Pairs
    matrix: Floats
    """(pairs, features), in the order of `refine.cues.FEATURES`."""
    objections: Objections

    def __getitem__(self, feature: str) -> Floats:
        return self.matrix[:, COLUMN[feature]]


class Witness:
    """An album's cues and constraints."""

    def __init__(self, album: Album, known: Known) -> None:
        self.album, self.constraints = album, Constraints(album, known)
        self.cues = [cue(album) for name, cue in CUES.items() if album.settings.uses(name)]

    def about(self, clusters: Clusters) -> Callable[[Pairs], Evidence]:
        measures = [cue.prepare(clusters) for cue in self.cues]

        def examine(pairs: Pairs) -> Evidence:
            objections = self.constraints.objections(pairs)
            pairs.open = ~objections.final & (objections.shared_photos == 0)
            matrix = np.full((len(COLUMN), len(pairs)), np.nan, np.float32)
            for measure in measures:
                for name, values in measure(pairs).items():
                    matrix[COLUMN[name]] = values
            return Evidence(pairs, matrix.T, objections)

        return examine
