"""Face-only methods whose clusters the merge loop can start from."""

from importlib import import_module

from refine.arrays import Ints
from refine.bases.baselines import BASELINES
from refine.errors import InputError
from refine.settings import Settings
from refine.similarity.space import Space, build_space

BASES = {
    "dbscan": "dbscan",
    "dbscan-knee": "knee",
    "split-linkage": "split_linkage",
    "confidence-graph": "confidence_graph",
    "confidence-gcn": "confidence_gcn",
}
"""Each method's module, which has `cluster(space, settings)`; only the chosen one is imported."""
EVERY_BASE = {**BASES, **dict.fromkeys(BASELINES, "baselines")}
"""With the simple rivals."""


def base_clusters(space: Space, settings: Settings) -> Ints:
    """Each face's cluster by the method that the settings name; -1 is noise."""
    if settings.base not in EVERY_BASE:
        raise InputError(f"base: {settings.base!r} is not one of {', '.join(EVERY_BASE)}")
    if settings.base != "dbscan" and space.scale.kinds is not None:
        # The published methods know nothing of the face model, and are set for the album's own scale.
        space = build_space(space.faces)
    labels: Ints = import_module(f"refine.bases.{EVERY_BASE[settings.base]}").cluster(space, settings)
    return labels
