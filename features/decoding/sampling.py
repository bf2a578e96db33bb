"""Choosing a video's frames from its packets, so that as few as possible are decoded."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import av

    Packet = av.Packet[av.VideoStream]

RATE = 3
"""Frames a second. Someone who walks past the camera shows a usable face for about a second."""
EARLY = 0.4
"""The share of the time between samples by which one may be taken early."""
USUAL_KEY_INTERVAL = 1.0
"""Seconds, as phones record. After the first key frame, the last interval predicts the next."""
MAX_FRAMES = 1800
"""For one video: ten minutes at the full rate. A longer one is sampled more thinly, from end to end."""
MAX_DECODED_PIXELS = 15_000 * 1920 * 1080
"""For the frames between key frames, which cost a decode of all since the last key frame."""
MAX_WAITING_BYTES = 128 << 20
"""Bounds the packets held between two samples, each counted with `PACKET_OVERHEAD`."""
PACKET_OVERHEAD = 1024


class Sampler:
    """Takes one frame for each `1 / RATE` seconds, a key frame if there is one, within the budgets above.

    Packets wait until a sample needs them. Those still waiting at the next key frame are never decoded.
    """

    def __init__(self, frame_pixels: int) -> None:
        self.thinned = False
        """Whether the budget of frames has run short."""
        self._decodes_allowed = MAX_DECODED_PIXELS / max(1, frame_pixels)
        self._samples = self._decodes = 0
        self._waiting: list[Packet] | None = []
        self._waiting_bytes = 0
        self._slot = -1
        self._key_second = self._next_key = self._latest = -math.inf

    def offer(self, packet: "Packet", second: float, progress: float) -> Iterator["Packet"]:
        """If `packet` is to be a sample, the packets to decode, ending with itself; otherwise none.

        Packets come in decoding order. `progress` is the share of the video so far, from 0 to 1.
        """
        key = packet.is_keyframe
        if key:
            if second < self._key_second:  # The timestamps start again, as in joined recordings.
                self._slot, self._latest = -1, -math.inf
            interval = second - self._key_second
            self._next_key = second + (interval if 0 < interval < math.inf else USUAL_KEY_INTERVAL)
            self._waiting, self._waiting_bytes, self._key_second = [], 0, second
        if self._waiting is None or second < self._key_second:
            return
        # A frame that is shown before one already read is a B frame, which is blurrier and needs more.
        forward, self._latest = second > self._latest, max(second, self._latest)
        # The first frame of a slot is taken, as it needs the least decoding, unless a key frame is due in it.
        slot = math.floor(second * RATE + (0.5 if key else EARLY))
        awaits_key = not key and second < self._next_key and slot >= math.floor(self._next_key * RATE + 0.5)
        if (
            forward
            and slot > self._slot
            and not awaits_key
            and self._affords(key, len(self._waiting), progress)
        ):
            needed, self._waiting, self._waiting_bytes = self._waiting, [], 0
            self._slot, self._samples = slot, self._samples + 1
            self._decodes += len(needed)
            yield from (*needed, packet)
        elif not packet.is_disposable:
            self._waiting.append(packet)
            self._waiting_bytes += packet.size + PACKET_OVERHEAD
            if self._waiting_bytes > MAX_WAITING_BYTES:
                self._waiting, self.thinned = None, True

    def _affords(self, key: bool, decodes: int, progress: float) -> bool:
        """Budgets are spent in step with `progress`. Other frames leave some for the cheaper key frames."""
        share = min(1.0, progress + 0.005)
        spare = MAX_FRAMES * share - self._samples
        affordable = (
            spare >= 1 if key else spare >= 3 and self._decodes + decodes <= self._decodes_allowed * share
        )
        self.thinned |= not affordable
        return affordable
