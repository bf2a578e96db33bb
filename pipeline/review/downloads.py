"""Sends a selection of photos as one zip file.

It takes two requests, since a browser saves only what an address gives, and a selection is too long for one.
"""

import secrets

from starlette.responses import Response, StreamingResponse

from facekin.pipeline.export.archive import zip_stream
from facekin.pipeline.library import Library
from facekin.pipeline.library.queries.browse import Row
from facekin.pipeline.library.queries.exports import files_of_photos
from facekin.pipeline.review.originals import UNREACHABLE, reachable_files
from facekin.pipeline.review.request_values import NotFoundError, RequestValues


class Downloads:
    def __init__(self) -> None:
        self._waiting: dict[str, list[int]] = {}

    def prepare(self, library: Library, request: RequestValues) -> Row:
        """The `token` of the archive's address, and how many of the `photos` it will hold."""
        photos = [
            photo for photo in dict.fromkeys(request.numbers("photos")) if reachable_files(library, photo)
        ]
        if not photos:
            raise NotFoundError(UNREACHABLE)
        token = secrets.token_urlsafe()
        self._waiting[token] = photos
        return {"token": token, "photos": len(photos)}

    def send(self, library: Library, request: RequestValues) -> Response:
        if (photos := self._waiting.pop(request.text("token"), None)) is None:
            raise NotFoundError("that download has been made already; select the photos again")
        headers = {"Content-Disposition": 'attachment; filename="photos.zip"'}
        return StreamingResponse(
            zip_stream(files_of_photos(library, photos)), 200, headers, "application/zip"
        )
