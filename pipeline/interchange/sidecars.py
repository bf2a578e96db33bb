"""Which XMP files belong to a photo, and reading one."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from facekin.features.decoding.formats import PHOTO_EXTENSIONS, RAW_EXTENSIONS

LARGEST_SIDECAR = 32 << 20
"""Bytes. A long editing history with masks comes to a few megabytes."""


def split_name(name: str) -> tuple[str, str]:
    """The stem, and the extension in lower case."""
    stem, dot, extension = name.rpartition(".")
    return (stem, dot + extension.lower()) if stem else (name, "")


class FolderSidecars:
    """The sidecars among one folder's names."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_stem: dict[str, str] = {}
        self._extensions: defaultdict[str, list[str]] = defaultdict(list)
        for name in sorted(names):
            stem, extension = split_name(name)
            if extension == ".xmp":
                self._by_stem[stem] = name
            elif extension in PHOTO_EXTENSIONS:
                self._extensions[stem].append(extension)

    def to_read(self, photo: str) -> list[str]:
        """The names of the photo's sidecars: `IMG.jpg.xmp`, then `IMG.xmp`."""
        stem = split_name(photo)[0]
        found = (self._by_stem.get(photo), self._by_stem.get(stem) if self._owns_short_name(photo) else None)
        return [name for name in dict.fromkeys(found) if name]

    def to_write(self, photo: str, short: bool) -> str:
        """The name of the sidecar to write: an existing one first, since most programs read only one."""
        stem = split_name(photo)[0]
        if self._owns_short_name(photo) and (short or (stem in self._by_stem and photo not in self._by_stem)):
            return self._by_stem.get(stem, f"{stem}.xmp")
        return self._by_stem.get(photo, f"{photo}.xmp")

    def _owns_short_name(self, photo: str) -> bool:
        """Whether `IMG.xmp` is about this photo. Of several named `IMG`, Lightroom means the RAW file."""
        stem, extension = split_name(photo)
        siblings = self._extensions.get(stem, [])
        return siblings in ([], [extension]) or [each for each in siblings if each in RAW_EXTENSIONS] == [
            extension
        ]


def read_sidecar(path: Path) -> bytes:
    """The file's bytes. Raises `OSError`, also for a pipe or a file far too large to be a sidecar."""
    if path.stat().st_size > LARGEST_SIDECAR or not path.is_file():
        raise OSError(None, f"not an ordinary file of at most {LARGEST_SIDECAR >> 20} MB")
    return path.read_bytes()
