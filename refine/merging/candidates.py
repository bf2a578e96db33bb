"""Which clusters are worth comparing: a few for each, so that the work is linear in the album."""

import numpy as np

from refine.arrays import Ints, Mask, distinct, dots, find, places_in_runs
from refine.classifier.bootstrap import Bootstrap
from refine.context.clusters import Clusters
from refine.context.pairs import Pairs
from refine.similarity.neighbours import nearest_to

SIMILAR_CLUSTERS, SIMILAR_FACES, SCOUTS = 8, 6, 4
"""Candidates come from this many nearest centroids, and from the nearest faces of a few members."""
AROUND = np.array([-5, -3, -2, -1, 1, 2, 3, 5])
"""They also come from the faces at these steps along the timeline."""
LINKED = 6
"""And from each face's strongest links in the album's bootstrap."""
KEPT = 5
FLOOR, BEHIND = 0.12, 0.35
"""No candidate is looked at whose merit is under the floor, or this far behind the best one's."""
GOOD_ENOUGH = 0.75
"""A better best one hides no more candidates than this one would, since a constraint may yet rule it out."""
VOTE_MERIT = 0.8
"""What the bootstrap's whole vote adds to a similarity, so that context can carry a turned head."""
WIDE_KEPT, WIDE_LARGEST = 30, 12
"""A wide search keeps this many with no floor, and also tries this many of the largest clusters."""


def similar_clusters(clusters: Clusters, sources: Ints) -> Ints:
    """For each face of `sources`, a face of each cluster near its own. Faces outlast merges."""
    found, _ = nearest_to(clusters.centroid, sources, SIMILAR_CLUSTERS)
    near = np.repeat(np.arange(clusters.count)[:, None], found.shape[1], axis=1)
    near[sources] = found
    return np.asarray(clusters.order[clusters.start].astype(np.int32)[near][clusters.label])


def candidates(
    clusters: Clusters,
    sources: Ints,
    similar: Ints,
    closed: Mask,
    bootstrap: Bootstrap | None,
    *,
    wide: bool = False,
) -> Pairs:
    """The pairs from each of the clusters `sources` to its best candidates, none of them `closed`."""
    album = clusters.album
    kept, floor, behind = (WIDE_KEPT, -1, 2) if wide else (KEPT, FLOOR, BEHIND)
    owner, face = clusters.members(sources, SCOUTS)
    found = [similar[face], album.space.neighbours[face, :SIMILAR_FACES]]
    if wide:
        largest = np.argsort(-clusters.size)[:WIDE_LARGEST]
        found.append(np.tile(clusters.order[clusters.start[largest]], (len(face), 1)))
    if album.settings.uses("scene"):
        around = album.timeline.take(album.tick[face, None] + AROUND, mode="clip")
        found.append(np.where(np.isfinite(album.date[face, None]), around, face[:, None]))
    if bootstrap is not None:
        found.append(bootstrap.linked[face, :LINKED])
    keys = distinct((sources[owner, None] * clusters.count + clusters.label[np.hstack(found)]).ravel())
    a, b = np.divmod(keys, clusters.count)
    cosine = dots(clusters.centroid, a, clusters.centroid, b)
    # A large cluster is the likelier home, so it needs a little less similarity to be looked at.
    merit = clusters.similarity(a, b, cosine) + 0.025 * np.log(clusters.weight[b])
    if bootstrap is not None:
        pair = find(keys, sources[owner, None] * clusters.count + clusters.label[bootstrap.linked[face, :16]])
        votes = np.bincount(pair.ravel() + 1, bootstrap.strength[face, :16].ravel(), len(keys) + 1)[1:]
        merit += VOTE_MERIT * (votes / np.minimum(clusters.size[a], SCOUTS)).clip(0, 1)
    keep = np.flatnonzero((a != b) & ~closed[b] & (merit > floor))
    keep = keep[np.argsort(4 * a[keep] - merit[keep])]
    rank = places_in_runs(a[keep])
    best = merit[keep[np.arange(len(keep)) - rank]]
    keep = keep[(rank < kept) & (merit[keep] > best.clip(max=GOOD_ENOUGH) - behind)]
    return Pairs(clusters, a[keep], b[keep], cosine[keep])
