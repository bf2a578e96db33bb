"""What a scan tells while it runs, and when it is done."""

from collections import Counter
from dataclasses import dataclass, field

from facekin.pipeline.library.scanned.locations import Status


class Listener:
    """Hears how a scan is going; this one says nothing."""

    def note(self, message: str) -> None: ...

    def warn(self, message: str) -> None:
        self.note(message)

    def listing(self, files: int) -> None: ...

    def downloading(self, name: str, done: int, total: int) -> None: ...

    def working(self, verb: str, things: str, done: int, total: int) -> None:
        """Called with 0 `done` as a step starts, such as "Scanning" "photos", and then after each part."""


@dataclass
class Report:
    measured: int = 0
    """Photos; videos are counted apart."""
    videos: int = 0
    faces: int = 0
    """In the photos and videos measured."""
    unchanged: int = 0
    recognised: int = 0
    """Files that were moved, copied or touched, whose content the library already had."""
    retagged: int = 0
    """Files whose pixels the library already had, with other metadata."""
    versions: int = 0
    """Photos newly found to be lesser versions of another."""
    incomplete: int = 0
    forgotten_faces: int = 0
    """Faces left out because they were forgotten."""
    missing: int = 0
    """Photos under the scanned folders that are no longer there."""
    skipped: Counter[Status] = field(default_factory=Counter)
    imports: list[str] = field(default_factory=list)
    """Lines on the names that were read from other programs' files."""
    other_model: int = 0
    """Photos that still have another model's embeddings, since their files are out of reach."""
    passed_over: list[str] = field(default_factory=list)
    """Remembered folders that are not there just now."""
    warnings: list[str] = field(default_factory=list)
