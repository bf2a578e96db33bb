"""Keeps the index of a library's faces up to date, in memory and in the library's folder."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from facekin.pipeline.errors import UserError
from facekin.pipeline.files import replacing
from facekin.pipeline.library import Library
from facekin.pipeline.library.changes import changes
from facekin.pipeline.library.queries.searchable import embeddings, searchable_faces
from facekin.pipeline.wording import counted
from refine.arrays import Floats, Ints
from refine.errors import InputError
from refine.index import FaceIndex, IndexSettings

STORED_FROM = IndexSettings().exact_below
"""Faces. A smaller index is only a list of embeddings, which the database holds already."""
FILE = "faces.index"


class StoredIndex:
    def __init__(self, building: Callable[[str], None] = lambda _: None) -> None:
        self._building = building
        self._index: FaceIndex | None = None
        self._state: tuple[str | None, int] | None = None

    def current(self, library: Library) -> FaceIndex | None:
        """An index of just the faces that the library now has; None if it has none."""
        with library.reading():
            state = _state(library)
            if state == self._state:
                return self._index
            wanted = np.array(searchable_faces(library), np.int64)
            index = self._index if self._state and self._state[0] == state[0] else _load(library)
            if index is not None and (index.stale or not np.isin(index.ids, wanted).all()):
                index = None
            new = wanted if index is None else wanted[~np.isin(wanted, index.ids)]
            found = _embeddings(library, new) if len(new) else None
        if found and index is not None:
            index.add(*found)
        elif found:
            if len(new) >= STORED_FROM:
                self._building(f"Indexing {counted(len(new), 'face')}; later searches start at once.")
            index = FaceIndex.build(*found)
        if found and index is not None and len(index) >= STORED_FROM:
            _store(library, index, state)
        self._index, self._state = index, state
        return index


def _state(library: Library) -> tuple[str | None, int]:
    return library.get("face_model"), changes(library).measurements


def _embeddings(library: Library, faces: Ints) -> tuple[Floats, Ints]:
    ids, packed = [], bytearray()
    for face, embedding in embeddings(library, faces.tolist()):
        ids.append(face)
        packed += embedding
    return np.frombuffer(packed, np.float32).reshape(len(ids), -1), np.array(ids, np.int64)


def _load(library: Library) -> FaceIndex | None:
    try:
        return FaceIndex.from_bytes((library.search_folder / FILE).read_bytes())
    except (OSError, InputError):
        return None


def _store(library: Library, index: FaceIndex, state: tuple[str | None, int]) -> None:
    """Saves the index if it can. A search does without the file, so a full disk is no failure."""
    with suppress(OSError, UserError):
        library.search_folder.mkdir(mode=0o700, exist_ok=True)
        with replacing(library.search_folder / FILE, mode=0o600, sync=False) as file:
            file.write(index.to_bytes())
            # Faces forgotten while the index was being built must not come back in it. A `forget` that
            # ends after this check removes the whole folder.
            if _state(library) != state:
                raise UserError("the library changed while it was indexed")
