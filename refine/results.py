"""The output: a grouping, the merges that made it, and the near misses."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from refine.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Merges:
    """The merges made, in order. Each side is given by the row of its most typical face."""

    a: Ints
    b: Ints
    confidence: Floats


@dataclass(frozen=True)
class Suggestion:
    """Two clusters that may be one person, each given by the row of its most typical face."""

    a: int
    b: int
    confidence: float
    gain: float
    """How many faces a yes is expected to put right."""
    reasons: tuple[str, ...]


@dataclass(frozen=True)
class Grouping:
    labels: Ints
    """Each face's cluster, numbered from the largest; -1 for a face on its own."""
    confidence: Floats
    """The chance that each face belongs to its cluster; NaN for a face on its own."""
    usable: Mask
    """Faces that pass the quality gate. One that is on its own is a person seen once."""
    base: Ints
    """The pure clusters that merging started from, numbered like `labels`."""
    merges: Merges
    suggestions: tuple[Suggestion, ...]
    """Largest gain first."""
    calibration: str
    """What was learnt about the album, as JSON, for `extend_grouping` and `explain`."""

    @classmethod
    def empty(cls) -> Self:
        rows, values = np.empty(0, np.int64), np.empty(0)
        return cls(rows, values, values > 0, rows, Merges(rows, rows, values), (), "")


@dataclass(frozen=True)
class CueVerdict:
    cue: str
    weight: float
    """Log-odds for one person; negative speaks against."""
    finding: str


@dataclass(frozen=True)
class Explanation:
    confidence: float
    merge_at: float
    """The confidence at which the settings merge."""
    blocked_by: str | None
    """The constraint or decision that keeps the two apart, in plain words."""
    cues: tuple[CueVerdict, ...]
