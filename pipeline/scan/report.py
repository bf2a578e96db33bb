"""What a scan did."""

from collections import Counter
from dataclasses import dataclass, field

from facekin.pipeline.library.scanned.locations import Status


@dataclass
class Report:
    measured: int = 0
    faces: int = 0
    """In the photos measured."""
    unchanged: int = 0
    recognised: int = 0
    """Files that were moved, copied or touched, whose content the library already had."""
    missing: int = 0
    """Photos under the scanned folders that are no longer there."""
    skipped: Counter[Status] = field(default_factory=Counter)
    names: int = 0
    """Faces named from XMP regions."""
    stale: int = 0
    """Photos that still have another model's embeddings, since their files are out of reach."""
    warnings: list[str] = field(default_factory=list)
