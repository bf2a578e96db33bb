"""The log-odds that two clusters are one person: a shipped prior, informed by the album's own voters."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

import numpy as np

from refine.arrays import Floats, Mask
from refine.bases.dbscan import TIGHT
from refine.classifier.bootstrap import voter_columns
from refine.classifier.network import Network
from refine.classifier.trees import Trees
from refine.cues import COLUMN, CUES, FEATURES
from refine.merging.evidence import Evidence
from refine.settings import Settings

VOTES = ("vote", "vote_lead", "overall_lead")
INPUTS = (*FEATURES, *VOTES)
"""What the prior sees."""
VOTE_WORTH = 0.04
"""The similarity that one unit of the voters' log-odds makes up for, when rivals are compared."""
TIGHT_ODDS = 3.5
LEAST_TAUGHT = 0.4
"""Split clusters teach nothing about faces less alike than this, so voters alone do not merge them."""


@cache
def shipped_prior() -> Network:
    return Network.from_bytes(files("refine.classifier").joinpath("prior.npz").read_bytes())


@dataclass
class Classifier:
    prior: Network | None
    voters: list[Trees] = field(default_factory=list)

    @property
    def with_prior(self) -> bool:
        return self.prior is not None

    def inputs(self, evidence: Evidence) -> Floats:
        vote, lead = self._vote(evidence.matrix), evidence.pairs.lead
        overall = lead(evidence["similarity"] + VOTE_WORTH * vote)
        return np.column_stack([evidence.matrix, vote, lead(vote, clear=4), overall])

    def log_odds(self, evidence: Evidence, inputs: Floats, wanted: Mask) -> Floats:
        """Minus infinity for pairs that are not `wanted` or that a constraint forbids."""
        wanted = wanted & ~evidence.objections.final
        if self.prior is None:
            wanted &= evidence.pairs.clusters.usable[evidence.pairs.a]
            wanted &= (evidence["similarity"] >= LEAST_TAUGHT) & bool(self.voters)
        result = np.full(len(wanted), -np.inf)
        result[wanted] = self._judge(inputs[wanted])
        # What the base would have joined is joined, however unlike the albums of the prior this one is.
        usable, pairs = evidence.pairs.clusters.usable, evidence.pairs
        close = evidence["mean_similarity"] - TIGHT
        tight = wanted & pairs.open & (close >= 0) & usable[pairs.a] & usable[pairs.b]
        result[tight] = np.maximum(result, TIGHT_ODDS + 10 * close)[tight]
        return np.asarray(result - evidence.objections.penalty)

    def weights(self, inputs: Floats) -> dict[str, Floats]:
        """Log-odds that add up to each pair's: from faces alone, from each other cue, and from the votes.

        Cues overlap, so each gets the mean of what it adds when they are heard in one order and in reverse.
        """
        context = [name for name in CUES if name != "face"]
        weights = {name: np.zeros(len(inputs)) for name in CUES}
        for order in (context, context[::-1]):
            heard = np.full_like(inputs, np.nan)
            before: Floats = np.zeros(len(inputs))
            for name in ("face", *order):
                columns = [COLUMN[feature] for feature in CUES[name].FEATURES]
                heard[:, columns] = inputs[:, columns]
                odds = self._judge(heard)
                weights[name] += (odds - before) / 2
                before = odds
        return {**weights, "album": self._judge(inputs) - before}

    def _judge(self, inputs: Floats) -> Floats:
        return np.nan_to_num(self._vote(inputs)) if self.prior is None else self.prior.predict(inputs)

    def _vote(self, matrix: Floats) -> Floats:
        if not self.voters or not len(matrix):
            return np.full(len(matrix), np.nan, np.float32)
        seen = np.ascontiguousarray(matrix[:, voter_columns(self.with_prior)])
        votes = [np.asarray(voter.predict(seen, raw_score=True)) for voter in self.voters]
        return np.asarray(np.mean(votes, axis=0, dtype=np.float32))


def classifier_for(
    settings: Settings, voters: Sequence[Trees] = (), prior: Network | None = None
) -> Classifier:
    return Classifier((prior or shipped_prior()) if settings.uses("prior") else None, list(voters))
