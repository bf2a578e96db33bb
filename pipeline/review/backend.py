"""What the server keeps between requests, and the requests that need it."""

import os
import shlex
import threading
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from queue import Empty, LifoQueue
from typing import TYPE_CHECKING

from facekin.pipeline.errors import UsageError, UserError
from facekin.pipeline.library import Library
from facekin.pipeline.library.changes import changes
from facekin.pipeline.library.database import default_folder
from facekin.pipeline.library.decisions import actions
from facekin.pipeline.library.decisions.log import Decision
from facekin.pipeline.library.queries import browse
from facekin.pipeline.library.queries.browse import Row
from facekin.pipeline.review.actions import destination
from facekin.pipeline.review.downloads import Downloads
from facekin.pipeline.review.originals import SIDES, Previews, original
from facekin.pipeline.review.regrouper import Regrouper
from facekin.pipeline.review.request_values import NotFoundError, RequestValues
from facekin.pipeline.review.updater import Updater
from facekin.pipeline.review.views import SEARCH_PHOTOS
from facekin.pipeline.search.measuring import Measuring
from refine.settings import Settings

if TYPE_CHECKING:
    from facekin.pipeline.search.stored_index import StoredIndex
    from refine.index import FaceIndex

SMALLEST_MARK = 8
"""Pixels."""


class Backend:
    def __init__(
        self, folder: Path, measuring: Measuring, settings: Settings | None = None, models: Path | None = None
    ) -> None:
        """Without `settings`, those of the library's last grouping are kept."""
        self.downloads = Downloads()
        self._folder, self._measuring = folder, measuring
        self._regrouper, self._updater = Regrouper(folder, settings), Updater(folder, models)
        self._run = _run_command(folder)
        self._idle: LifoQueue[Library] = LifoQueue()
        self._previews = Previews()
        self._searching = threading.Lock()
        self._index: StoredIndex | None = None
        self._counts: Row = {"version": None}

    @contextmanager
    def library(self) -> Iterator[Library]:
        """A connection that no other thread is using."""
        try:
            library = self._idle.get_nowait()
        except Empty:
            library = Library(self._folder)
        try:
            yield library
        finally:
            self._idle.put(library)

    def start(self) -> None:
        self._regrouper.start()

    def close(self) -> None:
        self._updater.close()
        self._regrouper.close()
        self._measuring.close()
        while not self._idle.empty():
            self._idle.get().close()

    def status(self, library: Library, request: RequestValues) -> Row:
        """The library's counts, a `version` that changes with it, and what is running."""
        # Read first, so that the end of a grouping is never reported along with the counts before it.
        regrouping = self._regrouper.working or library.is_running("group")
        with library.reading():
            version = str(hash((changes(library), str(library.get("grouping")))))
            if (counts := self._counts)["version"] != version:
                counts = self._counts = browse.counts(library) | {"version": version}
            progress = library.get("scan_progress") or {"done": 0, "total": 0}
        scan = progress if library.is_running("scan") else None
        activity = {"scan": scan, "regrouping": regrouping, "problem": self._regrouper.problem}
        return counts | activity | self._updater.status(library) | {"run": self._run}

    def photo_image(self, library: Library, request: RequestValues) -> bytes:
        side = SIDES[request.choice("size", tuple(SIDES))]
        return self._previews.whole(library, request.number("photo"), side, request.seconds("second"))

    def portrait(self, library: Library, request: RequestValues) -> bytes:
        return self._previews.portrait(library, request.number("face"))

    def update(self, library: Library, request: RequestValues) -> Row:
        self._updater.start(library)
        return {}

    def warm(self, library: Library, request: RequestValues) -> Row:
        """Loads the networks, and the index, while the user is still choosing a file or drawing a box."""
        self._measuring.start(self._measuring.model(library))
        if request.raw("index"):
            with self._searching:
                self._current_index(library)
        return {}

    def mark(self, library: Library, request: RequestValues) -> Decision:
        """Adds the face in a drawn box. If the photo has that face already, it goes to the person instead."""
        id_, (left, top, width, height) = request.number("photo"), request.box("box")
        if (photo := browse.photo(library, id_)) is None:
            raise NotFoundError("that photo is no longer in the library")
        if photo["duration"] is not None:
            raise UsageError("a face cannot be added to a video")
        box = (left * photo["width"], top * photo["height"], width * photo["width"], height * photo["height"])
        if min(box[2:]) < SMALLEST_MARK:
            raise UsageError(f"draw a box of at least {SMALLEST_MARK} pixels each way")
        (face,) = self._measuring.faces(self._measuring.model(library), original(library, id_), [box])
        with library.writing():
            to, name = destination(library, request), request.text("name")
            if (known := browse.overlapping_face(library, id_, face.box)) is None:
                return actions.mark_face(library, id_, face, to, name)
            if to and to == browse.person_of(library, known):
                raise UserError("that face is in the library already, as this very person")
            return (
                actions.move_faces(library, [known], to) if to else actions.split_off(library, [known], name)
            )

    def search(self, library: Library, request: RequestValues) -> Row:
        """Each face of an image with its `nearest` in the library, for `views.matches`."""
        from facekin.pipeline.search.faces import MATCH_AT, nearest_faces

        model = self._measuring.model(library)
        faces = self._measuring.faces(model, request.raw("image"))
        with self._searching:
            found = nearest_faces(self._current_index(library), faces, SEARCH_PHOTOS, MATCH_AT[model.name])
        return {
            "faces": [
                {"thumbnail": b64encode(face.thumbnail).decode(), "nearest": nearest}
                for face, nearest in found
            ]
        }

    def _current_index(self, library: Library) -> "FaceIndex | None":
        from facekin.pipeline.search.stored_index import StoredIndex

        self._index = self._index or StoredIndex()
        return self._index.current(library)


def _run_command(folder: Path) -> str:
    """What to type to fill this library."""
    path = os.fsencode(folder).decode(errors="replace")
    quoted = f'"{path}"' if os.name == "nt" else shlex.quote(path)
    return "facekin run ~/Pictures" + ("" if folder == default_folder() else f" --library {quoted}")
