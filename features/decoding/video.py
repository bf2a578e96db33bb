"""Reading a video as a stream, through FFmpeg."""

import math
import os
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import av
import cv2
from PIL import Image

from facekin.features.arrays import Pixels
from facekin.features.decoding.frames import Converter, frame_orientation
from facekin.features.decoding.picture import turned, turned_size
from facekin.features.decoding.sampling import Sampler
from facekin.features.errors import UnreadablePhotoError
from facekin.features.metadata.container import LIVE_ID
from facekin.features.records import Flag

if TYPE_CHECKING:
    from facekin.features.decoding.sampling import Packet

CONTAINERS = "mov,matroska,avi,mpeg,mpegts,mpegvideo,h264,hevc,m4v,asf,flv,ogg,dv,mxf,rm,nut,ivf"
"""The formats that FFmpeg may read. Playlists, which name other files and addresses, are not among them."""
MAX_FRAME_PIXELS = 70_000_000
"""Twice 8K. The decoder keeps up to 16 frames."""
KEPT_PIXELS = 2_800_000
"""A larger frame is halved: 4K video is scanned at 1080p."""
SHORTFALL = 1.0
"""Seconds. A video whose frames end this much before its stated length is cut short."""
SEEK_BACK = (0, 2, 20, math.inf)
"""Seconds before a frame to seek to, in turn: a seek in a file without an index may land too late."""
NEAR_START = 2
"""Seconds within which a frame is reached by reading on, since a seek to the very start may overshoot."""
SAME_TIME = 0.002
"""Seconds that rounding may move a frame's time."""

_OPTIONS = {"format_whitelist": CONTAINERS, "protocol_whitelist": "none", "max_pixels": str(MAX_FRAME_PIXELS)}


class ClipHeader(NamedTuple):
    live_id: str | None
    """The identifier that a Live Photo's clip shares with its still."""
    duration: float | None


