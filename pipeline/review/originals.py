"""Reads photos by id, and makes the page's previews of them. Nothing is written to disk."""

import hashlib
import io
import threading
from collections import OrderedDict
from contextlib import suppress

from facekin.pipeline.library import Library
from facekin.pipeline.library.queries import browse
from facekin.pipeline.review.request_values import NotFoundError
from facekin.pipeline.scan.walk import is_placeholder

SIDES = {"small": 480, "large": 2000}
CACHE_BYTES = 64 << 20
DECODERS = 3
"""At once, since each may hold a whole photo in memory."""


def original(library: Library, photo: int) -> bytes:
    """The very bytes that were scanned: boxes would be wrong on any others, and those may be private."""
    digest = browse.digest(library, photo)
    for path, size in browse.files(library, photo):
        with suppress(OSError):
            status = path.stat()
            if status.st_size == size and not is_placeholder(status):
                data = path.read_bytes()
                if hashlib.sha256(data).digest() == digest:
                    return data
    raise NotFoundError("the photo's file has moved or changed, or its drive is not connected")


class Previews:
    def __init__(self) -> None:
        self._kept: OrderedDict[tuple[bytes | None, str], bytes] = OrderedDict()
        self._lock = threading.Lock()
        self._decoders = threading.Semaphore(DECODERS)

    def jpeg(self, library: Library, photo: int, size: str) -> bytes:
        # Looking the digest up each time keeps a forgotten photo from being served out of the cache.
        key = (browse.digest(library, photo), size)
        with self._lock:
            jpeg = self._kept.pop(key, None)
        if jpeg is None:
            from facekin.features.decoding.decode import preview

            with self._decoders:
                file = io.BytesIO()
                preview(original(library, photo), SIDES[size]).save(file, "JPEG", quality=85)
                jpeg = file.getvalue()
        with self._lock:
            self._kept[key] = jpeg
            held = sum(map(len, self._kept.values()))
            while held > CACHE_BYTES:
                held -= len(self._kept.popitem(last=False)[1])
        return jpeg
