"""The `[study]` section of a config. This module imports no numerical library."""

from dataclasses import dataclass

from facekin.pipeline.errors import UsageError

LARGEST_SAMPLE = 20_000
"""Agglomerative clustering is quadratic."""


@dataclass(frozen=True, kw_only=True)
class StudySettings:
    sizes: tuple[int, ...] = (500, 1000, 1500)
    """The samples, in faces, as in the paper."""

    def __post_init__(self) -> None:
        if not self.sizes or not all(10 <= size <= LARGEST_SAMPLE for size in self.sizes):
            raise UsageError(f"sizes must each be from 10 to {LARGEST_SAMPLE}, not {list(self.sizes)}")
