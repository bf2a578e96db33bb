"""What every cue provides."""

from collections.abc import Callable, Mapping
from typing import ClassVar

from refine.context.album import Album
from refine.context.clusters import Clusters
from refine.context.pairs import Features, Pairs

Measure = Callable[[Pairs], Features]


class Cue:
    FEATURES: ClassVar[dict[str, str]]
    """Each feature's name and definition. Cluster a would join b; a's other candidates are b's rivals."""

    def __init__(self, album: Album) -> None:
        self.album = album

    def prepare(self, clusters: Clusters) -> Measure:
        """The function that measures pairs of these clusters. What it leaves out is unknown."""
        raise NotImplementedError

    @staticmethod
    def finding(features: Mapping[str, float]) -> str | None:
        """One pair's evidence in plain words; None if there is none."""
        raise NotImplementedError
