"""What a library remembers from one scan to the next: its folders, and how to scan them."""

from dataclasses import asdict, dataclass, field

from facekin.pipeline.library.database import Library


@dataclass
class Remembered:
    folders: list[str] = field(default_factory=list)
    """What a plain `facekin run` scans."""
    exclude: list[str] = field(default_factory=list)
    videos: bool = True
    timeout: float | None = None
    """Seconds for one photo, if a config has set them."""
    models: str | None = None
    """The last `--models` folder that worked."""


def recall(library: Library) -> Remembered:
    return Remembered(**library.get("remembered") or {})


def remember(library: Library, **changed: object) -> None:
    """Changes some fields of `Remembered`. With nothing new, it writes nothing."""
    if asdict(recall(library)) | changed != asdict(recall(library)):
        with library.writing():
            library.set("remembered", asdict(recall(library)) | changed)
