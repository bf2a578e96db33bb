"""Reads scanned files by id, and makes the page's pictures of them. Nothing is written to disk."""

import hashlib
import io
import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from facekin.pipeline.library import Library
from facekin.pipeline.library.queries import browse
from facekin.pipeline.review.portraits import square_around
from facekin.pipeline.review.request_values import NotFoundError
from facekin.pipeline.scan.walk import is_placeholder

if TYPE_CHECKING:
    from PIL.Image import Image

SIDES = {"small": 480, "medium": 1100, "large": 2000}
PORTRAIT_SIDE = 520
"""Pixels: sharp in the largest tile of a dense screen."""
CACHE_BYTES = 64 << 20
DECODERS = 3
"""At once, since each may hold a whole photo in memory."""
UNREACHABLE = "the photo's file has moved or changed, or its drive is not connected"


def reachable_files(library: Library, photo: int) -> list[Path]:
    """The photo's files that are on this computer at the size that was scanned.

    A video is too large to hash at each request, so its time of change must be the same too.
    """
    found, video = [], browse.is_video(library, photo)
    for path, size, mtime_ns in browse.files(library, photo):
        with suppress(OSError):
            status = path.stat()
            if (
                status.st_size == size
                and not is_placeholder(status)
                and (not video or status.st_mtime_ns == mtime_ns)
            ):
                found.append(path)
    return found


def original(library: Library, photo: int) -> bytes:
    """A photo's bytes, only if they are those scanned: a file that replaced it may be private."""
    digest = browse.digest(library, photo)
    for path in reachable_files(library, photo):
        with suppress(OSError):
            if hashlib.sha256(data := path.read_bytes()).digest() == digest:
                return data
    raise NotFoundError(UNREACHABLE)


def video_file(library: Library, photo: int) -> Path:
    if not browse.is_video(library, photo):
        raise NotFoundError("there is no such video in the library")
    for path in reachable_files(library, photo):
        return path
    raise NotFoundError(UNREACHABLE)


class Previews:
    """Makes JPEGs, and keeps the latest in memory."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, bytes] = OrderedDict()
        self._lock = threading.Lock()
        self._decoders = threading.Semaphore(DECODERS)

    def whole(self, library: Library, photo: int, side: int, second: float) -> bytes:
        """A photo, or a video's frame at `second`, with its longer side at most `side` pixels."""
        # Looking the digest up each time keeps a forgotten photo from being served out of the cache.
        key = (browse.digest(library, photo), side, second)
        return self._jpeg(key, lambda: _decoded(library, photo, side, second))

    def portrait(self, library: Library, face: int) -> bytes:
        """A face's head and shoulders."""
        if not (found := browse.faces(library, [face])):
            raise NotFoundError("that face is no longer in the library")
        (row,) = found
        left, top, side = square_around(row)

        def crop() -> "Image":
            longest = math.ceil(max(row["width"], row["height"]) * min(1, PORTRAIT_SIDE / side))
            image = _decoded(library, row["photo"], longest, row["second"] or 0)
            scale = image.width / row["width"]
            x, y, size = (round(scale * value) for value in (left, top, side))
            return image.crop((x, y, min(x + size, image.width), min(y + size, image.height)))

        return self._jpeg((browse.digest(library, row["photo"]), face), crop)

    def _jpeg(self, key: Hashable, make: Callable[[], "Image"]) -> bytes:
        with self._lock:
            jpeg = self._kept.pop(key, None)
        if jpeg is None:
            with self._decoders:
                file = io.BytesIO()
                make().save(file, "JPEG", quality=85)
                jpeg = file.getvalue()
        with self._lock:
            self._kept[key] = jpeg
            held = sum(map(len, self._kept.values()))
            while held > CACHE_BYTES:
                held -= len(self._kept.popitem(last=False)[1])
        return jpeg


def _decoded(library: Library, photo: int, side: int, second: float) -> "Image":
    if browse.is_video(library, photo):
        from facekin.features.decoding.video import frame_at

        return frame_at(video_file(library, photo), second, side)
    from facekin.features.decoding.decode import preview

    return preview(original(library, photo), side)
