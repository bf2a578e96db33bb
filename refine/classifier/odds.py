"""The log-odds that two clusters are one person."""

from dataclasses import dataclass

import numpy as np

from refine.arrays import Floats, Mask
from refine.classifier.inputs import COLUMN, SOURCES, Evidence
from refine.classifier.prior import Prior
from refine.settings import Settings
from refine.similarity.kinds import FaceKinds

CERTAIN, CERTAIN_ODDS = 0.62, 3.0
"""Good faces this alike on average get at least these log-odds, however unusual the album is."""
TRUST, MARGIN = 0.85, 0.25
"""The prior is too sure on albums that it has not seen, so its log-odds are scaled and lowered by these."""


@dataclass
class Classifier:
    prior: Prior | None
    """Without one, a fixed rule weighs the faces and the album's vote."""

    @property
    def kinds(self) -> FaceKinds | None:
        return None if self.prior is None else self.prior.kinds

    def log_odds(self, evidence: Evidence, wanted: Mask) -> Floats:
        """One value a pair; minus infinity for pairs that are not `wanted` or that a constraint forbids."""
        wanted = wanted & ~evidence.objections.final
        result = np.full(len(wanted), -np.inf)
        result[wanted] = self._judge(evidence.matrix[wanted])
        usable, pairs = evidence.pairs.clusters.usable, evidence.pairs
        margin = evidence["mean_similarity"] - CERTAIN
        certain = (
            wanted
            & (pairs.open | evidence.objections.double)
            & (margin >= 0)
            & usable[pairs.a]
            & usable[pairs.b]
        )
        result[certain] = np.maximum(result, CERTAIN_ODDS + 10 * margin)[certain]
        return np.asarray(result - evidence.objections.penalty)

    def weights(self, matrix: Floats) -> dict[str, Floats]:
        """Log-odds that add up to each row's: from faces alone, from each other cue, and from the bootstrap.

        Cues overlap, so each gets the mean of what it adds when they are heard in one order and in reverse.
        """
        context = [name for name in SOURCES if name not in ("face", "bootstrap")]
        weights: dict[str, Floats] = {name: np.zeros(len(matrix)) for name in SOURCES}
        for order in (context, context[::-1]):
            heard = np.full_like(matrix, np.nan)
            before: Floats = np.zeros(len(matrix))
            for name in ("face", *order, "bootstrap"):
                columns = [COLUMN[feature] for feature in SOURCES[name].FEATURES]
                heard[:, columns] = matrix[:, columns]
                odds = self._judge(heard)
                weights[name] += (odds - before) / 2
                before = odds
        return weights

    def _judge(self, matrix: Floats) -> Floats:
        return _fixed_rule(matrix) if self.prior is None else TRUST * self.prior.log_odds(matrix) - MARGIN


def classifier_for(settings: Settings, prior: Prior | None = None) -> Classifier:
    """The classifier that the settings ask for; `prior` replaces the one that they name."""
    if not settings.uses("prior"):
        return Classifier(None)
    return Classifier(prior or (Prior.shipped() if settings.prior is None else Prior.load(settings.prior)))


def _fixed_rule(matrix: Floats) -> Floats:
    def given(name: str, otherwise: float = 0) -> Floats:
        return np.nan_to_num(matrix[:, COLUMN[name]], nan=otherwise)

    faces = 10 * (given("similarity") + given("best_pair") - 0.84) + 0.3 * np.log(given("size_b"))
    rivals = 8 * np.minimum(given("lead_over_people") - 0.1, 0)
    doubt = 10 * np.minimum(given("score_a") + 0.05, 0)
    return np.asarray(faces + rivals + doubt + 6 * (given("vote", 0.35).clip(max=0.8) - 0.35))