class Video:
    """An open video; see `open_video`. `size` and `orientation` are set once a frame has been read."""

    def __init__(self, container: av.container.InputContainer, file_bytes: int) -> None:
        moving = [
            each for each in container.streams.video if not each.disposition & each.disposition.attached_pic
        ]
        if not moving:
            raise UnreadablePhotoError("it holds no video, only sound or data")
        moving = [each for each in moving if each.codec_context and each.time_base]
        if not moving:
            raise UnreadablePhotoError("a video in a coding that FFmpeg cannot decode")
        self._container, self._file_bytes = container, file_bytes
        self._stream = stream = max(
            moving, key=lambda each: each.codec_context.width * each.codec_context.height
        )
        self._decoder = stream.codec_context
        self._decoder.thread_count = 1  # A scan already runs one process per core.
        self._decoder.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
        self._tick = float(stream.time_base or 0)
        self._start = stream.start_time or 0
        self._convert = Converter()
        self._damaged = self._thinned = False
        self._end = 0.0
        self.tags = {key.lower(): value for key, value in (stream.metadata | container.metadata).items()}
        self._stream_seconds = (stream.duration or 0) * self._tick
        stated = self._stream_seconds or (container.duration or 0) / av.time_base
        self.stated_duration = stated if stated > 0 else None
        self.size, self.orientation = (0, 0), 1

    @property
    def duration(self) -> float:
        """Seconds, once `samples` has run."""
        return self._end if self._is_cut_short() else max(self._end, self.stated_duration or 0)

    @property
    def flags(self) -> tuple[Flag, ...]:
        """What `samples` has met."""
        met: dict[Flag, bool] = {"truncated": self._damaged or self._is_cut_short(), "thinned": self._thinned}
        return tuple(flag for flag, holds in met.items() if holds)

    def samples(self) -> Iterator[tuple[float, Pixels]]:
        """The time and the upright pixels of each frame that `Sampler` picks. Damaged parts are skipped."""
        sampler = Sampler(self._decoder.width * self._decoder.height)
        wanted: deque[float] = deque()
        for frame in self._sampled_decode(sampler, wanted):
            second = self._second(frame.pts)
            if wanted and second >= wanted[0] - SAME_TIME:
                while wanted and second >= wanted[0] - SAME_TIME:
                    wanted.popleft()
                yield max(0.0, second), self._upright(frame)
        self._thinned = sampler.thinned

    def frame_at(self, second: float) -> Pixels:
        """The upright pixels of the first frame at `second` or later; of the last frame, past the end.

        Open the video anew for each call.
        """
        for back in SEEK_BACK:
            from_start = second <= max(back, NEAR_START)
            if back or not from_start:
                self._seek(-NEAR_START if from_start else second - back)
            found = None
            for frame in self._frames(from_start):
                if found is None and not from_start and self._second(frame.pts) > second + SAME_TIME:
                    break
                found = frame
                if self._second(frame.pts) >= second - SAME_TIME:
                    break
            if found:
                return self._upright(found)
        raise UnreadablePhotoError(f"the video has no frame that can be decoded at {second:g} s")

    def _sampled_decode(self, sampler: Sampler, wanted: deque[float]) -> Iterator[av.VideoFrame]:
        """The frames that the samples need, and the samples, whose times are added to `wanted`."""
        for packet in self._packets():
            second = self._second(packet.pts)
            self._end = max(self._end, second + (packet.duration or 0) * self._tick)
            progress = max((packet.pos or 0) / self._file_bytes, second / (self.stated_duration or math.inf))
            for needed in sampler.offer(packet, second, progress):
                if needed.is_keyframe:  # Packets before it may have been left out.
                    yield from self._decoded([None])
                    self._decoder.flush_buffers()
                    wanted.clear()
                self._decoder.skip_frame = "DEFAULT" if needed is packet else "NONREF"
                if needed is packet:
                    wanted.append(second)
                yield from self._decoded([needed])
        yield from self._decoded([None])

    def _frames(self, started: bool) -> Iterator[av.VideoFrame]:
        """Every frame from here on or, unless decoding has `started`, from the next key frame."""
        self._decoder.skip_frame = "DEFAULT"
        for packet in self._packets():
            if started := started or packet.is_keyframe:
                yield from self._decoded([packet])
        yield from self._decoded([None])

    def _packets(self) -> Iterator["Packet"]:
        """The stream's packets in decoding order, each with a time, as far as the file can be read."""
        step = max(1, round(1 / float(self._stream.guessed_rate or 25) / self._tick))
        last = self._start - step
        try:
            for packet in self._container.demux(self._stream):
                if packet.size:
                    last = packet.pts = next(
                        t for t in (packet.pts, packet.dts, last + step) if t is not None
                    )
                    yield packet
        except (av.FFmpegError, IndexError):  # PyAV raises the latter if damage adds a stream.
            self._damaged = True

    def _decoded(self, packets: Iterable["Packet | None"]) -> Iterator[av.VideoFrame]:
        for packet in packets:
            try:
                frames = self._decoder.decode(packet)
            except av.FFmpegError:
                self._damaged |= packet is not None
                continue
            yield from frames

    def _seek(self, second: float) -> None:
        try:
            self._container.seek(self._start + round(second / self._tick), stream=self._stream)
        except av.FFmpegError:  # A bare stream cannot seek, and is read on from where it stands.
            return

    def _second(self, timestamp: int | None) -> float:
        return ((timestamp or 0) - self._start) * self._tick

    def _is_cut_short(self) -> bool:
        """Only a stream's own length counts: the container's may be that of longer sound."""
        return self._stream_seconds > 1.02 * self._end + SHORTFALL

    def _upright(self, frame: av.VideoFrame) -> Pixels:
        """The frame in the shape of the first one read, with square pixels."""
        if self.size == (0, 0):
            self.orientation = frame_orientation(frame)
            stretch = min(max(float(self._stream.sample_aspect_ratio or 1), 0.25), 4)
            self.size = turned_size((max(1, round(frame.width * stretch)), frame.height), self.orientation)
        pixels = turned(self._convert(frame, KEPT_PIXELS), self.orientation)
        scale = min(1, max(pixels.shape[1] / self.size[0], pixels.shape[0] / self.size[1]))
        width, height = (max(1, round(side * scale)) for side in self.size)
        return pixels if pixels.shape[:2] == (height, width) else cv2.resize(pixels, (width, height))


@contextmanager
def open_video(path: Path) -> Iterator[Video]:
    """The video in `path`. Raises `UnreadablePhotoError` for its content, and `OSError` for the disk.

    FFmpeg is handed the open file and may use no protocol, so it can reach nothing else.
    """
    with path.open("rb") as file:
        file_bytes = os.fstat(file.fileno()).st_size
        if not file_bytes:
            raise UnreadablePhotoError("the file is empty")
        try:
            with av.open(file, "r", options=_OPTIONS) as container:
                yield Video(container, file_bytes)
        except av.FFmpegError as error:
            raise UnreadablePhotoError("a video that is damaged or of an unsupported kind") from error


def clip_header(path: Path) -> ClipHeader:
    """What tells a Live Photo's clip from another video, without a scan. Unknown if it cannot be read."""
    try:
        with open_video(path) as video:
            return ClipHeader(video.tags.get(LIVE_ID), video.stated_duration)
    except (UnreadablePhotoError, OSError):
        return ClipHeader(None, None)


def frame_at(path: Path, second: float, side: int) -> Image.Image:
    """The upright frame at `second`, with its longer side at most `side` pixels."""
    with open_video(path) as video:
        image = Image.fromarray(video.frame_at(second))
    image.thumbnail((side, side), Image.Resampling.BILINEAR)
    return image
