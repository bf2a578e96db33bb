"""Faces in, people out."""

import numpy as np

from refine.arrays import Ints, by_size, with_singletons
from refine.bases import base_clusters
from refine.classifier.odds import Classifier, classifier_for
from refine.classifier.prior import Prior
from refine.context.album import build_album
from refine.errors import InputError
from refine.faces import Faces, Known
from refine.merging.evidence import EvidenceSources
from refine.merging.loop import MergeLoop
from refine.merging.start import start_clusters
from refine.merging.suggestions import suggest
from refine.results import Grouping
from refine.settings import Settings
from refine.similarity.calibration import Calibration
from refine.similarity.space import build_space


def group_faces(
    faces: Faces,
    settings: Settings | None = None,
    known: Known | None = None,
    base: Ints | None = None,
    *,
    prior: Prior | None = None,
) -> Grouping:
    """Group faces by person.

    `base` gives clusters to start from (negative is noise) in place of the method that the settings name.
    `prior` replaces the one that they name, as when an album must be scored by a prior that never saw it.
    """
    settings, known = settings or Settings(), known or Known()
    if not len(faces):
        return Grouping.empty()
    known.check(len(faces))
    if base is not None and len(base) != len(faces):
        raise InputError(f"there are {len(base)} base labels for {len(faces)} faces")
    loop, base = merged(faces, settings, known, base, classifier_for(settings, prior))
    labels, space = by_size(loop.clusters.label), loop.clusters.album.space
    return Grouping(
        labels=labels,
        confidence=np.where(labels < 0, np.nan, np.where(known.bound(len(faces)), 1, loop.confidence)),
        usable=space.usable,
        base=by_size(base),
        merges=loop.merges,
        suggestions=suggest(loop, np.ones(len(faces), bool)),
        calibration=Calibration(space.scale, space.norms).to_json(),
    )


def merged(
    faces: Faces, settings: Settings, known: Known, base: Ints | None, classifier: Classifier
) -> tuple[MergeLoop, Ints]:
    """The merge loop, run to its end, and the base clusters that it started from."""
    space = build_space(faces, classifier.kinds)
    clusters = with_singletons(base_clusters(space, settings) if base is None else np.asarray(base))
    sources = EvidenceSources(build_album(space, clusters, settings), known)
    start = start_clusters(clusters, known, sources.constraints, trusted=base is not None)
    loop = MergeLoop(sources, classifier, start, closed=known.left_out(len(faces)))
    loop.run()
    return loop, clusters
