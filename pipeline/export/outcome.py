"""What an export of many files did."""

from dataclasses import dataclass, field
from pathlib import Path

from facekin.pipeline.library.queries.exports import ExportedFile


@dataclass
class Outcome:
    written: list[Path] = field(default_factory=list)
    removed: list[Path] = field(default_factory=list)
    unchanged: int = 0
    failed: int = 0
    warnings: list[str] = field(default_factory=list)

    def fail(self, message: str) -> None:
        self.failed += 1
        self.warnings.append(message)


def out_of_date(file: ExportedFile) -> str | None:
    """Why what the library knows may not hold for the file as it is now."""
    try:
        status = Path(file.path).stat()
    except OSError as error:
        return f"Skipped {file.path}: {error.strerror}."
    if (status.st_size, status.st_mtime_ns) != (file.size, file.mtime_ns):
        return f"Skipped {file.path}: it has changed since it was scanned."
    return None
