"""Placing new faces among people already grouped, looking only at what they touch."""

from dataclasses import replace

import numpy as np

from refine.arrays import Ints, Mask, by_size, united, with_singletons
from refine.classifier.odds import classifier_for
from refine.context.album import build_album
from refine.faces import Faces, Known
from refine.merging.evidence import EvidenceSources
from refine.merging.loop import MergeLoop
from refine.merging.start import start_clusters
from refine.merging.suggestions import suggest
from refine.merging.vicinity import Vicinity
from refine.results import Grouping, Merges
from refine.settings import Settings
from refine.similarity.calibration import Calibration


def extend_grouping(
    faces: Faces, previous: Ints, new: Mask, calibration: str, settings: Settings, known: Known | None = None
) -> Grouping:
    """Place the `new` faces, given the others' `previous` labels and the last whole grouping's calibration.

    Old clusters take faces in, but never split or merge; an old face on its own may find company. Only the
    faces that could move get a `confidence`, a `usable` flag and suggestions.
    """
    known, classifier, count = known or Known(), classifier_for(settings), len(faces)
    known.check(count)
    before = with_singletons(np.where(new | known.left_out(count), -1, previous))
    if not new.any():
        labels, unjudged = by_size(before), np.full(count, np.nan)
        return Grouping(labels, unjudged, new, labels, Grouping.empty().merges, (), calibration)
    vicinity = Vicinity(faces, Calibration.from_json(calibration, classifier.kinds))
    vicinity.search(np.flatnonzero(new))
    near = vicinity.contenders()
    vicinity.search(near[(np.bincount(before)[before[near]] == 1) & ~new[near]])
    rows, space, decided = vicinity.part(before, known, vicinity.focus)
    free = np.isin(rows, vicinity.focus)

    old = with_singletons(before[rows])
    sources = EvidenceSources(build_album(space, old, settings), decided)
    start = start_clusters(old, decided, sources.constraints, trusted=True)
    loop = MergeLoop(sources, classifier, start, closed=decided.left_out(len(rows)), fixed=~free)
    loop.run()

    after, confidence, usable = np.full(count, -1), np.full(count, np.nan), np.zeros(count, bool)
    after[rows], confidence[rows[free]], usable[rows[free]] = (
        loop.clusters.label,
        loop.confidence[free],
        space.usable[free],
    )
    labels, merges = by_size(united([before, after])), loop.merges
    return Grouping(
        labels=labels,
        confidence=np.where(labels < 0, np.nan, confidence),
        usable=usable,
        base=by_size(before),
        merges=Merges(rows[merges.a], rows[merges.b], merges.confidence),
        suggestions=tuple(replace(s, a=int(rows[s.a]), b=int(rows[s.b])) for s in suggest(loop, free)),
        calibration=calibration,
    )
