"""Which clusters are worth comparing: a few for each, so that the work is linear in the album."""

from collections.abc import Iterator

import numpy as np

from refine.arrays import Ints, Mask, distinct, dots, places_in_runs
from refine.context.clusters import Clusters
from refine.context.pairs import Pairs
from refine.similarity.neighbours import nearest_to

SIMILAR_CLUSTERS, SIMILAR_FACES, SCOUTS = 8, 6, 4
"""Candidates come from this many nearest centroids, and from the nearest faces of a few members."""
AROUND = np.array([-5, -3, -2, -1, 1, 2, 3, 5])
"""They also come from the faces at these steps along the timeline."""
KEPT = 5
FLOOR, BEHIND = 0.1, 0.3
"""No context makes up for a similarity under the floor, or this far behind the best candidate's."""
BATCH = 4000


def similar_clusters(clusters: Clusters, sources: Ints) -> Ints:
    """For each face of `sources`, a face of each cluster near its own. Faces outlast merges."""
    found, _ = nearest_to(clusters.centroid, sources, SIMILAR_CLUSTERS)
    near = np.repeat(np.arange(clusters.count)[:, None], found.shape[1], axis=1)
    near[sources] = found
    return np.asarray(clusters.order[clusters.start].astype(np.int32)[near][clusters.label])


def candidates(
    clusters: Clusters, sources: Ints, similar: Ints, closed: Mask, *, plausible: bool = True
) -> Iterator[Pairs]:
    """Batches of pairs from each of `sources` to its best candidates, none of them `closed`.

    Only `plausible` ones stand a chance of a merge; the others serve as examples of different people.
    """
    album = clusters.album
    for start in range(0, len(sources), BATCH):
        batch = sources[start : start + BATCH]
        owner, face = clusters.members(batch, SCOUTS)
        found = [similar[face], album.space.neighbours[face, :SIMILAR_FACES]]
        if album.settings.uses("scene"):
            around = album.timeline.take(album.tick[face, None] + AROUND, mode="clip")
            found.append(np.where(np.isfinite(album.date[face, None]), around, face[:, None]))
        keys = batch[owner, None] * clusters.count + clusters.label[np.hstack(found)]
        a, b = np.divmod(distinct(keys.ravel()), clusters.count)
        cosine = dots(clusters.centroid, a, clusters.centroid, b)
        similarity = album.space.rescale(cosine)
        keep = np.flatnonzero((a != b) & ~closed[b] & ((similarity > FLOOR) | (not plausible)))
        # A large cluster is the likelier home, so it needs a little less similarity to be looked at.
        merit = similarity + 0.025 * np.log(clusters.weight[b])
        keep = keep[np.argsort(4 * a[keep] - merit[keep])]
        rank = places_in_runs(a[keep])
        best = merit[keep[np.arange(len(keep)) - rank]]
        keep = keep[(rank < KEPT) & ((merit[keep] > best - BEHIND) | (not plausible))]
        if len(keep):
            yield Pairs(clusters, a[keep], b[keep], cosine[keep])
