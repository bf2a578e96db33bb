"""Faces in, people out."""

import numpy as np

from refine.arrays import Ints, by_size, with_singletons
from refine.bases import base_clusters
from refine.classifier.calibration import Calibration
from refine.classifier.odds import Classifier, classifier_for
from refine.context.album import build_album
from refine.errors import InputError
from refine.faces import Faces, Known
from refine.merging.evidence import Witness
from refine.merging.loop import MergeLoop
from refine.merging.start import start_clusters
from refine.merging.suggestions import suggest
from refine.results import Grouping
from refine.settings import Settings
from refine.similarity.space import build_space


def group_faces(
    faces: Faces,
    settings: Settings | None = None,
    known: Known | None = None,
    base: Ints | None = None,
    *,
    classifier: Classifier | None = None,
) -> Grouping:
    """Group faces by person.

    `base` gives clusters to start from (negative is noise) in place of the method that the settings name.
    `classifier` replaces the shipped one, as when a table must be scored by a prior that never saw it.
    """
    settings, known, given = settings or Settings(), known or Known(), base is not None
    if not len(faces):
        return Grouping.empty()
    known.check(len(faces))
    if base is not None and len(base) != len(faces):
        raise InputError(f"there are {len(base)} base labels for {len(faces)} faces")
    space = build_space(faces)
    base = with_singletons(base_clusters(space, settings) if base is None else np.asarray(base))
    witness = Witness(build_album(space, base, settings), known)
    start = start_clusters(base, known, witness.constraints, trusted=given)
    classifier = classifier or classifier_for(settings)
    loop = MergeLoop(witness, classifier, start, closed=known.left_out(len(faces)))
    loop.run()

    labels = by_size(loop.clusters.label)
    return Grouping(
        labels=labels,
        confidence=np.where(labels < 0, np.nan, np.where(known.bound(len(faces)), 1, loop.confidence)),
        usable=space.usable,
        base=by_size(base),
        merges=loop.merges,
        suggestions=suggest(loop, np.ones(len(faces), bool)),
        calibration=Calibration(space.metric, space.norms, classifier.voters).to_json(),
    )
