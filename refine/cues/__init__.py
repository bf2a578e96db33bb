"""The cues: each turns a pair of clusters into a few numbers. A new cue is one file and one line here."""

from refine.cues.age import Age
from refine.cues.attributes import Attributes
from refine.cues.clothing import Clothing
from refine.cues.cooccurrence import Cooccurrence
from refine.cues.cue import Cue
from refine.cues.face import Face
from refine.cues.scene import Scene

CUES: dict[str, type[Cue]] = {
    "face": Face,
    "scene": Scene,
    "cooccurrence": Cooccurrence,
    "clothing": Clothing,
    "attributes": Attributes,
    "age": Age,
}

FEATURES = {name: direction for cue in CUES.values() for name, direction in cue.FEATURES.items()}
COLUMN = {name: number for number, name in enumerate(FEATURES)}
"""Each feature's place in a matrix of evidence."""
