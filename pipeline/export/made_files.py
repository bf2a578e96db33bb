"""Finding the links, copies and archives that an export made, and telling which may be removed."""

import os
from contextlib import suppress
from pathlib import Path

from facekin.pipeline.export.outcome import SkippedError, checked_status
from facekin.pipeline.files import real_path
from facekin.pipeline.interchange.manifest import Made, read_manifest
from facekin.pipeline.library import Library
from facekin.pipeline.library.queries.exports import ExportedFile, files_like


def our_files(folder: Path) -> dict[str, Made]:
    """The files in the folder that are still as facekin made them, by name."""
    return {name: made for name, made in read_manifest(folder).items() if made.is_at(folder / name)}


def can_go(library: Library, path: Path, made: Made) -> bool:
    """Whether removing the file loses nothing: it is a link, or the original of all that it holds exists."""

    def has_original(digest: str) -> bool:
        with suppress(ValueError):
            files = files_like(library, key := bytes.fromhex(digest))
            for file in (ExportedFile(made.source, made.size, made.mtime_ns, key), *files):
                with suppress(SkippedError):
                    if checked_status(file, to_read=False) and real_path(file.path) != real_path(path):
                        return True
        return False

    return os.path.islink(path) or all(map(has_original, made.digest.split(" ")))  # noqa: PTH114


def kept_warning(path: Path) -> str:
    return f"Kept {path}: it may be the last copy of a photo."


def listing(folder: Path) -> list[Path]:
    return sorted(folder.iterdir()) if folder.is_dir() else []
