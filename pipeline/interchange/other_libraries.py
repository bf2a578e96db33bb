"""The libraries of other photo programs. facekin reads the originals in them, and never writes there."""

import re
from functools import lru_cache
from pathlib import PurePath

_LIBRARY = re.compile(
    r".*\.(photoslibrary|photolibrary|aplibrary|migratedphotolibrary|migratedaplibrary|apvault"
    r"|lrdata|lrlibrary|lrcat-data|cocatalog)|iphoto library",
    re.I | re.S,
)
_ORIGINALS = frozenset(("originals", "masters"))
"""The folders in which Photos, iPhoto, Aperture, Lightroom and Capture One keep the photos themselves."""


@lru_cache(maxsize=1024)
def library_around(folder: str) -> str | None:
    """The other program's library that this folder is or lies in, if any."""
    path = PurePath(folder)
    return next((str(each) for each in (path, *path.parents) if _LIBRARY.fullmatch(each.name)), None)


def is_preview_folder(folder: str) -> bool:
    """Whether the folder holds a library's previews, thumbnails, face crops or databases."""
    path = PurePath(folder)
    if path.suffix.lower() == ".lrdata":
        return True
    in_library = _LIBRARY.fullmatch(path.parent.name) and path.parent.suffix.lower() != ".lrlibrary"
    return bool(in_library) and path.name.lower() not in _ORIGINALS
