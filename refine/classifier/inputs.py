"""The classifier's inputs: every cue's features, by name, for a batch of pairs."""

from dataclasses import dataclass

from refine.arrays import Floats
from refine.classifier.bootstrap import Bootstrap
from refine.constraints.rules import Objections
from refine.context.pairs import Pairs
from refine.cues import CUES
from refine.cues.cue import Cue

SOURCES: dict[str, type[Cue]] = {**CUES, "bootstrap": Bootstrap}
FEATURES = tuple(name for source in SOURCES.values() for name in source.FEATURES)
COLUMN = {name: number for number, name in enumerate(FEATURES)}


@dataclass(frozen=True)
class Evidence:
    pairs: Pairs
    matrix: Floats
    """(pairs, features), in the order of `FEATURES`; NaN is unknown."""
    objections: Objections

    def __getitem__(self, feature: str) -> Floats:
        return self.matrix[:, COLUMN[feature]]
