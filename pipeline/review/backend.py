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

from facekin.pipeline.errors import UsageError
from facekin.pipeline.library import Library
from facekin.pipeline.library.changes import changes
from facekin.pipeline.library.database import default_folder
from facekin.pipeline.library.decisions import actions
from facekin.pipeline.library.decisions.log import Decision
from facekin.pipeline.library.grouping.suggestions import open_suggestions
from facekin.pipeline.library.queries import browse
from facekin.pipeline.library.queries.browse import Row
from facekin.pipeline.review.originals import SIDES, Previews, original
from facekin.pipeline.review.question import COUNTED_QUESTIONS, count_worthwhile
from facekin.pipeline.review.regrouper import Regrouper
from facekin.pipeline.review.request_values import Given, NotFoundError
from facekin.pipeline.search.measuring import Measuring

if TYPE_CHECKING:
    from facekin.pipeline.search.stored_index import StoredIndex
    from refine.index import FaceIndex

SEARCH_PHOTOS = 100
SMALLEST_MARK = 8
"""Pixels."""


class Backend:
    def __init__(self, folder: Path, measuring: Measuring, regrouper: Regrouper) -> None:
        self._folder, self._measuring, self._regrouper = folder, measuring, regrouper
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
        self._regrouper.close()
        self._measuring.close()
        while not self._idle.empty():
            self._idle.get().close()

    def status(self, library: Library, given: Given) -> Row:
        # Read first, so that the end of a grouping is never reported along with the counts before it.
        regrouping = self._regrouper.working or library.is_running("group")
        with library.reading():
            version = str(hash((changes(library), str(library.get("grouping")))))
            if (counts := self._counts)["version"] != version:
                questions = count_worthwhile(open_suggestions(library, COUNTED_QUESTIONS))
                counts = self._counts = browse.counts(library) | {
                    "suggestions": questions,
                    "version": version,
                }
            progress = library.get("scan_progress") or {"done": 0, "total": 0}
        scan = progress if library.is_running("scan") else None
        activity = {"scan": scan, "regrouping": regrouping, "problem": self._regrouper.problem}
        return counts | activity | {"run": self._run}

    def photo_image(self, library: Library, given: Given) -> bytes:
        return self._previews.jpeg(library, given.number("photo"), given.choice("size", tuple(SIDES)))

    def warm(self, library: Library, given: Given) -> Row:
        """Loads the networks, and the index, while the user is still choosing a file or drawing a box."""
        self._measuring.start(self._measuring.model(library))
        if given.raw("index"):
            with self._searching:
                self._current_index(library)
        return {}

    def mark(self, library: Library, given: Given) -> Decision:
        id_, (left, top, width, height) = given.number("photo"), given.box("box")
        if (photo := browse.photo(library, id_)) is None:
            raise NotFoundError("that photo is no longer in the library")
        box = (left * photo["width"], top * photo["height"], width * photo["width"], height * photo["height"])
        if min(box[2:]) < SMALLEST_MARK:
            raise UsageError(f"draw a box of at least {SMALLEST_MARK} pixels each way")
        (face,) = self._measuring.faces(self._measuring.model(library), original(library, id_), [box])
        return actions.mark_face(library, id_, face, given.optional_number("to"), given.text("name"))

    def search(self, library: Library, given: Given) -> Row:
        from facekin.pipeline.search.faces import MATCH_AT, match_faces

        model = self._measuring.model(library)
        faces = self._measuring.faces(model, given.raw("image"))
        with self._searching:
            matches = match_faces(
                library, self._current_index(library), faces, SEARCH_PHOTOS, MATCH_AT[model.name]
            )
        shown = [
            {
                "thumbnail": b64encode(match.face.thumbnail).decode(),
                "people": [who._asdict() | {"similarity": cosine} for who, cosine in match.people],
                "photos": [
                    {"id": hit.photo, "face": hit.face, "taken_at": hit.taken_at} for hit, _ in match.photos
                ],
            }
            for match in matches
        ]
        return {"faces": shown}

    def _current_index(self, library: Library) -> "FaceIndex | None":
        from facekin.pipeline.search.stored_index import StoredIndex

        self._index = self._index or StoredIndex()
        return self._index.current(library)


def _run_command(folder: Path) -> str:
    """What to type to fill this library."""
    path = os.fsencode(folder).decode(errors="replace")
    quoted = f'"{path}"' if os.name == "nt" else shlex.quote(path)
    return "facekin run ~/Pictures" + ("" if folder == default_folder() else f" --library {quoted}")
