"""The evidence on pairs of clusters in plain words, with what each piece weighs."""

import numpy as np

from refine.arrays import Floats
from refine.classifier.odds import INPUTS, Classifier
from refine.cues import CUES
from refine.results import CueVerdict

NOTHING = "nothing that stands out"


def verdicts(classifier: Classifier, inputs: Floats) -> list[list[CueVerdict]]:
    """For each row of inputs, the cues that have something to say; the faces come first."""
    weights = {name: values.tolist() for name, values in classifier.weights(inputs).items()}
    result = []
    for row, values in enumerate(inputs.tolist()):
        features = dict(zip(INPUTS, values, strict=True))
        said = {name: cue.finding(features) for name, cue in CUES.items()}
        if np.isfinite(features["vote"]) and classifier.with_prior:
            verdict = "one person" if features["vote"] > 0 else "two people"
            said["album"] = f"context that in this album suggests {verdict}"
        heard = [name for name, words in said.items() if words or abs(weights[name][row]) > 1e-4]
        result.append([CueVerdict(name, weights[name][row], said[name] or NOTHING) for name in heard])
    return result
