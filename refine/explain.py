"""Why two sets of faces are, or are not, taken for one person."""

import numpy as np

from refine.arrays import Ints, chance, distinct, with_singletons
from refine.classifier.odds import classifier_for
from refine.constraints.rules import Objections
from refine.context.album import build_album
from refine.context.clusters import Clusters
from refine.context.pairs import Pairs
from refine.faces import Faces, Known
from refine.merging.candidates import candidates, similar_clusters
from refine.merging.caution import needed_odds
from refine.merging.evidence import EvidenceSources
from refine.merging.reasons import verdicts
from refine.merging.vicinity import Vicinity
from refine.results import CueVerdict, Explanation
from refine.settings import Settings
from refine.similarity.calibration import Calibration

WHOLE_BELOW, SEARCHED = 5000, 100
"""A larger album is cut down to the vicinity of this many faces of each side, which shifts the odds."""


def explain(
    faces: Faces,
    labels: Ints,
    a: Ints,
    b: Ints,
    calibration: str,
    settings: Settings,
    known: Known | None = None,
) -> Explanation:
    """Judge rows `a` against rows `b` as the merge loop would, with the other faces grouped by `labels`."""
    known, classifier = known or Known(), classifier_for(settings)
    a, b = sorted((np.asarray(a), np.asarray(b)), key=len)
    label = with_singletons(labels)
    label[a], label[b] = len(label), len(label) + 1
    vicinity = Vicinity(faces, Calibration.from_json(calibration, classifier.kinds))
    some = np.concatenate([side[:: 1 + len(side) // SEARCHED] for side in (a, b)])
    vicinity.search(np.arange(len(faces)) if len(faces) < WHOLE_BELOW else some)
    rows, space, decided = vicinity.part(label, known, np.append(a, b))
    label = with_singletons(label[rows])
    album = build_album(space, label, settings)
    clusters = Clusters(album, label)
    source, target = clusters.count - 2, clusters.count - 1

    closed = clusters.holding(decided.left_out(len(rows)))
    sources, only = EvidenceSources(album, decided), np.array([source])
    rivals = candidates(clusters, only, similar_clusters(clusters, only), closed, sources.bootstrap)
    # The target has the highest number, so it comes last.
    others = distinct(np.append(rivals.b, target))
    evidence = sources.about(clusters)(Pairs(clusters, np.full(len(others), source), others))
    odds = classifier.log_odds(evidence, others == target)[-1]
    said = verdicts(classifier, evidence.matrix[-1:])[0]
    if evidence.objections.shared_photos[-1]:
        said.append(
            CueVerdict("constraints", -float(evidence.objections.penalty[-1]), "seen together in a photo")
        )
    return Explanation(
        confidence=float(chance(odds)),
        merge_at=float(chance(needed_odds(clusters, only, only + 1))[0]),
        blocked_by=_blocked_by(evidence.objections),
        cues=tuple(said),
    )


def _blocked_by(objections: Objections) -> str | None:
    reasons = {
        "you decided that they are two people, or a birth date or a video shows it": objections.decided,
        "they are side by side in too many photos": objections.side_by_side,
        "they are too far apart for the time between two of their photos": objections.journey,
    }
    return next((reason for reason, holds in reasons.items() if holds[-1]), None)
