"""Gathers what the cues, the bootstrap and the constraints say of pairs of clusters."""

from collections.abc import Callable

import numpy as np

from refine.classifier.bootstrap import Bootstrap
from refine.classifier.inputs import COLUMN, SOURCES, Evidence
from refine.constraints.rules import Constraints
from refine.context.album import Album
from refine.context.clusters import Clusters
from refine.context.pairs import Pairs
from refine.faces import Known


class EvidenceSources:
    """The sources that an album's settings leave on."""

    def __init__(self, album: Album, known: Known) -> None:
        self.album, self.constraints = album, Constraints(album, known)
        self.cues = [source(album) for name, source in SOURCES.items() if album.settings.uses(name)]
        self.bootstrap = next((cue for cue in self.cues if isinstance(cue, Bootstrap)), None)

    def about(self, clusters: Clusters) -> Callable[[Pairs], Evidence]:
        """The function that examines pairs of these clusters."""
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
