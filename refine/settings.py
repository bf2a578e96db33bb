"""The settings of a grouping. This module imports no numerical library, so it loads at once."""

import math
from dataclasses import dataclass
from pathlib import Path

from refine.errors import InputError

METHOD_VERSION = 2
"""Raised by any change that makes a stored grouping or calibration stale."""

CONTEXT_CUES = ("scene", "cooccurrence", "clothing", "appearance", "attributes", "age")
"""Each is a module of `refine.cues`."""
CUES = (*CONTEXT_CUES, "constraints")
LEARNERS = ("prior", "bootstrap")


@dataclass(frozen=True, kw_only=True)
class Settings:
    wrong_merge_cost: float = 1.0
    """How many missed merges one wrong merge is worth. Clusters merge at confidence cost / (1 + cost)."""
    base: str = "dbscan"
    """The method that makes the pure clusters to start from."""
    without: tuple[str, ...] = ()
    """Cues to switch off (`context` is all of them), or one of `prior` and `bootstrap`."""
    largest_cluster: float = 0.25
    """For the split-linkage base: the share of the faces that the largest cluster may hold."""
    pca_components: int = 0
    """For the dbscan-knee base: the dimensions to keep; 0 keeps all."""
    seed: int = 0
    prior: Path | None = None
    """A file that `facekin train` wrote, in place of the shipped prior."""

    def __post_init__(self) -> None:
        if not (math.isfinite(self.wrong_merge_cost) and self.wrong_merge_cost > 0):
            raise InputError(f"wrong_merge_cost must be above 0, not {self.wrong_merge_cost}")
        if not 0 < self.largest_cluster <= 1:
            raise InputError(f"largest_cluster must be above 0 and at most 1, not {self.largest_cluster}")
        if self.pca_components < 0:
            raise InputError(f"pca_components must be 0 or more, not {self.pca_components}")
        if not 0 <= self.seed < 2**31:
            raise InputError(f"seed must be from 0 to {2**31 - 1}, not {self.seed}")
        choices = (*CUES, "context", *LEARNERS)
        for name in self.without:
            if name not in choices:
                raise InputError(f"without: {name!r} is not one of {', '.join(choices)}")
        if set(LEARNERS) <= set(self.without):
            raise InputError("without: one of prior and bootstrap must stay on")

    def uses(self, name: str) -> bool:
        return name not in self.without and not (name in CUES and "context" in self.without)
