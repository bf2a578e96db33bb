"""For each labelled table, a prior trained without it, its other versions and the rest of its fold."""

from functools import cache

from refine.classifier.network import Network
from refine.classifier.odds import Classifier, classifier_for
from refine.settings import Settings
from scripts.prior.tables import FOLDS
from scripts.prior.training import priors


@cache
def _priors() -> dict[str, Network]:
    folds = range(len(FOLDS))
    trained = priors([tuple(other for other in folds if other != fold) for fold in folds])
    return {name: prior for names, prior in zip(FOLDS, trained, strict=True) for name in names}


def held_out(name: str, settings: Settings | None = None) -> Classifier:
    return classifier_for(settings or Settings(), prior=_priors()[name])
