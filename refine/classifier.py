"""The log-odds that two clusters are one person: a shipped prior, informed by the album's own voters."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

import numpy as np

from refine.arrays import Floats, Mask
from refine.bootstrap import voter_features
from refine.cues import COLUMN, CUES, FEATURES
from refine.evidence import Evidence
from refine.settings import Settings
from refine.trees import Trees

INPUTS = FEATURES | {"vote": 1, "vote_lead": 1, "overall_lead": 1}
"""What the prior sees, with each input's direction."""
VOTE_WORTH = 0.04
"""The similarity that one unit of the voters' log-odds makes up for, when rivals are compared."""
SHARED_PHOTO = 5.0
"""Log-odds lost by sharing a photo: about 1 face in 150 is of someone already in it."""


@cache
def shipped_prior() -> Trees:
    return Trees(model_str=files("refine").joinpath("prior.txt").read_text("ascii"))


@dataclass
class Classifier:
    prior: Trees | None
    voters: list[Trees] = field(default_factory=list)

    def vote(self, matrix: Floats) -> Floats:
        if not self.voters:
            return np.full(len(matrix), np.nan, np.float32)
        seen = np.ascontiguousarray(
            matrix[:, [COLUMN[name] for name in voter_features(self.prior is not None)]]
        )
        return np.mean(
            [voter.predict(seen, raw_score=True) for voter in self.voters], axis=0, dtype=np.float32
        )

    def inputs(self, evidence: Evidence) -> Floats:
        vote, lead = self.vote(evidence.matrix), evidence.pairs.lead
        overall = lead(evidence["similarity"] + VOTE_WORTH * vote)
        return np.column_stack([evidence.matrix, vote, lead(vote, clear=4), overall])

    def log_odds(self, evidence: Evidence, wanted: Mask) -> Floats:
        """Minus infinity for pairs that are not `wanted` or that a constraint forbids."""
        wanted = wanted & ~evidence.objections.final
        result = np.full(len(wanted), -np.inf)
        if self.prior is not None:
            result[wanted] = self.prior.predict(self.inputs(evidence)[wanted], raw_score=True)
        elif self.voters:
            result[wanted] = self.vote(evidence.matrix[wanted])
        return result - SHARED_PHOTO * (evidence.objections.shared_photos > 0)

    def weights(self, evidence: Evidence, pair: int) -> dict[str, float]:
        """Each cue's share of one pair's log-odds (Shapley values). The votes go to the cues they rest on."""
        names, share = voter_features(self.prior is not None), dict.fromkeys(FEATURES, 0.0)
        seen = evidence.matrix[[pair]][:, [COLUMN[name] for name in names]]
        parts = [np.asarray(voter.predict(seen, pred_contrib=True))[0, :-1] for voter in self.voters]
        votes = np.mean(parts, axis=0) if parts else np.zeros(len(names))
        if self.prior is not None:
            found = np.asarray(self.prior.predict(self.inputs(evidence)[[pair]], pred_contrib=True))[0]
            given = dict(zip(INPUTS, found.tolist(), strict=False))
            share = {name: given[name] for name in FEATURES}
            share["similarity"] += given["overall_lead"]
            votes = (given["vote"] + given["vote_lead"]) * np.abs(votes) / max(np.abs(votes).sum(), 1e-9)
        for name, vote in zip(names, votes.tolist(), strict=True):
            share[name] += vote
        weights = {name: sum(share[feature] for feature in cue.FEATURES) for name, cue in CUES.items()}
        return weights | {"constraints": -SHARED_PHOTO * float(evidence.objections.shared_photos[pair] > 0)}


def classifier_for(settings: Settings, voters: Sequence[Trees] = ()) -> Classifier:
    return Classifier(shipped_prior() if settings.uses("prior") else None, list(voters))
