"""The evidence on pairs of clusters in plain words, with what each piece weighs."""

from refine.arrays import Floats
from refine.classifier.inputs import FEATURES, SOURCES
from refine.classifier.odds import Classifier
from refine.results import CueVerdict

NOTHING = "nothing that stands out"
SHOWN_AS = {"bootstrap": "album"}


def verdicts(classifier: Classifier, inputs: Floats) -> list[list[CueVerdict]]:
    """For each row of inputs, the cues that have something to say; the faces come first."""
    weights = {name: values.tolist() for name, values in classifier.weights(inputs).items()}
    result = []
    for row, values in enumerate(inputs.tolist()):
        features = dict(zip(FEATURES, values, strict=True))
        said = {name: cue.finding(features) for name, cue in SOURCES.items()}
        heard = [name for name, words in said.items() if words or abs(weights[name][row]) > 1e-4]
        result.append(
            [
                CueVerdict(SHOWN_AS.get(name, name), weights[name][row], said[name] or NOTHING)
                for name in heard
            ]
        )
    return result
